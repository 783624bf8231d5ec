// A change's fields as lines of text, the same on a terminal and in Markdown.
import type { Change, FieldChange } from '../graph/change.ts';
import type { Json } from '../model/specs.ts';
import { clip, oneLine } from './plain-text.ts';

const FIELDS_WIDTH = 88;
const LONGEST_VALUE = 400;

/** An update has a line for each difference. What is made or deleted has its values side by side. */
export function fieldLines({ action, fields }: Change): string[] {
  if (action === 'update') return fields.map((field) => `${oneLine(field.path)}: ${difference(field)}`);
  const lines: string[] = [];
  for (const { path, from, to } of fields) {
    const pair = `${oneLine(path)}: ${shown(action === 'create' ? to : from)}`;
    const last = lines.at(-1);
    if (last !== undefined && last.length + pair.length < FIELDS_WIDTH) lines[lines.length - 1] = `${last} · ${pair}`;
    else lines.push(pair);
  }
  return lines;
}

function difference({ from, to }: FieldChange): string {
  // Without quotes, the number 3 and the string "3" would look like no difference.
  if (from !== to && fieldValue(from) === fieldValue(to))
    return oneLine(`${JSON.stringify(from)} → ${JSON.stringify(to)}`);
  return `${shown(from)} → ${shown(to)}`;
}

function shown(value: Json): string {
  return clip(oneLine(fieldValue(value)), LONGEST_VALUE);
}

/** A string has quotes only where it could be misread without them. */
function fieldValue(value: Json): string {
  if (value === null) return '(not set)';
  if (typeof value === 'string' && value !== '' && value === value.trim()) return value;
  return JSON.stringify(value);
}
