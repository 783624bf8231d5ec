// The steps of docs/backstage.md, as the tests follow them.
import { fileURLToPath } from 'node:url';
import { codeBlocks, ROOT, shell } from '../../../test/installed/outside.ts';

const YARN = fileURLToPath(import.meta.resolve('@yarnpkg/cli-dist/bin/yarn.js'));
const SHELL_SETTING = `export BERTH=$1 npm_config_update_notifier=false
program=$2; yarn() { node "$program" "$@"; }`;

export function snippets(language: string): string[] {
  return codeBlocks('docs/backstage.md', language);
}

/** The one snippet that holds these words. */
export function snippet(language: string, words: string): string {
  const [found, ...others] = snippets(language).filter((code) => code.includes(words));
  if (found === undefined || others.length > 0) throw new Error(`The page needs one snippet with "${words}".`);
  return found;
}

export async function runStep(cwd: string, words: string): Promise<void> {
  await shell(cwd, `${SHELL_SETTING}\n${snippet('sh', words)}`, ROOT, YARN);
}
