// A replica gets another disk and keeps its data: a move, a change of SKU, growth past 4 TiB, and a revert of each.
import { afterEach, beforeAll, expect, test } from 'vitest';
import { diskOf, expectContinues, expectMoved, written } from './journals.ts';
import {
  changesOf,
  clusterYaml,
  codesOf,
  errorsOf,
  eventually,
  outline,
  serviceYaml,
  useWorld,
  volumeYaml,
} from './world.ts';

const world = useWorld();
const DOWNTIME = { allow: ['downtime'] };
const TWO = ['data', 'log'].map((name) => ({ name, mountPath: `/${name}`, size: '8Gi' }));
const storageProfiles = {
  fast: { sku: 'PremiumV2_LRS', iops: 4000, throughput: 200 },
  faster: { sku: 'PremiumV2_LRS', iops: 5000, throughput: 250 },
  ultra: { sku: 'UltraSSD_LRS', iops: 2000, throughput: 100 },
};

beforeAll(() =>
  world.converge({
    'cluster.yaml': clusterYaml({ nodePools: [{ name: 'system', vmSize: 'Standard_D8s_v5' }], storageProfiles }),
  }),
);
afterEach(() => world.converge({ s: null }, DOWNTIME));

const placed = (namespace, zone, spec = {}) => ({
  's/a.yaml': serviceYaml(`${namespace}/db`, { placement: { 0: zone }, volumes: TWO, ...spec }),
});
const disksOf = (namespace) => Promise.all(TWO.map(({ name }) => diskOf(world, `${namespace}/${name}-db-0`)));
const namesIn = async (type, namespace) =>
  (await world.resources(type))
    .filter(({ tags }) => tags?.['berth-namespace'] === namespace)
    .map(({ name }) => name)
    .toSorted();

test('placement moves one replica with both its volumes, and no other restarts', async () => {
  const spec = (zone) => placed('move', 0, { replicas: 3, placement: { 0: zone, 1: 2, 2: 3 } });
  await world.converge(spec(1));
  const old = await disksOf('move');
  await written(world, old[0]);
  const pods = await world.kube().pods('move');

  await world.write(spec(3));
  expect(changesOf(await world.plan())).toMatchObject([
    { kind: 'Replica', risk: 'downtime', impact: 'replica 0 of move/db stops while its disks are copied' },
  ]);
  expect(codesOf(await world.apply())).toEqual(['consent-missing']);
  expect(await world.kube().pods('move')).toEqual(pods);

  const report = await world.converge({}, DOWNTIME);
  for (const [index, { name }] of TWO.entries())
    expect((await expectMoved(world, `move/${name}-db-0`, old[index])).zones).toEqual(['3']);
  expect(await world.kube().pods('move')).toMatchObject([{ zone: 'westeurope-3', ready: true }, ...pods.slice(1)]);
  expect(report.clusters[0].keptDisks).toMatchObject(old.map(({ name }) => ({ name, replaced: true })));
  expect(await namesIn('snapshots', 'move')).toEqual([]);
  expect(await world.kube().names('PersistentVolume')).toHaveLength(6);
});

test('a zone taken out moves its replicas, never two at once', async () => {
  const spec = (zones) => ({ 's/a.yaml': serviceYaml('drain/db', { replicas: 2, zones }) });
  await world.converge(spec([1]));
  const old = await Promise.all([0, 1].map((replica) => diskOf(world, `drain/data-db-${replica}`)));
  await Promise.all(old.map((disk) => written(world, disk)));
  await world.converge(spec([2, 3]), DOWNTIME);
  const moved = [
    await expectMoved(world, 'drain/data-db-0', old[0]),
    await expectMoved(world, 'drain/data-db-1', old[1]),
  ];
  expect(moved.flatMap(({ zones }) => zones).toSorted((a, b) => a - b)).toEqual(['2', '3']);
  // Replica 1 goes first, and was attached again before replica 0 was detached.
  const changedHands = async (disk) =>
    Date.parse((await world.resource('disks', disk.name)).properties.LastOwnershipUpdateTime);
  expect(await changedHands(moved[1])).toBeLessThanOrEqual(await changedHands(old[0]));
});

