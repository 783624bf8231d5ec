// The taking of a snapshot set is stopped dead at each write. The next run owes the after-hook, and a complete set.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test, vi } from 'vitest';
import { createSnapshots, maintain } from '../../packages/core/src/index.ts';
import { KubernetesApi } from '../../packages/core/src/kubernetes/api.ts';
import { clusterYaml, codesOf, errorsOf, serviceYaml, useWorld } from '../../packages/core/test/world.ts';
import { runAndCrash, type CrashPoint } from './crash-run.ts';
import { figure, LONG } from './form.ts';
import { CLUSTER } from './namespaces.ts';
import { Wire } from './wire.ts';

const world = useWorld();
const PODS = ['db-0', 'db-1'];
const SIZE = 4;
const specWith = (hooks?: object) => ({
  'db.yaml': serviceYaml('shop/db', {
    image: 'example/db:1',
    replicas: PODS.length,
    hooks,
    volumes: ['data', 'log'].map((name) => ({
      name,
      mountPath: `/${name}`,
      size: '8Gi',
      snapshots: { every: '1s', keep: 1 },
    })),
  }),
});
const HOOKED = specWith({ beforeSnapshot: ['freeze'], afterSnapshot: ['thaw'] });

/** The last command that reached each pod. A journal pod runs none, and answers with 0. */
const last = new Map<string, string>();

beforeAll(async () => {
  const exec = Reflect.get(KubernetesApi.prototype, 'exec');
  vi.spyOn(KubernetesApi.prototype, 'exec').mockImplementation(async function (this: KubernetesApi, command) {
    const result = await exec.call(this, command);
    last.set(command.pod, command.command[0]);
    return result;
  });
  await world.converge({ 'cluster.yaml': clusterYaml(), ...HOOKED });
});

async function sizesOf(purpose: string): Promise<number[]> {
  const own = (await world.resources('snapshots')).filter(({ tags }) => tags?.['berth-snapshot'] === purpose);
  return [...Map.groupBy(own, ({ tags }) => tags?.['berth-set']).values()].map(({ length }) => length);
}

/** The lock, the history and the record take the first three or four writes. */
const POINTS: CrashPoint[] = LONG
  ? Array.from({ length: 26 }, (_, index) => ({ write: 2 + (index >> 1), answerLost: index % 2 === 0 }))
  : [{ write: 6, answerLost: true }];

test.each([
  ['manual', createSnapshots],
  ['scheduled', maintain],
])('a %s set survives a crash', { timeout: 1_800_000 }, async (purpose, command) => {
  let frozen = 0;
  for (const [index, point] of POINTS.entries()) {
    const run = async (_, options) => command(await world.tree(), { ...options, name: `set${index}` });
    await world.write(HOOKED);
    // A run in the same second as the last set would have none to take.
    if (purpose === 'scheduled' && index > 0) await sleep(1100);
    const { crashed } = (await runAndCrash(world, run, { points: new Map([[CLUSTER, point]]) }))(CLUSTER);
    if (crashed) figure('crash: points while a snapshot set is taken');
    if (last.get(PODS[0]) === 'freeze') frozen += 1;
    if (purpose === 'scheduled' && index > 0) expect(await sizesOf(purpose)).toContain(SIZE);

    // The hook is owed even though the spec has dropped it.
    await world.write(specWith());
    const codes = errorsOf(await run(world, { cloud: world.cloud })).map(({ code }) => code);
    expect(codes.filter((code) => code !== 'name-taken')).toEqual([]);
    expect([...last.values()]).not.toContain('freeze');
    expect(
      (
        await world
          .kube()
          .get('ConfigMap', 'berth-system/berth-snapshot-sets')
          .catch(() => undefined)
      )?.data,
    ).toBeUndefined();
    expect(await sizesOf(purpose)).toEqual(Array.from({ length: purpose === 'manual' ? index + 1 : 1 }, () => SIZE));
  }
  expect(frozen).toBeGreaterThan(0);
});

test('a run that is cancelled between the hooks still runs the after-hook', async () => {
  await world.write(HOOKED);
  const cancel = new AbortController();
  const wire = new Wire(({ method, path }) => {
    if (method === 'PUT' && path.includes('/snapshots/')) cancel.abort();
    return 'send';
  });
  last.clear();
  const options = { cloud: world.cloud, name: 'cancelled' };
  const report = await wire.carry(async () =>
    createSnapshots(await world.tree(), { ...options, signal: cancel.signal }),
  );
  expect([codesOf(report), [...last.values()]]).toEqual([['cancelled'], ['thaw', 'thaw']]);
  expect(codesOf(await createSnapshots(await world.tree(), options))).toEqual([]);
  expect(new Set(await sizesOf('manual'))).toEqual(new Set([SIZE]));
});
