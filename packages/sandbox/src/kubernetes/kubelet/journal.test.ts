import { appendFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Journals } from './journal.ts';

function emptyDisk(): { journals: Journals; folder: string; file: string } {
  const [journals, folder] = [new Journals(), mkdtempSync(join(tmpdir(), 'berth-journal-'))];
  onTestFinished(() => {
    journals.closeAll();
    rmSync(folder, { recursive: true });
  });
  return { journals, folder, file: join(folder, 'journal') };
}

test.for([
  ['an empty file', '', '1'],
  ['one line', '41 db-0 then\n', '42'],
  ['a last line without its end', '1 db-0 then\n2 db', '\n3'],
  ['a long line of other text', `7 db-0 then\nx${'9'.repeat(5000)}\n`, '8'],
  ['no number at all', 'notes\n', '1'],
] as const)('numbers on after %s', ([, before, start]) => {
  const { journals, folder, file } = emptyDisk();
  writeFileSync(file, before);

  journals.append(folder, 'db-1');
  expect(readFileSync(file, 'utf8').slice(before.length)).toMatch(new RegExp(`^${start} db-1 \\S+Z\n$`));
});

test.for<[string, (file: string) => void, string[]]>([
  ['leaves it alone', () => {}, ['1', '2']],
  ['appends to it', (file) => appendFileSync(file, '40 other'), ['1', '40', '41']],
  ['removes it', (file) => rmSync(file), ['1']],
  ['renames it', (file) => renameSync(file, `${file}.old`), ['1']],
])('follows the file when someone %s between two lines', ([, change, numbers]) => {
  const { journals, folder, file } = emptyDisk();
  journals.append(folder, 'db-1');
  change(file);
  journals.append(folder, 'db-1');
  expect(readFileSync(file, 'utf8').match(/^\d+/gm)).toEqual(numbers);
});
