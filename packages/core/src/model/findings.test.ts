import { expect, test } from 'vitest';
import { allProblems, clusterYaml, readFiles, serviceYaml } from './examples.fixture.ts';
import { MOST_PROBLEMS } from './problem.ts';

const repeated = (item: string): string => `[&a ${item}${',*a'.repeat(1000)}]`;

function problemsOf(lines: string): ReturnType<typeof allProblems> {
  return allProblems(readFiles({ 'cluster.yaml': clusterYaml(), 'db.yaml': serviceYaml(lines) }));
}

test.each([
  ['unknown-field', `ports: ${repeated('{ port: 80, colour: red }')}`],
  ['duplicate', `ports: ${repeated('{ port: 80 }')}`],
  [
    'unknown-volume',
    `podTemplate: { spec: { containers: [{ name: db, volumeMounts: ${repeated('{ name: x, mountPath: /x }')} }] } }`,
  ],
])('a slip that aliases repeat gives a bounded list of %s', (code, lines) => {
  expect(problemsOf(lines).filter((problem) => problem.code === code)).toHaveLength(MOST_PROBLEMS);
});

test('a path inside a file is found, whatever sorts between the two', () => {
  const problems = problemsOf('files: { /etc/a/b/c: x, /etc/a-b: x, /etc/a: x, /etc/a.d/b: x, /etc/ab: x }');
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('"/etc/a/b/c" lies inside "/etc/a"'),
  ]);
});
