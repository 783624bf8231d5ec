// Phrases that the terminal and Markdown share, so that both say the same.
import type { Change, Risk } from '../graph/change.ts';
import type { Problem } from '../model/problem.ts';
import { countChanges, countSteps } from './counts.ts';
import type { Cost, ReplicaLayout, StepReport } from './report.ts';

export const RISK_WORDS: Record<Risk, string> = {
  safe: 'safe',
  restart: 'restart',
  downtime: 'downtime',
  'data-loss': 'data loss',
};

// Made on first use, since loading the locale would slow the start of every command.
let dollars: Intl.NumberFormat | undefined;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function money(amount: number | null): string {
  if (amount === null) return 'not priced';
  dollars ??= new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
  return dollars.format(amount);
}

/** Undefined when it rounds to nothing. */
export function costDifference({ before, after }: Pick<Cost, 'before' | 'after'>): string | undefined {
  const cents = Math.round((after - before) * 100);
  return cents === 0 ? undefined : `${cents > 0 ? '+' : '-'}${money(Math.abs(cents) / 100)}`;
}

export function costsNothing({ before, after, notPriced }: Cost): boolean {
  return before === 0 && after === 0 && notPriced.length === 0;
}

export function costSentence(cost: Cost): string {
  const difference = costDifference(cost);
  const changed = difference !== undefined && cost.before > 0;
  const amounts = changed ? `${money(cost.before)} → ${money(cost.after)} (${difference})` : money(cost.after);
  return `${amounts} a month, an estimate from list prices of ${cost.pricesOf}.`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)}s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`;
}

/** "2 to create, 1 to update". */
export function changeTotals(changes: readonly Change[]): string {
  const counts = countChanges(changes);
  const actions = (['create', 'update', 'delete'] as const).filter((action) => counts[action] > 0);
  return actions.map((action) => `${counts[action]} to ${action}`).join(', ');
}

/** "1 with data loss", "2 with downtime", "1 with a restart": the worst first. */
export function riskTotals(changes: readonly Change[]): string[] {
  const counts = countChanges(changes);
  const risks = (['data-loss', 'downtime', 'restart'] as const).filter((risk) => counts[risk] > 0);
  return risks.map((risk) => `${counts[risk]} with ${risk === 'restart' ? 'a restart' : RISK_WORDS[risk]}`);
}

/** "12 changes done, 1 step failed, 3 not tried". */
export function stepTotals(steps: readonly StepReport[]): string {
  const { changesDone, failed, notTried } = countSteps(steps);
  const parts = [`${plural(changesDone, 'change')} done`];
  if (failed > 0) parts.push(`${plural(failed, 'step')} failed`);
  if (notTried > 0) parts.push(`${plural(notTried, 'step')} not tried`);
  return parts.join(', ');
}

export function impactOf({ impact, action, kind, name }: Change): string {
  return impact ?? `${kind} ${name} is ${action}d`;
}

/** `prod/db.yaml:14:3`. */
export function placeOf({ file, line, column }: Problem): string | undefined {
  return file === undefined ? undefined : [file, line, column].filter((part) => part !== undefined).join(':');
}

export function replicaList(replicas: readonly number[]): string {
  return `${replicas.length === 1 ? 'replica' : 'replicas'} ${replicas.join(', ')}`;
}

export function size(gibibytes: number): string {
  return gibibytes % 1024 === 0 && gibibytes > 0 ? `${gibibytes / 1024} TiB` : `${gibibytes} GiB`;
}

/** Each different disk that these replicas have: "64 GiB Premium_LRS". */
export function diskKinds(replicas: readonly ReplicaLayout[]): string[] {
  const disks = replicas.flatMap((replica) => replica.disks);
  const named = new Set(disks.map(({ volume }) => volume)).size > 1;
  return [...new Set(disks.map((disk) => `${named ? `${disk.volume}: ` : ''}${size(disk.sizeGiB)} ${disk.sku}`))];
}
