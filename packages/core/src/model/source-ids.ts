import type { VolumeSource } from './specs.ts';

/** The disks and snapshots that a source names by their ids. */
export function sourceIds(source: VolumeSource | undefined): string[] {
  if (!source || 'service' in source) return [];
  return 'id' in source ? [source.id] : [...source.ids.values()];
}
