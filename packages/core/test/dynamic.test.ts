// Disks that the driver makes, and a cluster that is built anew around the disks of both kinds.
import { beforeAll, expect, test } from 'vitest';
import { diskOf, expectContinues, written } from './journals.ts';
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
const ANY = { allow: ['downtime', 'data-loss'] };
const DYNAMIC = { provisioning: 'dynamic' };
const storageProfiles = {
  fast: { sku: 'PremiumV2_LRS', iops: 4000, throughput: 200, parameters: { LogicalSectorSize: '512' } },
};
const nodePools = [{ name: 'system', vmSize: 'Standard_D8s_v5' }];
const exists = async ({ name }) => (await world.resources('disks')).some((disk) => disk.name === name);

beforeAll(() =>
  world.converge({ 'cluster.yaml': clusterYaml({ nodePools, storageProfiles, tags: { team: 'data' } }) }),
);

test('dynamic disks are spread, grown, kept, and bound again', async () => {
  const spec = (replicas, volume = {}) => ({
    's/a.yaml': serviceYaml('dyn/db', { replicas }, { ...DYNAMIC, profile: 'fast', ...volume }),
  });
  const first = await world.converge(spec(3));
  expect(first.clusters[0].volumes).toMatchObject([0, 1, 2].map(() => ({ zone: null, diskId: null })));
  const disks = await Promise.all([0, 1, 2].map((replica) => diskOf(world, `dyn/data-db-${replica}`)));
  expect(disks.flatMap(({ zones }) => zones).toSorted((a, b) => a - b)).toEqual(['1', '2', '3']);
  expect(disks[0]).toMatchObject({
    id: expect.stringMatching(/prod-data-rg.*\/pvc-/i),
    tags: { team: 'data' },
    properties: { diskIOPSReadWrite: 4000, diskMBpsReadWrite: 200, creationData: { logicalSectorSize: 512 } },
  });
  expect((await world.plan()).clusters[0].volumes).toMatchObject(
    disks.map(({ zones }) => ({ zone: Number(zones[0]) })),
  );
  const lines = await written(world, disks[2]);

  const smaller = await world.converge(spec(2, { size: '16Gi' }), { allow: ['downtime'] });
  expect((await world.resource('disks', disks[0].name)).properties.diskSizeGB).toBe(16);
  expect(smaller.clusters[0].keptDisks).toMatchObject([{ name: disks[2].name, replica: 2 }]);
  expect((await world.plan()).clusters[0].keptDisks).toMatchObject([{ name: disks[2].name, service: 'dyn/db' }]);

  await world.converge(spec(3, { size: '16Gi' }));
  expect(await diskOf(world, 'dyn/data-db-2')).toMatchObject({ name: disks[2].name, properties: { diskSizeGB: 16 } });
  await expectContinues(world, disks[2], lines);

  await world.write(spec(3, { size: '16Gi', profile: 'database' }));
  expect(errorsOf(await world.plan())).toMatchObject([
    {
      code: 'needs-static',
      message: expect.stringMatching(/does not replace a dynamic disk\.\nUndo this, or make a static copy/),
    },
  ]);
  await world.converge({ s: null }, { allow: ['downtime'] });
  expect(await world.kube().names('PersistentVolume')).toEqual([]);
});

test('a claim that someone deleted gets its old disk back, and no new one', async () => {
  await world.converge({ 's/a.yaml': serviceYaml('oops/db', {}, DYNAMIC) });
  const disk = await diskOf(world, 'oops/data-db-0');
  const lines = await written(world, disk);
  const kube = world.kube();
  await kube.delete('PersistentVolumeClaim', 'oops/data-db-0');
  await kube.delete('Pod', 'oops/db-0');
  await eventually(async () =>
    expect((await kube.get('PersistentVolumeClaim', 'oops/data-db-0')).status.phase).toBe('Pending'),
  );
  await world.converge();
  expect((await diskOf(world, 'oops/data-db-0')).name).toBe(disk.name);
  await expectContinues(world, disk, lines);
  await world.converge({ s: null }, { allow: ['downtime'] });
});

test('a claim binds when its profile says, and a scratch disk goes only with consent', async () => {
  await world.converge({
    's/a.yaml': volumeYaml('now/cache', { ...DYNAMIC, profile: 'scratch' }),
    's/b.yaml': volumeYaml('now/later', DYNAMIC),
  });
  expect(await world.kube().list('PersistentVolumeClaim', 'now')).toMatchObject([
    { status: { phase: 'Bound' } },
    { status: { phase: 'Pending' } },
  ]);
  const disk = await diskOf(world, 'now/cache');
  await world.write({ s: null });
  expect(outline(await world.plan())).toContain('delete Disk data-loss');
  await world.apply({ allow: ['downtime'] });
  expect(await exists(disk)).toBe(true);
  await world.converge({}, ANY);
  expect(await exists(disk)).toBe(false);
});

