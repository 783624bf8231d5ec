import { expect, test } from 'vitest';
import { quoted } from './finding.ts';

test('a message is quoted on one line, with no backslash before its own quotes', () => {
  expect(quoted(' failed to resolve "a/b:1"\nnot found ')).toBe(`"failed to resolve 'a/b:1'\\nnot found"`);
});
