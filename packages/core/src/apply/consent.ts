import type { Change } from '../graph/change.ts';
import type { Task } from '../graph/task.ts';

export interface Consent {
  allows(change: Change): boolean;
  /** What to tell a user whose change was not allowed. */
  howToAllow: string;
}

const NO_CONSENT = 'No change has consent.';

/** A service with one change that is not allowed is left whole. Of the cluster's own changes, only that one waits. */
export function withhold(tasks: Task[], consent: Consent): { tasks: Task[]; refused: Change[] } {
  const refused = tasks.flatMap(({ change }) => (change && !consent.allows(change) ? [change] : []));
  if (refused.length > 0 && refused.length === tasks.filter(({ change }) => change).length)
    return { tasks: tasks.map((task) => ({ ...task, hold: NO_CONSENT })), refused };
  const services = new Set(refused.map(({ service }) => service));
  const holdOf = ({ service, change, hold }: Task): string | undefined => {
    if (change && refused.includes(change)) return 'It has no consent.';
    return service !== null && services.has(service)
      ? `${service} is left whole, as a change to it has no consent.`
      : hold;
  };
  const held = tasks.map((task) => ({ ...task, hold: holdOf(task) }));
  // With no change allowed at all, not even the checks run: some of them write.
  const nothingAllowed = refused.length > 0 && held.every(({ change, hold }) => !change || hold !== undefined);
  return {
    tasks: nothingAllowed ? held.map((task) => ({ ...task, hold: task.hold ?? NO_CONSENT })) : held,
    refused,
  };
}
