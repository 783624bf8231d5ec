import { join, resolve } from 'node:path';
import type { Report } from '@aks-berth/core';
import { messageOf, oneLine, UsageError } from '@aks-berth/core/internal';
import { type Command, InvalidArgumentError } from 'commander';
import { type Run, examples, notEmpty } from '../command.ts';
import type { Ending } from '../session.ts';
import { shellWord } from '../shell-word.ts';

const SUCCESS: Report = { version: 1, problems: [], clusters: [] };

export function defineSandbox(program: Command, run: Run): void {
  const sandbox = program
    .command('sandbox')
    .summary('try Berth on this machine, with no account')
    .description('A local Azure, GitHub and nodes around a real Kubernetes control plane.');
  sandbox
    .command('up')
    .summary('start a sandbox')
    .description('Starts a sandbox, returns when it is ready, and leaves it running. DIR/env points Berth at it.')
    .requiredOption('--dir <DIR>', 'the folder for its state', notEmpty)
    .option('--time-scale <X>', "multiplies Azure's real durations; near zero by default", parseScale)
    .addHelpText('after', examples(['berth sandbox up --dir /tmp/sandbox && . /tmp/sandbox/env']))
    .action(({ dir, timeScale }: { dir: string; timeScale?: number }) => run(() => up(resolve(dir), timeScale)));
  sandbox
    .command('down')
    .summary('stop a sandbox')
    .description('Stops a sandbox and every process that it started.')
    .requiredOption('--dir <DIR>', 'the folder that it was started with', notEmpty)
    .addHelpText('after', examples(['berth sandbox down --dir /tmp/sandbox']))
    .action(({ dir }: { dir: string }) => run(() => down(resolve(dir))));
}

function parseScale(text: string): number {
  const scale = Number(text);
  if (text.trim() !== '' && Number.isFinite(scale) && scale >= 0) return scale;
  throw new InvalidArgumentError(
    'Give a number that is not negative: 1 is as slow as Azure, and 0.01 a hundred times faster.',
  );
}

async function up(dir: string, timeScale: number | undefined): Promise<Ending> {
  const { sandboxUp } = await import('@aks-berth/sandbox');
  const { url } = await sandboxUp({ dir, timeScale }).catch(refuse);
  const text = [
    `The sandbox is up at ${url}.`,
    `  Point this shell at it:  . ${shellWord(join(dir, 'env'))}`,
    `  Stop it:                 berth sandbox down --dir ${shellWord(dir)}`,
  ];
  return { report: { ...SUCCESS, sandbox: { dir, url } }, text: `${text.join('\n')}\n` };
}

async function down(dir: string): Promise<Ending> {
  const { sandboxDown } = await import('@aks-berth/sandbox');
  await sandboxDown({ dir }).catch(refuse);
  return { report: SUCCESS, text: `No sandbox runs in ${oneLine(dir)} now.\n` };
}

function refuse(error: unknown): never {
  throw new UsageError('sandbox', messageOf(error), 'See docs/sandbox.md.');
}
