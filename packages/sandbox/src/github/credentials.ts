import { randomBytes } from 'node:crypto';
import type { Account } from './accounts.ts';
import { Failure, notFound } from './failure.ts';

export type Scope = 'contents' | 'pull-requests' | 'deployments' | 'issues' | 'id-token';
export type Level = 'read' | 'write';

export interface Caller {
  account: Account;
  permissions: Partial<Record<Scope, Level>>;
}

/** The tokens of the REST API. */
export class Credentials {
  readonly #callers = new Map<string, Caller>();

  issue(caller: Caller): string {
    const token = `${caller.account.type === 'Bot' ? 'ghs' : 'ghp'}_${randomBytes(18).toString('hex')}`;
    this.#callers.set(token, caller);
    return token;
  }

  revoke(token: string): void {
    this.#callers.delete(token);
  }

  /** Who sent this Authorization header; nobody when there is none. */
  identify(header: string | undefined): Caller | undefined {
    if (header === undefined) return undefined;
    const caller = this.#callers.get(/^(?:token|bearer) +(\S+)$/i.exec(header)?.[1] ?? '');
    if (!caller) throw new Failure(401, 'Bad credentials');
    return caller;
  }

  authorise(header: string | undefined, scope: Scope, level: Level): Caller {
    const caller = this.identify(header);
    // A private repository does not admit that it exists.
    if (!caller) throw notFound();
    const held = caller.permissions[scope];
    if (held !== 'write' && held !== level) throw notAccessible();
    return caller;
  }
}

export function notAccessible(): Failure {
  return new Failure(403, 'Resource not accessible by integration');
}
