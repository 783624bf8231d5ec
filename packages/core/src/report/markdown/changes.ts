import type { BlockContent } from 'mdast';
import type { Change } from '../../graph/change.ts';
import { fieldLines } from '../fields.ts';
import { changesByService } from '../grouping.ts';
import { oneLine, withoutWorkflowCommands } from '../plain-text.ts';
import type { ClusterReport } from '../report.ts';
import { changeTotals, costDifference, plural, RISK_WORDS, riskTotals } from '../wording.ts';
import { RANK, type Section } from './fit.ts';
import { folded, heading, paragraph } from './nodes.ts';

/** The signs that GitHub colours in a diff. */
const SIGNS = { create: '+', update: '!', delete: '-' } as const;

/** Whether a change would be made without the edit under review. */
export function isDrift({ drift, inherited }: Change): boolean {
  return drift === true || inherited === true;
}

export function changeSection(cluster: ClusterReport): Section {
  const changes = cluster.changes.filter((change) => !isDrift(change));
  return {
    noun: 'change',
    count: changes.length,
    rank: RANK.changes,
    render: (shown) => [heading(4, 'Changes'), ...folds(cluster, changes, shown)],
  };
}

export function driftSection(cluster: ClusterReport): Section {
  const changes = cluster.changes.filter(isDrift);
  const why = changes.some(({ inherited }) => inherited)
    ? 'Not from this pull request: something was changed outside Berth, or an earlier merge is not fully applied.'
    : 'Not from a spec: something was changed outside Berth.';
  return {
    noun: 'drifted object',
    count: changes.length,
    rank: RANK.background,
    render: (shown) => [
      heading(4, 'Drift'),
      paragraph(`${why} An apply makes these changes too.`),
      ...folds({ ...cluster, services: [] }, changes, shown),
    ],
  };
}

/** A fold for each service, holding the first `shown` changes between them. */
function folds(cluster: ClusterReport, changes: Change[], shown: number): BlockContent[] {
  const blocks: BlockContent[] = [];
  let room = shown;
  for (const [service, own] of changesByService(changes)) {
    if (room <= 0) break;
    const lines = own.slice(0, room).flatMap((change) => diffLines(change, outcomeOf(cluster, change)));
    if (own.length > room) lines.push(`  and ${own.length - room} more`);
    room -= own.length;
    const diff = { type: 'code', lang: 'diff', value: lines.map(withoutWorkflowCommands).join('\n') } as const;
    blocks.push(...folded(foldTitle(cluster, service, own), diff));
  }
  return blocks;
}

function foldTitle(cluster: ClusterReport, service: string | null, own: Change[]): { name?: string; words: string } {
  const totals = cluster.steps ? plural(own.length, 'change') : changeTotals(own);
  const cost = cluster.services.find((other) => other.service === service)?.cost;
  const difference = cost && costDifference(cost);
  const words = [totals, ...riskTotals(own), ...(difference ? [`${difference} a month`] : [])].join(' · ');
  return service === null ? { words: `The cluster: ${words}` } : { name: service, words };
}

function outcomeOf({ steps }: ClusterReport, { id }: Change): string | undefined {
  if (steps === undefined) return undefined;
  const status = steps.findLast(({ changeId }) => changeId === id)?.result.status ?? 'not-tried';
  return status === 'done' ? undefined : status.replace('-', ' ');
}

function diffLines(change: Change, outcome: string | undefined): string[] {
  const { action, kind, name, risk, impact, steps = [] } = change;
  const marks = [risk === 'safe' ? undefined : RISK_WORDS[risk], outcome].flatMap((mark) =>
    mark ? `  [${mark}]` : [],
  );
  const details = [
    ...(impact === undefined ? [] : [oneLine(impact)]),
    ...steps.map((step, index) => `${index + 1}. ${oneLine(step)}`),
    ...fieldLines(change),
  ];
  return [oneLine(`${SIGNS[action]} ${kind} ${name}${marks.join('')}`), ...details.map((line) => `    ${line}`)];
}