test('after destroy, one apply brings every service back on its old disks, and warns of the new Secret', async () => {
  const env = { PASSWORD: { secret: 'login', key: 'password', generate: true } };
  const moved = (zone) => ({ 's/a.yaml': serviceYaml('back/static', { env, zones: [zone] }) });
  await world.converge({ ...moved(1), 's/b.yaml': serviceYaml('back/dynamic', {}, DYNAMIC) });
  await world.converge(moved(2), ANY);
  const claims = ['back/data-static-0', 'back/data-dynamic-0'];
  const disks = await Promise.all(claims.map((claim) => diskOf(world, claim)));
  await Promise.all(disks.map((disk) => written(world, disk)));
  expect((await world.destroy()).problems).toEqual([]);
  const lines = await Promise.all(disks.map((disk) => world.journal(disk)));

  const report = await world.converge();
  expect(codesOf(report)).toEqual(['secret-is-new']);
  expect(changesOf(report).filter(({ kind }) => kind === 'Disk')).toEqual([]);
  for (const [index, claim] of claims.entries()) {
    expect((await diskOf(world, claim)).name).toBe(disks[index].name);
    await expectContinues(world, disks[index], lines[index]);
  }
});

test("a StatefulSet's own claim that got to the old disk first stays", async () => {
  await world.converge({ 's/a.yaml': serviceYaml('first/db', {}, DYNAMIC) }, ANY);
  const disk = await diskOf(world, 'first/data-db-0');
  const lines = await written(world, disk);
  const kube = world.kube();
  await kube.delete('PersistentVolumeClaim', 'first/data-db-0');
  await kube.delete('Pod', 'first/db-0');
  const claim = () => kube.get('PersistentVolumeClaim', 'first/data-db-0');
  await eventually(async () => expect((await claim()).spec.storageClassName).toBe('berth-static'));
  await kube.patch('PersistentVolume', disk.name, { spec: { claimRef: { uid: (await claim()).metadata.uid } } });
  await eventually(async () => expect((await claim()).status.phase).toBe('Bound'));

  await world.converge({ 's/a.yaml': serviceYaml('first/db', {}, { ...DYNAMIC, size: '16Gi' }) });
  expect(await diskOf(world, 'first/data-db-0')).toMatchObject({ name: disk.name, properties: { diskSizeGB: 16 } });
  await expectContinues(world, disk, lines);
});

test("a StatefulSet's own claim gets the old disk when Berth's always comes too late", async () => {
  await world.converge({ 's/a.yaml': serviceYaml('late/db', {}, DYNAMIC) }, ANY);
  const disk = await diskOf(world, 'late/data-db-0');
  const lines = await written(world, disk);
  const kube = world.kube();
  // A policy turns Berth's claim away with the status that a lost race gives.
  const policies = '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic';
  await kube.send('POST', `${policies}ies`, {
    metadata: { name: 'late' },
    spec: {
      matchConstraints: {
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'late' } },
        resourceRules: [
          { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['persistentvolumeclaims'] },
        ],
      },
      validations: [{ expression: "request.dryRun || object.spec.storageClassName == 'berth-static'" }],
    },
  });
  await kube.send('POST', `${policies}ybindings`, {
    metadata: { name: 'late' },
    spec: { policyName: 'late', validationActions: ['Deny'] },
  });
  await eventually(async () => {
    const spec = { accessModes: ['ReadWriteOnce'], storageClassName: 'x', resources: { requests: { storage: '1Gi' } } };
    const probe = { metadata: { generateName: 'probe-' }, spec };
    expect((await kube.send('POST', '/api/v1/namespaces/late/persistentvolumeclaims', probe)).status).toBe(422);
  });
  await kube.delete('PersistentVolumeClaim', 'late/data-db-0');
  await kube.delete('Pod', 'late/db-0');
  const claim = () => kube.get('PersistentVolumeClaim', 'late/data-db-0');
  await eventually(async () => expect((await claim()).spec.storageClassName).toBe('berth-static'));

  // A change of its pod wakes the StatefulSet's controller, which otherwise may sleep through Berth's attempts.
  const wake = () => kube.patch('Pod', 'late/db-0', { metadata: { annotations: { woken: String(Date.now()) } } });
  const waking = setInterval(() => void wake().catch(() => {}), 100);
  await world.converge().finally(() => clearInterval(waking));
  expect((await claim()).spec).toMatchObject({ storageClassName: 'berth-static', volumeName: disk.name });
  await expectContinues(world, disk, lines);
});

test('a dynamic volume whose claim someone deleted turns static only as a copy of its disk', async () => {
  const spec = (volume) => ({ 's/a.yaml': volumeYaml('turn/files', { profile: 'eager', ...volume }) });
  const eager = { sku: 'Premium_ZRS', binding: 'Immediate' };
  const cluster = clusterYaml({ nodePools, storageProfiles: { ...storageProfiles, eager }, tags: { team: 'data' } });
  await world.converge({ 'cluster.yaml': cluster, ...spec(DYNAMIC) }, ANY);
  const disk = await diskOf(world, 'turn/files');
  await world.kube().delete('PersistentVolumeClaim', 'turn/files');
  await eventually(async () => expect(await world.kube().has('PersistentVolumeClaim', 'turn/files')).toBe(false));

  await world.write(spec({}));
  expect(errorsOf(await world.plan())).toMatchObject([{ code: 'provisioning-is-fixed' }]);
  await world.write(spec({ source: { id: disk.id } }));
  expect(errorsOf(await world.plan())).toEqual([]);
});
