// One cluster's life, in order. Results are read from the sandbox's Azure and with kubectl.
import { execFileSync } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSandbox } from '@aks-berth/sandbox';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { clusterSpec, serviceSpec } from '../../../test/small-specs.ts';
import { BERTH, berth, start, startOnTerminal, writeFiles } from './run-berth.ts';

let dir, sandbox, place;

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'berth-cli-'));
  sandbox = await startSandbox({ dir: join(dir, 'sandbox') });
  place = { cwd: join(dir, 'specs'), env: sandbox.env };
  await writeFiles(place.cwd, {
    'cluster.yaml': clusterSpec('prod'),
    'db.yaml': serviceSpec('db', { replicas: 3 }),
    'cache.yaml': serviceSpec('cache', { replicas: 2, profile: 'scratch' }),
  });
});

afterAll(async () => {
  await sandbox?.stop();
  await rm(dir, { recursive: true, force: true });
});

async function resources(type) {
  const all = await (await fetch(`${sandbox.url}/resources`)).json();
  return all.filter(({ id }) => id.toLowerCase().split('/').at(-2) === type);
}

async function armWrites() {
  const requests = await (await fetch(`${sandbox.url}/requests`)).json();
  return requests.filter(({ api, method }) => api === 'arm' && ['PUT', 'PATCH', 'DELETE'].includes(method));
}

function replicasOf(name) {
  const flags = ['--kubeconfig', join(sandbox.dir, 'kubeconfig/prod'), '--cache-dir', join(dir, 'cache'), '-n', 'shop'];
  return Number(execFileSync('kubectl', [...flags, 'get', 'statefulset', name, '-o', 'jsonpath={.spec.replicas}']));
}

async function answer(running, question, text) {
  await expect.poll(() => running.output.stdout, { timeout: 60_000 }).toContain(question);
  running.child.stdin.write(text);
}

test('a failed sign-in is a problem in the document, which does not hold the secret', async () => {
  const env = { ...sandbox.env, AZURE_CLIENT_SECRET: 'not-the-secret' };
  const { code, stdout, stderr } = await berth(['plan', '--json'], { ...place, env });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).problems[0].message).toContain('AADSTS');
  expect(stdout + stderr).not.toContain('not-the-secret');
});

test('with no terminal and no consent, apply writes nothing and says why', async () => {
  const { code, stderr } = await berth(['apply'], place, 'yes\n');
  expect(code).toBe(1);
  expect(stderr.match(/There is no terminal to ask on/g)).toHaveLength(1);
  expect(await armWrites()).toEqual([]);
});

test.each(['n\n', '\u0003'])('on a terminal, the answer %j writes nothing', async (text) => {
  const running = startOnTerminal(['apply'], place);
  await answer(running, 'to prod? [y/N]', text);
  expect((await running.ended).code).toBe(1);
  expect(await armWrites()).toEqual([]);
});

test('Ctrl-C stops an apply with a report, and the saved plan then finishes it', async () => {
  expect(await berth(['plan', '--out', '../plan.json'], place)).toMatchObject({ code: 0 });
  const running = start([...BERTH, 'apply', '--plan', '../plan.json', '--json'], place);
  running.child.stderr.on('data', function interrupt() {
    if (!running.output.stderr.includes('▸')) return;
    running.child.stderr.off('data', interrupt);
    running.child.kill('SIGINT');
  });
  const { code, stdout } = await running.ended;
  expect(code).toBe(1);
  expect(JSON.parse(stdout).clusters[0].steps.map(({ result }) => result.status)).toContain('not-tried');

  expect(await berth(['apply', '--plan', '../plan.json'], place)).toMatchObject({ code: 0 });
  expect(await resources('disks')).toHaveLength(5);
  expect(await berth(['plan', '--detailed-exitcode'], place)).toMatchObject({ code: 0 });
});

test('status shows a Ready pod in each zone', async () => {
  const { code, stdout } = await berth(['status'], place);
  expect(code).toBe(0);
  expect(stdout).toMatch(/shop\/db +(│ ✓ db-\d +){3}│/);
  expect(stdout).toContain('5 of 5 pods Ready');
});

test('downtime needs its own consent: not --yes, data-loss or an older plan', async () => {
  await writeFiles(place.cwd, { 'db.yaml': serviceSpec('db', { replicas: 2 }) });
  for (const flags of [['--yes'], ['--yes', '--allow', 'data-loss'], ['--plan', '../plan.json']]) {
    expect(await berth(['apply', ...flags], place)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('consent-missing'),
    });
    expect(replicasOf('db')).toBe(3);
  }
  expect(await berth(['apply', '--yes', '--allow', 'downtime'], place)).toMatchObject({ code: 0 });
  expect(replicasOf('db')).toBe(2);
  expect(await resources('disks')).toHaveLength(5);
});

test('on a terminal, data loss is asked for apart, with its impact', async () => {
  await writeFiles(place.cwd, { 'cache.yaml': serviceSpec('cache', { replicas: 1, profile: 'scratch' }) });
  await berth(['plan', '--out', '../plan.json'], place);
  const { changes } = JSON.parse(await readFile(join(dir, 'plan.json'), 'utf8')).clusters[0];

  const running = startOnTerminal(['apply', '--allow', 'downtime'], place);
  await answer(running, 'to prod? [y/N]', 'y\n');
  await answer(running, 'Allow this loss of data in shop/cache?', 'yes\n');
  const { code, stdout } = await running.ended;
  expect(code).toBe(0);
  expect(stdout.split('[y/N]')[1].split('Allow this')[0]).toContain(
    changes.find(({ risk }) => risk === 'data-loss').impact,
  );
  expect(await resources('disks')).toHaveLength(4);
});

test("destroy needs the cluster's name, and keeps the disks unless told otherwise", async () => {
  for (const input of ['', 'yes\n']) expect(await berth(['destroy'], place, input)).toMatchObject({ code: 1 });
  expect(await berth(['destroy', '--confirm', 'test'], place)).toMatchObject({ code: 1 });
  expect(await resources('managedclusters')).toHaveLength(1);

  expect(await berth(['destroy'], place, 'prod\n')).toMatchObject({ code: 0 });
  expect(await resources('managedclusters')).toHaveLength(0);
  expect(await resources('disks')).toHaveLength(4);

  expect(await berth(['destroy', '--delete-data', '--confirm', 'prod'], place)).toMatchObject({ code: 0 });
  expect(await resources('disks')).toHaveLength(0);
});
