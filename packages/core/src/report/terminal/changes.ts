import type { Change, Risk } from '../../graph/change.ts';
import { fieldLines } from '../fields.ts';
import { changesByService, disruptions } from '../grouping.ts';
import { oneLine } from '../plain-text.ts';
import { impactOf, RISK_WORDS } from '../wording.ts';
import { indent, type Paint, painter, spaced, type TerminalOptions, titled, type Tone, toText } from './style.ts';

const SIGNS = { create: '+', update: '~', delete: '-' } as const;
const ACTION_TONES = { create: 'green', update: 'yellow', delete: 'red' } as const;
const RISK_TONES: Record<Risk, Tone> = { safe: 'dim', restart: 'yellow', downtime: 'red', 'data-loss': 'red' };

export function changeLines(changes: readonly Change[], paint: Paint): string[] {
  return spaced(
    changesByService(changes).map(([service, own]) =>
      titled(
        oneLine(service ?? 'Cluster'),
        own.flatMap((change) => oneChange(change, paint)),
        paint,
      ),
    ),
  );
}

export function disruptionLines(changes: readonly Change[], paint: Paint): string[] {
  return disruptions(changes).map(
    (change) => `${paint('red', `! ${RISK_WORDS[change.risk]}:`)} ${oneLine(impactOf(change))}`,
  );
}

/** What these changes stop or delete, in plain words. */
export function formatDisruptions(changes: readonly Change[], options: TerminalOptions): string {
  return toText(indent(disruptionLines(changes, painter(options))));
}

function oneChange(change: Change, paint: Paint): string[] {
  const { action, kind, name, risk, impact, drift } = change;
  const heading = [`${paint(ACTION_TONES[action], `${SIGNS[action]} ${oneLine(kind)}`)} ${oneLine(name)}`];
  if (risk !== 'safe') heading.push(paint(RISK_TONES[risk], `[${RISK_WORDS[risk]}]`));
  if (drift) heading.push(paint('cyan', '[drift: changed outside Berth]'));
  const consequence = impact === undefined ? [] : [paint(RISK_TONES[risk], oneLine(impact))];
  const fields = fieldLines(change).map((line) => paint(action === 'update' ? undefined : 'dim', line));
  const steps = (change.steps ?? []).map((step, index) => `${index + 1}. ${oneLine(step)}`);
  return [heading.join('  '), ...indent([...consequence, ...fields, ...steps], 4)];
}
