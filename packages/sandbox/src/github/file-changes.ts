import { posix } from 'node:path';
import { isRecord } from '../values.ts';
import { Failure } from './failure.ts';

/** A path's new text, or null to delete it. */
export type FileChanges = Map<string, string | null>;

// With the spellings that other file systems take for the same folder.
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:|$)/i;

export function parseFileChanges(files: unknown): FileChanges {
  if (!isRecord(files)) throw new Failure(400, 'files must be an object: { "path": "text", or null to delete }.');
  const changes: FileChanges = new Map();
  for (const [path, text] of Object.entries(files)) {
    if (text !== null && typeof text !== 'string') throw badPath(path, 'must be text, or null to delete the file');
    changes.set(normalise(path), text);
  }
  return changes;
}

/** Refuses changes that the tree with these paths cannot take. */
export function checkAgainstTree(changes: FileChanges, paths: string[]): void {
  const after = new Set(paths);
  for (const [path, text] of changes) {
    if (text !== null) after.add(path);
    else if (!after.delete(path)) throw badPath(path, 'cannot be deleted, as the branch has no such file');
  }
  for (const path of after) {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      if (after.has(folder)) throw badPath(folder, `would be both a file and the folder of ${JSON.stringify(path)}`);
    }
  }
}

function normalise(path: string): string {
  const normal = posix.normalize(path);
  const segments = normal.split('/');
  if (posix.isAbsolute(normal) || segments[0] === '..') throw badPath(path, 'leaves the repository');
  if (segments.some((segment) => GIT_FOLDER.test(segment))) throw badPath(path, 'enters .git');
  if (normal === '.' || normal.endsWith('/')) throw badPath(path, 'names no file');
  if (normal.includes('\\') || normal.includes('\0')) throw badPath(path, 'has a backslash or a NUL');
  if (segments.some((segment) => Buffer.byteLength(segment) > 255)) throw badPath(path, 'has a name over 255 bytes');
  return normal;
}

function badPath(path: string, problem: string): Failure {
  return new Failure(400, `files: ${JSON.stringify(path)} ${problem}.`);
}
