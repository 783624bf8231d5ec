import { closeSync, fstatSync, openSync, readSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';

const TAIL_BYTES = 1024;

interface OpenJournal {
  path: string;
  file: number;
  inode: number;
  size: number;
  lastNumber: number;
  endsMidLine: boolean;
}

/**
 * The file `journal` in each disk's folder. It stays open between lines, as thousands of pods may be writing.
 * Synchronous, so that no write is in flight when a pod stops or a snapshot copies the folder.
 */
export class Journals {
  readonly #byFolder = new Map<string, OpenJournal>();

  /** Appends `<number> <pod> <time>`, numbered on from the file's last number. */
  append(folder: string, podName: string): void {
    const journal = this.#current(folder);
    const line = `${journal.lastNumber + 1} ${podName} ${new Date().toISOString()}\n`;
    journal.size += writeSync(journal.file, journal.endsMidLine ? `\n${line}` : line);
    journal.lastNumber += 1;
    journal.endsMidLine = false;
  }

  close(folder: string): void {
    const journal = this.#byFolder.get(folder);
    this.#byFolder.delete(folder);
    if (journal) closeSync(journal.file);
  }

  closeAll(): void {
    for (const folder of this.#byFolder.keys()) this.close(folder);
  }

  /** A file that someone else has changed, replaced or removed is opened anew. */
  #current(folder: string): OpenJournal {
    const known = this.#byFolder.get(folder);
    const stats = known && statSync(known.path, { throwIfNoEntry: false });
    if (known && stats?.ino === known.inode && stats.size === known.size) return known;
    this.close(folder);
    const journal = open(join(folder, 'journal'));
    this.#byFolder.set(folder, journal);
    return journal;
  }
}

function open(path: string): OpenJournal {
  const file = openSync(path, 'a+');
  const { ino: inode, size } = fstatSync(file);
  let tail = '';
  let last: string | undefined;
  for (let length = TAIL_BYTES; last === undefined && tail.length < size; length *= 16) {
    const buffer = Buffer.alloc(Math.min(length, size));
    readSync(file, buffer, 0, buffer.length, size - buffer.length);
    tail = buffer.toString('latin1');
    // A tail that begins inside the file may begin inside a line.
    last = (buffer.length < size ? tail : `\n${tail}`).match(/(?<=\n)\d+/g)?.at(-1);
  }
  return { path, file, inode, size, lastNumber: Number(last ?? 0), endsMidLine: size > 0 && !tail.endsWith('\n') };
}
