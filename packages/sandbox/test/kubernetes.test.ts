import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { ApiClient } from '../src/kubernetes/api/client.ts';
import { Collection } from '../src/kubernetes/api/collection.ts';
import type { Attachment, Claim, Node, Pod } from '../src/kubernetes/api/objects.ts';
import { startCluster, type RunningCluster } from '../src/kubernetes/cluster.ts';
import { machine, TestCloud } from './kubernetes-cloud.ts';

const CORE = '/api/v1/namespaces/default';
const STORAGE = '/apis/storage.k8s.io/v1';
const ZONE = 'topology.disk.csi.azure.com/zone';

const GIB = 2 ** 30;

const dir = mkdtempSync(join(tmpdir(), 'berth-kubernetes-'));
const cloud = new TestCloud(dir);
let cluster: RunningCluster;
let adminToken: string;

beforeAll(async () => {
  cluster = await startCluster({ dir, cloud });
  adminToken = parse(cluster.adminKubeconfig).users[0].user.token;
});

afterEach(() => {
  cloud.granted = true;
});

afterAll(async () => {
  await cluster?.stop();
  rmSync(dir, { recursive: true, force: true });
});

async function call(method: string, path: string, body?: object, token = adminToken) {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = { authorization: `Bearer ${token}`, 'content-type': type };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(cluster.server + path, { method, headers, ca: cluster.caPem }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
  return { status: response.statusCode ?? 0, body: await json(response) };
}

async function send<T>(method: string, path: string, body?: object) {
  const answer = await call(method, path, body);
  if (answer.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(answer.body)}`);
  return answer.body as T;
}

function eventually<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: 60_000, interval: 100 });
}

function gone(path: string) {
  return eventually(async () => expect((await call('GET', path)).status).toBe(404));
}

const getPod = (name: string) => send<Pod>('GET', `${CORE}/pods/${name}`);
const getClaim = (name: string) => send<Claim>('GET', `${CORE}/persistentvolumeclaims/${name}`);
const getNode = (name: string) => send<Node>('GET', `/api/v1/nodes/${name}`);
const readiness = ({ status }: Pod | Node) => status.conditions?.find(({ type }) => type === 'Ready')?.status;

function ready(name: string) {
  return eventually(async () => {
    const pod = await getPod(name);
    expect(readiness(pod)).toBe('True');
    return pod;
  });
}

function waiting(name: string, state: object) {
  return eventually(async () => {
    const pod = await getPod(name);
    expect(pod.status.containerStatuses?.[0]?.state.waiting).toMatchObject(state);
    expect(readiness(pod)).toBe('False');
  });
}

function event(name: string, reason: string, text: string) {
  return eventually(async () => {
    const path = `${CORE}/events?fieldSelector=involvedObject.name=${name},reason=${reason}`;
    const { items } = await send<{ items: { message: string }[] }>('GET', path);
    expect(items.map(({ message }) => message).join('\n')).toContain(text);
  });
}

function journal(diskName: string) {
  const lines = readFileSync(join(cloud.folder(diskName), 'journal'), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => line.split(' '));
}

async function journalGrows(diskName: string) {
  const { length } = journal(diskName);
  await eventually(() => expect(journal(diskName).length).toBeGreaterThan(length + 1));
}

function claimSpec(storageClassName?: string, storage = '4Gi') {
  return { accessModes: ['ReadWriteOnce'], storageClassName, resources: { requests: { storage } } };
}

function createClaim(name: string, spec: object) {
  return send('POST', `${CORE}/persistentvolumeclaims`, { metadata: { name }, spec });
}

function bound(name: string) {
  return eventually(async () => {
    const claim = await getClaim(name);
    expect(claim.status.phase).toBe('Bound');
    return claim;
  });
}

/** A disk, a PV and a claim, all called `name`. */
async function staticClaim(name: string, zone: string | undefined, { affinity = true } = {}) {
  const sku = zone ? 'Premium_LRS' : 'Premium_ZRS';
  const disk = await cloud.createDisk({ name, zone, sku, sizeGiB: 4, resourceGroup: 'data', tags: {} });
  const matchExpressions = [{ key: ZONE, operator: 'In', values: [`westeurope-${zone}`] }];
  await send('POST', '/api/v1/persistentvolumes', {
    metadata: { name },
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '4Gi' },
      storageClassName: 'managed-csi',
      claimRef: { namespace: 'default', name },
      csi: { driver: 'disk.csi.azure.com', volumeHandle: disk.id },
      nodeAffinity: zone && affinity ? { required: { nodeSelectorTerms: [{ matchExpressions }] } } : undefined,
    },
  });
  await createClaim(name, { ...claimSpec('managed-csi'), volumeName: name });
  await bound(name);
  return disk;
}

function createPod(name: string, spec: object = {}, container: object = {}) {
  const containers = [{ name: 'app', image: 'postgres:17', ...container }];
  return send('POST', `${CORE}/pods`, { metadata: { name }, spec: { containers, ...spec } });
}

function mounting(claimName: string) {
  return { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] };
}

function createStatefulSet(name: string, replicas: number) {
  const labels = { app: name };
  const containers = [{ name, image: 'postgres:17', volumeMounts: [{ name: 'data', mountPath: '/data' }] }];
  return send('POST', '/apis/apps/v1/namespaces/default/statefulsets', {
    metadata: { name },
    spec: {
      replicas,
      podManagementPolicy: 'Parallel',
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec() }],
    },
  });
}

function createClass(name: string, rest: object) {
  return send('POST', `${STORAGE}/storageclasses`, { metadata: { name }, provisioner: 'disk.csi.azure.com', ...rest });
}

async function volumeStats(node: string, claimName: string) {
  type Stats = { pvcRef: { name: string }; capacityBytes: number; usedBytes: number };
  const { pods } = await send<{ pods: { volume?: Stats[] }[] }>('GET', `/api/v1/nodes/${node}/proxy/stats/summary`);
  return pods.flatMap(({ volume = [] }) => volume).find(({ pvcRef }) => pvcRef.name === claimName);
}

describe('attaching', () => {
  test("the scheduler puts each pod in its disk's zone", async () => {
    const disks = await Promise.all(['3', '1', '2'].map((zone, index) => staticClaim(`data-db-${index}`, zone)));
    await createStatefulSet('db', 3);

    const pods = await Promise.all(['db-0', 'db-1', 'db-2'].map(ready));
    expect(pods.map(({ spec }) => spec.nodeName)).toEqual(['node-3', 'node-1', 'node-2']);
    expect(disks.map(({ managedBy }) => managedBy)).toEqual(
      pods.map(({ spec }) => `/virtualMachines/${spec.nodeName}`),
    );
    expect(new Set(pods.map(({ status }) => status.podIP)).size).toBe(3);
  });

  test('a pod starts only once its node lists the disk as attached', async () => {
    const disk = await staticClaim('listed', '1');
    await createPod('listed', mounting('listed'));
    await ready('listed');
    expect((await getNode('node-1')).status.volumesAttached).toContainEqual({
      name: `kubernetes.io/csi/disk.csi.azure.com^${disk.id}`,
      devicePath: '',
    });
    await send('DELETE', `${CORE}/pods/listed`);
  });

  test('without affinity, a pod in another zone is refused its disk', async () => {
    const disk = await staticClaim('astray', '1', { affinity: false });
    await createPod('astray', { ...mounting('astray'), nodeSelector: { [ZONE]: 'westeurope-2' } });

    await event('astray', 'FailedAttachVolume', 'BadRequest: The disk is not in the zone of the VM.');
    await waiting('astray', { reason: 'ContainerCreating' });
    expect(disk.managedBy).toBeUndefined();
    expect(() => journal('astray')).toThrow('ENOENT');

    await send('DELETE', `${CORE}/pods/astray`);
    await eventually(async () => {
      const { items } = await send<{ items: Attachment[] }>('GET', `${STORAGE}/volumeattachments`);
      expect(items.map(({ spec }) => spec.source.persistentVolumeName)).not.toContain('astray');
    });
  });

  test('an in-tree volume binds to a claim without a class, and the driver attaches it', async () => {
    const request = { zone: undefined, sku: 'Standard_LRS', sizeGiB: 10, resourceGroup: 'other', tags: {} };
    const disk = await cloud.createDisk({ name: 'in-tree', ...request });
    disk.id = '/subscriptions/s/resourceGroups/other/providers/Microsoft.Compute/disks/in-tree';
    cloud.disks.set(disk.id, disk);
    const azureDisk = { kind: 'Managed', diskName: 'in-tree', diskURI: disk.id, cachingMode: 'None' };
    await send('POST', '/api/v1/persistentvolumes', {
      metadata: { name: 'in-tree' },
      spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '10Gi' }, azureDisk },
    });
    await createClaim('in-tree', claimSpec('', '10Gi'));
    expect((await bound('in-tree')).spec.volumeName).toBe('in-tree');
    await createPod('in-tree', mounting('in-tree'));
    await ready('in-tree');
    await journalGrows('in-tree');
    await send('DELETE', `${CORE}/pods/in-tree`);
    await eventually(() => expect(disk.managedBy).toBeUndefined());
  });

  test('a pod waits for the grant', async () => {
    await staticClaim('ungranted', '1');
    cloud.granted = false;
    await createPod('ungranted', mounting('ungranted'));
    await event('ungranted', 'FailedAttachVolume', 'AuthorizationFailed');
    await waiting('ungranted', { reason: 'ContainerCreating' });

    cloud.granted = true;
    await ready('ungranted');
  });

  test('the journal stops before the detach, and the next pod numbers on', async () => {
    const disk = await staticClaim('relay', undefined);
    let linesAtDetach = 0;
    cloud.onDetach = ({ id }) => {
      if (id === disk.id) linesAtDetach = journal('relay').length;
    };
    await createPod('first', { ...mounting('relay'), nodeName: 'node-1' });
    await ready('first');
    await createPod('second', { ...mounting('relay'), nodeName: 'node-2' });
    await event('second', 'FailedAttachVolume', 'Multi-Attach error');

    await send('DELETE', `${CORE}/pods/first`);
    await ready('second');
    await journalGrows('relay');
    const lines = journal('relay');
    expect(linesAtDetach).toBeGreaterThan(0);
    expect(lines.map(([number, pod]) => `${number} ${pod}`)).toEqual(
      lines.map((_, index) => `${index + 1} ${index < linesAtDetach ? 'first' : 'second'}`),
    );
  });
});

describe('growing', () => {
  function grow(name: string, storage: string) {
    return send('PATCH', `${CORE}/persistentvolumeclaims/${name}`, { spec: { resources: { requests: { storage } } } });
  }

  function hasCondition(name: string, condition: object) {
    return eventually(async () =>
      expect((await getClaim(name)).status.conditions).toContainEqual(expect.objectContaining(condition)),
    );
  }

  async function reaches(name: string, storage: string) {
    await eventually(async () => expect((await getClaim(name)).status.capacity).toEqual({ storage }));
    const { status } = await getClaim(name);
    expect([status.conditions, status.allocatedResourceStatuses]).toEqual([undefined, undefined]);
  }

  test('the disk grows at once, and the file system when a pod mounts it', async () => {
    const disk = await staticClaim('growing', '2');
    await grow('growing', '8Gi');
    await hasCondition('growing', { type: 'FileSystemResizePending' });
    expect(disk.sizeGiB).toBe(8);
    expect((await getClaim('growing')).status.capacity).toEqual({ storage: '4Gi' });

    await createPod('growing', mounting('growing'));
    await reaches('growing', '8Gi');
    await grow('growing', '10G');
    await reaches('growing', '10Gi');
    expect(disk.sizeGiB).toBe(10);
  });

  test('the kubelet reports a mounted volume, at the size of its file system', async () => {
    const disk = await staticClaim('measured', '3');
    expect(await volumeStats('node-3', 'measured')).toBeUndefined();
    await createPod('measured', mounting('measured'));
    await ready('measured');
    const before = (await volumeStats('node-3', 'measured'))!;
    expect(before).toMatchObject({ name: 'data', pvcRef: { namespace: 'default' }, time: expect.stringMatching(/Z$/) });
    expect(before.capacityBytes / GIB).toBeCloseTo(3.92);
    expect(before.usedBytes).toBeGreaterThan(0);
    expect(await volumeStats('node-1', 'measured')).toBeUndefined();

    Object.assign(disk, { usedBytes: 5 * GIB, sizeGiB: 8 });
    await cluster.settle();
    expect(await volumeStats('node-3', 'measured')).toMatchObject({
      capacityBytes: before.capacityBytes,
      availableBytes: 0,
    });
    await grow('measured', '8Gi');
    await reaches('measured', '8Gi');
    const after = (await volumeStats('node-3', 'measured'))!;
    expect(after.capacityBytes / GIB).toBeCloseTo(7.84);
    expect(after).toMatchObject({ usedBytes: 5 * GIB, availableBytes: after.capacityBytes - 5 * GIB });

    const logs = await call('GET', `${CORE}/pods/measured/log`);
    expect(logs.body).toMatchObject({ message: expect.stringContaining('Containers do not run') });
    await send('DELETE', `${CORE}/pods/measured`);
    await eventually(async () => expect(await volumeStats('node-3', 'measured')).toBeUndefined());
  });

  test("Azure's refusal shows on the claim until it ends", async () => {
    await staticClaim('refused', '2');
    await createPod('refused', mounting('refused'));
    await ready('refused');
    cloud.granted = false;
    await grow('refused', '8Gi');
    await hasCondition('refused', { type: 'ControllerResizeError', message: expect.stringContaining('no role') });
    await event('refused', 'VolumeResizeFailed', 'AuthorizationFailed');

    cloud.granted = true;
    await reaches('refused', '8Gi');
  });
});

describe('provisioning', () => {
  test("a class that waits makes the disk in the pod's zone, and deletes it with the claim", async () => {
    const parameters = { skuName: 'Premium_LRS', resourceGroup: 'data', tags: 'team=payments, tier=1' };
    await createClass('waits', { parameters, volumeBindingMode: 'WaitForFirstConsumer' });
    await createClaim('dynamic', claimSpec('waits', '1500Mi'));
    await createPod('dynamic', { ...mounting('dynamic'), nodeSelector: { [ZONE]: 'westeurope-3' } });
    await ready('dynamic');

    const name = (await getClaim('dynamic')).spec.volumeName;
    expect(cloud.findDisk(`/disks/${name}`)).toMatchObject({
      zone: '3',
      sku: 'Premium_LRS',
      sizeGiB: 2,
      resourceGroup: 'data',
      tags: { team: 'payments', tier: '1', 'kubernetes.io-created-for-pvc-name': 'dynamic' },
    });

    await send('DELETE', `${CORE}/persistentvolumeclaims/dynamic`);
    await send('DELETE', `${CORE}/pods/dynamic`);
    await gone(`/api/v1/persistentvolumes/${name}`);
    expect(cloud.findDisk(`/disks/${name}`)).toBeUndefined();
  });

  test('an immediate class keeps to its zones, and a retained disk outlives its volume', async () => {
    const allowedTopologies = [{ matchLabelExpressions: [{ key: ZONE, values: ['westeurope-2'] }] }];
    await createClass('immediate', { reclaimPolicy: 'Retain', allowedTopologies });
    await createClaim('eager', claimSpec('immediate'));
    const name = (await bound('eager')).spec.volumeName;
    await createPod('eager', mounting('eager'));
    expect((await ready('eager')).spec.nodeName).toBe('node-2');

    await send('DELETE', `${CORE}/pods/eager`);
    await send('DELETE', `${CORE}/persistentvolumeclaims/eager`);
    await send('DELETE', `/api/v1/persistentvolumes/${name}`);
    await gone(`/api/v1/persistentvolumes/${name}`);
    expect(cloud.findDisk(`/disks/${name}`)).toMatchObject({ zone: '2', managedBy: undefined });
  });

  test('a claim without a class gets a zone-redundant disk', async () => {
    await createStatefulSet('plain', 1);
    await ready('plain-0');
    const name = (await getClaim('data-plain-0')).spec.volumeName;
    expect(cloud.findDisk(`/disks/${name}`)).toMatchObject({ sku: 'StandardSSD_ZRS', zone: undefined });
  });

  test("a class's speed goes to Azure, and a parameter that the driver lacks is refused", async () => {
    const parameters = { skuName: 'PremiumV2_LRS', DiskIOPSReadWrite: '4000', diskmbpsreadwrite: '200' };
    await createClass('fast', { parameters });
    await createClass('misspelt', { parameters: { ...parameters, iops: '1' } });
    await Promise.all([createClaim('fast', claimSpec('fast')), createClaim('misspelt', claimSpec('misspelt'))]);
    const name = (await bound('fast')).spec.volumeName;
    expect(cloud.findDisk(`/disks/${name}`)?.settings).toMatchObject({ iops: 4000, throughput: 200 });
    await event('misspelt', 'ProvisioningFailed', 'invalid parameter iops');
    await send('DELETE', `${CORE}/persistentvolumeclaims/misspelt`);
  });

  test("Azure's refusal is the claim's event", async () => {
    await createClass('wrong', { parameters: { skuName: 'Gold' } });
    await createClaim('wrong', claimSpec('wrong'));
    await event('wrong', 'ProvisioningFailed', 'There is no SKU Gold.');
    await send('DELETE', `${CORE}/persistentvolumeclaims/wrong`);
  });
});

describe('starting containers', () => {
  test('a pod waits for its ConfigMap, its Secret and the key, and then outlives them', async () => {
    const env = [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } }];
    await createPod('needy', { volumes: [{ name: 'files', configMap: { name: 'files' } }] }, { env });
    await event('needy', 'FailedMount', 'MountVolume.SetUp failed for volume "files" : configmap "files" not found');
    await waiting('needy', { reason: 'ContainerCreating' });

    await send('POST', `${CORE}/configmaps`, { metadata: { name: 'files' } });
    await waiting('needy', { reason: 'CreateContainerConfigError', message: 'secret "login" not found' });
    await send('POST', `${CORE}/secrets`, { metadata: { name: 'login' } });
    await waiting('needy', { message: "couldn't find key password in Secret default/login" });
    await send('PATCH', `${CORE}/secrets/login`, { stringData: { password: 'x' } });
    const { status } = await ready('needy');

    await send('DELETE', `${CORE}/secrets/login`);
    await send('DELETE', `${CORE}/configmaps/files`);
    await cluster.settle();
    expect((await getPod('needy')).status).toEqual(status);
  });

  test.for([
    ['upper-case', 'Postgres:17', 'InvalidImageName'],
    ['two-tags', 'postgres:17:1', 'InvalidImageName'],
    ['no-host', 'registry.invalid/postgres:17', 'ImagePullBackOff'],
    ['no-tag', 'postgres:does-not-exist', 'ImagePullBackOff'],
  ] as const)('%s: %s gives %s until the image is mended', async ([name, image, reason]) => {
    await createPod(name, {}, { image });
    await waiting(name, { reason, message: expect.stringContaining(image) });

    const { containers } = (await getPod(name)).spec;
    const mended = containers.map((container) => ({ ...container, image: 'registry.example:5000/a/b_c:1.0' }));
    await send('PATCH', `${CORE}/pods/${name}`, { spec: { containers: mended } });
    await ready(name);
  });

  test('an init container that cannot start holds the rest', async () => {
    await createPod('initializing', { initContainers: [{ name: 'init', image: 'typo' }] });
    await event('initializing', 'BackOff', 'Back-off pulling image "typo"');
    await waiting('initializing', { reason: 'PodInitializing' });
  });
});

describe('jobs', () => {
  const JOBS = '/apis/batch/v1/namespaces/default/jobs';

  function createJob(name: string, spec: object = {}) {
    const pod = { restartPolicy: 'Never', containers: [{ name: 'job', image: name }], ...spec };
    return send('POST', JOBS, { metadata: { name }, spec: { backoffLimit: 0, template: { spec: pod } } });
  }

  async function podOf(job: string) {
    return (await send<{ items: Pod[] }>('GET', `${CORE}/pods?labelSelector=job-name=${job}`)).items[0];
  }

  async function ends(name: string, type: string) {
    await eventually(async () => {
      const { status } = await send<Pod>('GET', `${JOBS}/${name}`);
      expect(status.conditions).toContainEqual(expect.objectContaining({ type, status: 'True' }));
    });
    return (await podOf(name))?.status.containerStatuses?.[0]?.state.terminated;
  }

  test('a held Job keeps its disk, then does what its rule says and writes no journal', async () => {
    const disk = await staticClaim('scrub', '1');
    mkdirSync(join(disk.folder, 'pii'));
    writeFileSync(join(disk.folder, 'pii/names'), 'secret');
    cloud.jobRules.add({ image: '^scrub$', hold: true });
    await createJob('scrub', mounting('scrub'));
    await eventually(async () => expect((await podOf('scrub'))?.status.phase).toBe('Running'));
    expect([disk.managedBy, readdirSync(disk.folder)]).toEqual(['/virtualMachines/node-1', ['pii']]);

    cloud.jobRules.add({ image: '^scrub$', exitCode: 0, remove: ['/pii'], write: { 'log/done': 'yes' } });
    cloud.changed();
    expect(await ends('scrub', 'Complete')).toMatchObject({ exitCode: 0, reason: 'Completed' });
    expect([readdirSync(disk.folder), readFileSync(join(disk.folder, 'log/done'), 'utf8')]).toEqual([['log'], 'yes']);
    await eventually(() => expect(disk.managedBy).toBeUndefined());
  });

  test('a Job fails by its rule, without one, and on a link in its path', async () => {
    const disk = await staticClaim('linked', '1');
    mkdirSync(join(dir, 'outside'));
    symlinkSync(join(dir, 'outside'), join(disk.folder, 'link'));
    cloud.jobRules.add({ image: '^failing$', exitCode: 3 });
    cloud.jobRules.add({ image: '^linked$', exitCode: 0, write: { 'link/file': 'x' } });
    await Promise.all([createJob('failing'), createJob('unruled'), createJob('linked', mounting('linked'))]);
    expect(await ends('failing', 'Failed')).toMatchObject({ exitCode: 3, reason: 'Error' });
    expect((await ends('unruled', 'Failed'))?.message).toContain('no rule matches the image "unruled"');
    expect((await ends('linked', 'Failed'))?.message).toContain('through a link');
    expect(readdirSync(join(dir, 'outside'))).toEqual([]);
  });

  test('deleting a held Job ends its pod', async () => {
    cloud.jobRules.add({ image: '^endless$', hold: true });
    await createJob('endless');
    await eventually(async () => expect((await podOf('endless'))?.status.phase).toBe('Running'));
    await send('DELETE', `${JOBS}/endless?propagationPolicy=Foreground`);
    await gone(`${JOBS}/endless`);
    expect(await podOf('endless')).toBeUndefined();
  });
});

describe('nodes', () => {
  test("a pool's node comes, follows the pool's labels and taints, and goes with its pods", async () => {
    const added = machine('extra', '1', { pool: 'data', mode: 'User', labels: { a: '1' }, taints: ['a=1:NoSchedule'] });
    cloud.machines.push(added);
    cloud.changed();
    await cluster.settle();
    expect(await getNode('extra')).toMatchObject({
      metadata: { labels: { a: '1', agentpool: 'data', 'kubernetes.azure.com/mode': 'user', [ZONE]: 'westeurope-1' } },
      spec: { taints: [{ key: 'a', value: '1', effect: 'NoSchedule' }] },
      status: { allocatable: { cpu: '3860m', pods: '110' } },
    });
    expect(await send('GET', `${STORAGE}/csinodes/extra`)).toMatchObject({
      spec: { drivers: [{ allocatable: { count: 32 } }] },
    });

    const byHand = { key: 'by-hand', effect: 'NoSchedule' };
    await send('PATCH', '/api/v1/nodes/extra', { metadata: { labels: { mine: 'x' } }, spec: { taints: [byHand] } });
    Object.assign(added, { labels: { b: '2' }, taints: ['b:PreferNoSchedule'] });
    await cluster.settle();
    const { metadata, spec } = await getNode('extra');
    expect([metadata.labels?.a, metadata.labels?.b, metadata.labels?.mine]).toEqual([undefined, '2', 'x']);
    expect(spec.taints).toEqual([byHand, { key: 'b', effect: 'PreferNoSchedule' }]);

    const disk = await staticClaim('drained', '1');
    await createPod('drained', { ...mounting('drained'), nodeName: 'extra' });
    await ready('drained');
    cloud.machines.pop();
    cloud.changed();
    await cluster.settle();
    expect((await call('GET', '/api/v1/nodes/extra')).status).toBe(404);
    expect((await call('GET', `${CORE}/pods/drained`)).status).toBe(404);
    expect(disk.managedBy).toBeUndefined();
  });

  test('a zone goes down and comes back', async () => {
    await Promise.all([staticClaim('outage', '2'), staticClaim('bystander', '1')]);
    await createPod('outage', mounting('outage'));
    await createPod('bystander', mounting('bystander'));
    await createPod('stuck', { nodeName: 'node-2' });
    const [{ metadata }] = await Promise.all([ready('outage'), ready('bystander'), ready('stuck')]);

    cloud.setZone('2', false);
    await cluster.settle();
    const node = await getNode('node-2');
    expect(readiness(node)).toBe('Unknown');
    expect(node.spec.taints?.map(({ key, effect }) => `${key}:${effect}`)).toEqual([
      'node.kubernetes.io/unreachable:NoSchedule',
      'node.kubernetes.io/unreachable:NoExecute',
    ]);
    expect([readiness(await getPod('outage')), readiness(await getPod('bystander'))]).toEqual(['False', 'True']);
    const lines = journal('outage');
    await send('DELETE', `${CORE}/pods/stuck`);
    await journalGrows('bystander');
    expect(journal('outage')).toEqual(lines);
    expect((await getPod('stuck')).metadata.deletionTimestamp).toBeDefined();

    cloud.setZone('2', true);
    await cluster.settle();
    const [back, pod] = [await getNode('node-2'), await getPod('outage')];
    expect([readiness(back), back.spec.taints]).toEqual(['True', undefined]);
    expect([readiness(pod), pod.metadata.uid]).toEqual(['True', metadata.uid]);
    await journalGrows('outage');
    await gone(`${CORE}/pods/stuck`);
  });

  test.for([
    ['partition', true],
    ['freeze', false],
  ] as const)('a zone that fails by %s looks Ready until Kubernetes notices', async ([how, writes], context) => {
    await Promise.all([staticClaim(how, '2'), staticClaim(`${how}-clock`, '1')]);
    await Promise.all([how, `${how}-clock`].map((name) => createPod(name, mounting(name))));
    await Promise.all([ready(how), ready(`${how}-clock`)]);
    context.onTestFinished(() => cloud.setZone('2', true));
    const shown = async () => [readiness(await getNode('node-2')), readiness(await getPod(how))];

    cloud.setZone('2', false, { how, noticed: false });
    await cluster.settle();
    expect(await shown()).toEqual(['True', 'True']);
    cloud.setZone('2', false, { how, noticed: true });
    await cluster.settle();
    expect(await shown()).toEqual(['Unknown', 'False']);
    const { length } = journal(how);
    await journalGrows(`${how}-clock`);
    expect(journal(how).length > length).toBe(writes);
  });

  test('a pod that is forced out of a zone that is down starts elsewhere, on another disk', async () => {
    const dead = await staticClaim('data-lost-0', '3');
    await createStatefulSet('lost', 1);
    await ready('lost-0');
    await volumeStats('node-3', 'data-lost-0');
    cloud.setZone('3', false);
    onTestFinished(() => cloud.setZone('3', true));
    await cluster.settle();
    expect((await call('GET', '/api/v1/nodes/node-3/proxy/stats/summary')).status).toBe(503);

    await send('DELETE', `${CORE}/persistentvolumeclaims/data-lost-0`);
    await send('DELETE', `${CORE}/pods/lost-0?gracePeriodSeconds=0`);
    expect((await ready('lost-0')).spec.nodeName).not.toBe('node-3');
    await journalGrows((await getClaim('data-lost-0')).spec.volumeName!);
    expect(dead.managedBy).toBe('/virtualMachines/node-3');
    cloud.setZone('3', true);
    await eventually(() => expect(dead.managedBy).toBeUndefined());
  });
});

describe('access', () => {
  const statusFor = async (token: string, path: string) => (await call('GET', path, undefined, token)).status;

  test('Azure says who a token is and what they may do', async () => {
    cloud.users.set('reader-token', { username: 'reader', groups: ['readers'] });
    expect(await statusFor('unknown-token', `${CORE}/pods`)).toBe(401);
    expect(await statusFor('reader-token', `${CORE}/pods`)).toBe(403);

    cloud.authorize = ({ username, groups, verb, resource }) =>
      groups.includes('readers') &&
      [username, verb, resource?.resource, resource?.namespace].join() === 'reader,list,pods,default';
    await eventually(async () => expect(await statusFor('reader-token', `${CORE}/pods`)).toBe(200));
    expect(await statusFor('reader-token', `${CORE}/secrets`)).toBe(403);

    cloud.authorize = () => false;
    await eventually(async () => expect(await statusFor('reader-token', `${CORE}/pods`)).toBe(403));
  });

  test('a Kubernetes role counts without a role in Azure', async () => {
    cloud.users.set('viewer-token', { username: 'viewer', groups: ['viewers'] });
    await send('POST', '/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings', {
      metadata: { name: 'viewers' },
      roleRef: { kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'Group', name: 'viewers' }],
    });
    await eventually(async () => expect(await statusFor('viewer-token', `${CORE}/pods`)).toBe(200));
    expect(await statusFor('viewer-token', `${CORE}/secrets`)).toBe(403);
  });
});

test('a watch that is cut catches up on what it missed', async () => {
  const lifetime = new AbortController();
  const api = new ApiClient(cluster.server, { certPem: cluster.caPem, adminToken }, lifetime.signal);
  onTestFinished(() => {
    lifetime.abort();
    api.close();
  });
  const configMaps = new Collection(api, { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
  await send('POST', `${CORE}/configmaps`, { metadata: { name: 'before' } });
  await configMaps.start();
  await send('POST', `${CORE}/configmaps`, { metadata: { name: 'watched' } });
  const known = () => ['before', 'watched', 'after'].filter((name) => configMaps.get(`default/${name}`));
  await eventually(() => expect(known()).toEqual(['before', 'watched']));

  api.close();
  await send('DELETE', `${CORE}/configmaps/before`);
  await send('POST', `${CORE}/configmaps`, { metadata: { name: 'after' } });
  await eventually(() => expect(known()).toEqual(['watched', 'after']));
});