test('a revert before the commit point discards the copies and releases the pod', async () => {
  await world.converge(placed('early', 1));
  const old = await disksOf('early');
  await written(world, old[0]);
  await world.write(placed('early', 2));
  const failed = await world.withFault({ method: 'PATCH', path: '/tags/default', status: 400 }, () =>
    world.apply(DOWNTIME),
  );
  expect(errorsOf(failed)).not.toEqual([]);
  expect(await namesIn('disks', 'early')).toHaveLength(4);
  expect(await world.kube().pods('early')).toMatchObject([{ ready: false }]);
  const lines = await world.journal(old[0]);

  expect(outline(await world.converge(placed('early', 1)))).toEqual(['update Replica restart']);
  expect(await namesIn('disks', 'early')).toEqual(old.map(({ name }) => name));
  expect(await namesIn('snapshots', 'early')).toEqual([]);
  await expectContinues(world, old[0], lines);
});

test('a volume that is dropped while its replica is held does not keep that replica down', async () => {
  const spec = (zone, volumes) => placed('drop', 0, { replicas: 2, placement: { 0: zone }, volumes });
  await world.converge(spec(1, TWO));
  const [old] = await disksOf('drop');
  await written(world, old);
  await world.write(spec(2, TWO));
  await world.withFault({ method: 'PATCH', path: '/tags/default', status: 400, skip: 1 }, () => world.apply(DOWNTIME));
  expect(await world.kube().pods('drop')).toMatchObject([{ ready: false }, { ready: true }]);

  await world.converge(spec(2, TWO.slice(0, 1)), DOWNTIME);
  await expectMoved(world, 'drop/data-db-0', old);
});

test('a replica moves while it drops a volume, which stays in the zone that it leaves', async () => {
  await world.converge(placed('leave', 1));
  const [old] = await disksOf('leave');
  await written(world, old);
  await world.converge(placed('leave', 2, { volumes: TWO.slice(0, 1) }), DOWNTIME);
  expect(await expectMoved(world, 'leave/data-db-0', old)).toMatchObject({ zones: ['2'] });
});

test('a replica moves after an apply that stopped before any pod had its new volume', async () => {
  const spec = (zone, volumes) => placed('half', 0, { replicas: 2, placement: { 1: zone }, volumes });
  await world.converge(spec(1, TWO.slice(0, 1)));
  const old = await diskOf(world, 'half/data-db-1');
  await written(world, old);
  await world.write(spec(1, TWO));
  const stop = new AbortController();
  const onEvent = ({ type, step }) => type === 'finished' && step.change?.kind === 'StatefulSet' && stop.abort();
  expect(codesOf(await world.apply({ signal: stop.signal, onEvent }))).toContain('cancelled');

  await world.converge(spec(2, TWO), DOWNTIME);
  expect(await expectMoved(world, 'half/data-db-1', old)).toMatchObject({ zones: ['2'] });
});

test('pods that have lost their StatefulSet are moved, and are removed only with consent', async () => {
  const orphan = () => world.kube().kubectl('delete', 'statefulset', 'db', '--namespace=lone', '--cascade=orphan');
  const spec = (zone) => placed('lone', zone, { replicas: 2, volumes: TWO.slice(0, 1) });
  await world.converge(spec(1));
  const old = await diskOf(world, 'lone/data-db-0');
  await written(world, old);
  await orphan();
  await world.converge(spec(2), DOWNTIME);
  await expectMoved(world, 'lone/data-db-0', old);

  await orphan();
  await world.write({ s: null });
  expect(codesOf(await world.apply())).toEqual(['consent-missing']);
  await world.converge({}, DOWNTIME);
  expect(await world.kube().pods('lone')).toEqual([]);
});

