import { countProblems } from '../counts.ts';
import { oneLine } from '../plain-text.ts';
import type { Report } from '../report.ts';
import { plural } from '../wording.ts';
import { painter, type TerminalOptions, toText } from './style.ts';

export function formatValidation({ problems, clusters }: Report, options: TerminalOptions): string {
  const paint = painter(options);
  const { errors, warnings } = countProblems(problems);
  const besides = warnings > 0 ? `, with ${plural(warnings, 'warning')}` : '';
  if (errors > 0) return toText([`${paint('red', '✗')} Found ${plural(errors, 'error')}${besides}.`]);
  const read = clusters.map(({ name, services }) => `${oneLine(name)} (${plural(services.length, 'service')})`);
  return toText([`${paint('green', '✓')} The specs are valid${besides}: ${read.join(', ')}.`]);
}
