import * as z from 'zod';
import type { Caller } from '../credentials.ts';
import type { Event } from '../events.ts';

export type Permissions = Caller['permissions'];

const level = z.enum(['read', 'write', 'none']);

/** A job's usual permissions, with what a request changes in them. */
export const permissionsSchema = z
  .strictObject({
    contents: level.default('read'),
    'pull-requests': level.default('write'),
    deployments: level.default('write'),
    issues: level.default('write'),
    'id-token': level.default('write'),
  })
  .prefault({})
  .transform((levels): Permissions => Object.fromEntries(Object.entries(levels).filter(([, held]) => held !== 'none')));

/** Whatever the workflow asks for, a fork's pull request may only read, and so gets no OIDC token. */
export function grantedTo(event: Event, asked: Permissions): Permissions {
  if (event.name !== 'pull_request' || !event.pull?.fork) return asked;
  return Object.fromEntries(Object.keys(asked).map((scope) => [scope, 'read']));
}
