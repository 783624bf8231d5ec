import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { isRecord } from '../../values.ts';
import { Failure } from '../failure.ts';

export interface Manifest {
  main: string;
  /** Every declared input, with its default or an empty text. */
  defaults: Record<string, string>;
}

const EXPRESSION = /\$\{\{\s*(.*?)\s*\}\}/g;

export async function readManifest(actionDir: string): Promise<Manifest> {
  const file = resolve(actionDir, 'action.yml');
  if (!existsSync(file)) throw new Failure(500, `${file} is missing. Start the sandbox from a checkout of Berth.`);
  // The failsafe schema keeps `20` and `true` as the text that the action receives.
  const document: unknown = parse(await readFile(file, 'utf8'), { schema: 'failsafe' });
  const { runs, inputs } = isRecord(document) ? document : {};
  if (!isRecord(runs) || runs.using !== 'node24' || typeof runs.main !== 'string') {
    throw new Failure(500, `${file} needs runs.using: node24 and runs.main.`);
  }
  const main = resolve(actionDir, runs.main);
  if (!existsSync(main)) throw new Failure(500, `${main} is missing. Bundle the Action with npm run build.`);
  const defaults: Record<string, string> = {};
  for (const [name, input] of Object.entries(isRecord(inputs) ? inputs : {})) {
    defaults[name] = isRecord(input) && typeof input.default === 'string' ? input.default : '';
  }
  return { main, defaults };
}

/** The INPUT_* variables. A default may name a value of the `github` context; what is given stays as it is. */
export function inputVariables(
  manifest: Manifest,
  given: Record<string, string>,
  context: Record<string, string>,
): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [name, text] of Object.entries(manifest.defaults)) {
    variables[variableOf(name)] = text.replace(EXPRESSION, (whole, expression: string) => {
      const value = expression.startsWith('github.') ? context[expression.replace('.', '_').toUpperCase()] : undefined;
      if (value !== undefined) return value;
      throw new Failure(500, `action.yml: the sandbox cannot evaluate ${whole} in the default of ${name}.`);
    });
  }
  for (const [name, text] of Object.entries(given)) variables[variableOf(name)] = text;
  return variables;
}

function variableOf(input: string): string {
  return `INPUT_${input.replaceAll(' ', '_').toUpperCase()}`;
}
