import { expect, test } from 'vitest';
import { shellWord } from './shell-word.ts';

test.each([
  ['/home/ada/.kube/berth-prod', '/home/ada/.kube/berth-prod'],
  ['/my files/$(x)', "'/my files/$(x)'"],
  ["/ada's", String.raw`'/ada'\''s'`],
  ['/a\u001b[2J\nb', String.raw`'/a\u001b[2J\nb'`],
])('%j is printed as %s', (path, word) => {
  expect(shellWord(path)).toBe(word);
});
