// docs/cli.md and docs/action.md end in a reference that is made from the commands and from action.yml.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import { format, resolveConfig } from 'prettier';
import { parse } from 'yaml';
import { createProgram } from '../../packages/cli/src/program.ts';
import { table } from '../spec-reference/tables.ts';

const ROOT = join(import.meta.dirname, '../..');
const MARK = '<!-- The rest of this page is generated: npm run docs:usage -->';

type Fields = Record<string, { description: string; required?: boolean; default?: string }>;

/** Each page's file, and what it should hold. */
export async function usagePages(): Promise<{ file: string; text: string }[]> {
  return [await page('docs/cli.md', cliReference()), await page('docs/action.md', await actionReference())];
}

async function page(path: string, reference: string[]): Promise<{ file: string; text: string }> {
  const file = join(ROOT, path);
  const [written, generated] = (await readFile(file, 'utf8')).split(MARK);
  if (generated === undefined) throw new Error(`${path} lacks the line ${MARK}`);
  const text = [written, MARK, ...reference].join('\n\n');
  return { file, text: await format(text, { ...(await resolveConfig(file)), filepath: file }) };
}

function cliReference(): string[] {
  const program = createProgram(() => Promise.resolve());
  return [
    '## Commands',
    'Every command takes these, and `--help`:',
    optionTable(program),
    ...program.commands.flatMap(commandReference),
  ];
}

function commandReference(command: Command): string[] {
  if (command.commands.length > 0) return command.commands.flatMap(commandReference);
  const usage = command.createHelp().commandUsage(command);
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split('\nExamples:\n')[1]?.replace(/^ {2}/gm, '').trim();
  const title = usage.slice(0, usage.indexOf(' [options]'));
  return [`### ${title}`, `\`${usage}\``, command.description(), optionTable(command), `\`\`\`sh\n${examples}\n\`\`\``];
}

function optionTable(command: Command): string {
  if (command.registeredArguments.length + command.options.length === 0) return '';
  const help = command.createHelp();
  return table(
    ['Argument or option', 'Meaning'],
    [
      ...command.registeredArguments.map((argument) => [`\`${argument.name()}\``, help.argumentDescription(argument)]),
      ...command.options.map((option) => [
        `\`${option.flags}\``,
        `${help.optionDescription(option)}${option.mandatory ? ' (required)' : ''}`,
      ]),
    ],
  );
}

async function actionReference(): Promise<string[]> {
  const { inputs, outputs } = parse(await readFile(join(ROOT, 'action.yml'), 'utf8')) as {
    inputs: Fields;
    outputs: Fields;
  };
  const inputRows = Object.entries(inputs).map(([name, input]) => [
    `\`${name}\``,
    input.required ? 'required' : input.default === undefined ? '' : `\`${input.default}\``,
    input.description,
  ]);
  const outputRows = Object.entries(outputs).map(([name, { description }]) => [`\`${name}\``, description]);
  return [
    '## Inputs',
    table(['Input', 'Default', 'Meaning'], inputRows),
    '## Outputs',
    table(['Output', 'Holds'], outputRows),
  ];
}
