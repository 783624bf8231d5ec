import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { Hono } from 'hono';
import { messageOf } from '../values.ts';
import type { Pull } from './site.ts';

export interface Check {
  name: 'plan' | 'apply';
  pull: Pull;
  state: 'running' | 'passed' | 'failed';
  log: string[];
  /** Known once it has ended. */
  runId?: number;
}

interface Line {
  log?: string;
  error?: string;
  result?: { exitCode: number; runId: number };
}

/** The jobs that nobody waits for: those that a REST call or the merge button starts. */
export class Checks {
  readonly all: Check[] = [];
  readonly #control: Hono;

  constructor(control: Hono) {
    this.#control = control;
  }

  plan(pull: Pull, activity: { action: string; before?: string; after?: string }): Promise<void> {
    return this.#start('plan', pull, 'plan', { activity });
  }

  merge(pull: Pull): Promise<void> {
    return this.#start('apply', pull, 'merge', {});
  }

  /** Returns once the job has begun. */
  async #start(name: Check['name'], pull: Pull, verb: string, body: object): Promise<void> {
    const check: Check = { name, pull, state: 'running', log: [] };
    this.all.push(check);
    const request = { method: 'POST', headers: { accept: 'application/x-ndjson' }, body: JSON.stringify(body) };
    const response = await this.#control.request(`/pulls/${pull.number}/${verb}`, request);
    void follow(check, response).catch((error: unknown) => {
      check.log.push(messageOf(error));
      check.state = 'failed';
    });
  }
}

async function follow(check: Check, response: Response): Promise<void> {
  if (!response.ok || !response.body) throw new Error(((await response.json()) as { message: string }).message);
  for await (const line of createInterface({ input: Readable.fromWeb(response.body) })) {
    const { log, error, result } = JSON.parse(line) as Line;
    if (error !== undefined) throw new Error(error);
    if (log !== undefined) check.log.push(log);
    if (result) Object.assign(check, { runId: result.runId, state: result.exitCode === 0 ? 'passed' : 'failed' });
  }
}