test('after the commit point, an apply goes on under the same consent, and a revert is a new copy', async () => {
  await world.converge(placed('late', 1));
  const old = await disksOf('late');
  await written(world, old[0]);
  await world.write(placed('late', 2));
  const [{ id }] = changesOf(await world.plan());
  const stop = () =>
    world.withFault({ method: 'PATCH', path: '/tags/default', status: 400, skip: 1 }, () => world.apply(DOWNTIME));
  expect(errorsOf(await stop())).not.toEqual([]);
  expect(changesOf(await world.plan())).toMatchObject([{ id }]);

  await world.converge(placed('late', 1), DOWNTIME);
  for (const [index, { name }] of TWO.entries()) {
    expect(await expectMoved(world, `late/${name}-db-0`, old[index])).toMatchObject({
      zones: ['1'],
      name: expect.stringMatching(/-g3$/),
    });
  }
  expect(await namesIn('disks', 'late')).toHaveLength(6);
});

test('a volume goes through the SKUs with its data, and a speed changes in place', async () => {
  const spec = (profile) => ({ 's/a.yaml': serviceYaml('sku/db', {}, { profile, size: '32Gi' }) });
  await world.converge(spec('database'));
  let disk = await diskOf(world, 'sku/data-db-0');
  await written(world, disk);
  for (const [profile, name] of [
    ['zone-redundant', 'Premium_ZRS'],
    ['ultra', 'UltraSSD_LRS'],
    ['fast', 'PremiumV2_LRS'],
  ]) {
    await world.converge(spec(profile), DOWNTIME);
    disk = await expectMoved(world, 'sku/data-db-0', disk);
    expect([disk.sku.name, disk.zones?.length]).toEqual([name, profile === 'zone-redundant' ? undefined : 1]);
  }
  expect((await world.kube().get('PersistentVolume', disk.name)).spec.csi.volumeAttributes.cachingMode).toBe('None');
  expect(outline(await world.converge(spec('faster')))).toEqual(['update Disk safe']);
  expect((await world.resource('disks', disk.name)).properties).toMatchObject({
    diskIOPSReadWrite: 5000,
    diskMBpsReadWrite: 250,
  });
});

test('growth to 4096 GiB keeps the disk, behind a new PV without caching, also by run-command', async () => {
  const spec = (size) => ({ 's/a.yaml': serviceYaml('big/db', {}, { size }) });
  await world.converge(spec('4095Gi'));
  const disk = await diskOf(world, 'big/data-db-0');
  const lines = await written(world, disk);
  const cloud = { ...world.cloud, access: { route: 'run-command' } };
  expect(outline(await world.converge(spec('4Ti'), { ...DOWNTIME, cloud }))).toEqual(['update Replica downtime']);
  expect(await diskOf(world, 'big/data-db-0')).toMatchObject({ name: disk.name, properties: { diskSizeGB: 4096 } });
  expect(await world.kube().list('PersistentVolume')).toMatchObject([
    { spec: { csi: { volumeAttributes: { cachingMode: 'None' } } } },
  ]);
  expect((await world.kube().get('PersistentVolumeClaim', 'big/data-db-0')).status.capacity.storage).toBe('4Ti');
  await expectContinues(world, disk, lines);
});

test("a Volume moves only once its user's pod has stopped", async () => {
  const kube = world.kube();
  const spec = (zone) => ({ 's/a.yaml': volumeYaml('shop/files', { zone }) });
  const run = () =>
    kube.create('Pod', {
      metadata: { name: 'app', namespace: 'shop' },
      spec: {
        containers: [{ name: 'app', image: 'nginx', volumeMounts: [{ name: 'files', mountPath: '/files' }] }],
        volumes: [{ name: 'files', persistentVolumeClaim: { claimName: 'files' } }],
      },
    });
  await world.converge(spec(1));
  await run();
  const old = await diskOf(world, 'shop/files');
  await written(world, old);

  await world.write(spec(2));
  expect(codesOf(await world.plan())).toEqual(['stop-pods-first']);
  expect(errorsOf(await world.apply(DOWNTIME))[0].message).toContain('in use by shop/app');
  expect((await kube.get('PersistentVolumeClaim', 'shop/files')).metadata.deletionTimestamp).toBeUndefined();

  await kube.delete('Pod', 'shop/app');
  await world.converge({}, DOWNTIME);
  await run();
  await expectMoved(world, 'shop/files', old);
  await eventually(async () => expect(await kube.pods('shop')).toMatchObject([{ ready: true, zone: 'westeurope-2' }]));
  await kube.delete('Pod', 'shop/app');
});
