import { oneLine } from '@aks-berth/core/internal';

/** A path in a command that is printed for the user to paste. */
export function shellWord(path: string): string {
  return oneLine(/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", String.raw`'\''`)}'`);
}
