import { expect, test } from 'vitest';
import { brokenOutdatedPod, replaceIfOverlooked } from './stuck-pods.ts';

/** Each pod is its revision, and then `ready`, `stopping`, `unready` or the reason for which its container waits. */
function chosen(pods: string[], [currentRevision, updateRevision], spec = {}, observedGeneration = 2) {
  const set = {
    metadata: { generation: 2 },
    spec: { replicas: pods.length, updateStrategy: { type: 'RollingUpdate' }, ...spec },
    status: { observedGeneration, currentRevision, updateRevision },
  };
  const live = pods.map((words, index) => {
    const [revision, state] = words.split(' ');
    return {
      metadata: {
        name: `db-${index}`,
        labels: { 'controller-revision-hash': revision },
        deletionTimestamp: state === 'stopping' ? new Date() : undefined,
      },
      status: {
        conditions: [{ type: 'Ready', status: state === 'ready' ? 'True' : 'False' }],
        containerStatuses: [{ state: /^[A-Z]/.test(state) ? { waiting: { reason: state } } : { running: {} } }],
      },
    };
  });
  return brokenOutdatedPod(set, live)?.metadata?.name;
}

test.each([
  ['a reverted image', ['a ready', 'b ImagePullBackOff'], 'aa', 'db-1'],
  ['a reverted probe', ['a ready', 'b unready'], 'aa', 'db-1'],
  ['a first template that never worked', ['a CrashLoopBackOff', 'a CrashLoopBackOff'], 'ab', 'db-0'],
  ['an old pod that may be recovering', ['a unready', 'a ready'], 'ab', undefined],
  ['an old pod that is starting', ['a ContainerCreating', 'a ready'], 'ab', undefined],
  ['a new template that fails too', ['a CrashLoopBackOff', 'b CrashLoopBackOff'], 'ab', undefined],
  ['a pod that is being replaced', ['a CrashLoopBackOff', 'a stopping'], 'ab', undefined],
  ['a rollout in good health', ['a ready', 'b ready'], 'ab', undefined],
])('what is replaced after %s', (_, pods, revisions, expected) => {
  expect(chosen(pods, revisions)).toBe(expected);
});

test.each([
  ['pods are updated by hand', { updateStrategy: { type: 'OnDelete' } }, 2],
  ['a partition holds them', { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 1 } } }, 2],
  ['a pod is missing', { replicas: 2 }, 2],
  ['the controller has not seen the change', {}, 1],
])('none is replaced while %s', (_, spec, observed) => {
  expect(chosen(['b ImagePullBackOff'], 'aa', spec, observed)).toBeUndefined();
});

const UNBOUND = '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.';
const DELETING = '0/3 nodes are available: persistentvolumeclaim "data-db-0" is being deleted.';

test.each([
  ['its claim has long been bound', {}, true],
  [
    'its PV was not seen',
    { message: '3 node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s).' },
    true,
  ],
  ['its PV was not found', { message: 'persistentvolume "db-g2" not found.' }, true],
  ['its new claim was not seen', { message: 'persistentvolumeclaim "data-db-0" not found.' }, true],
  ['its earlier claim was seen', { message: DELETING }, true],
  ['its claim is being deleted', { message: DELETING, deletionTimestamp: new Date() }, false],
  ['its claim has lost its PV', { message: 'persistentvolume "db-g2" not found.', phase: 'Lost' }, false],
  ['its claim is not bound', { phase: 'Pending' }, false],
  ['the wait has only begun', { waitedMs: 1000 }, false],
  ['it is the new pod', { ageMs: 1000 }, false],
  ['no node has room', { message: '0/3 nodes are available: 3 Insufficient cpu.' }, false],
  ['it has a node', { nodeName: 'node-1' }, false],
])('whether a pod that waits for the scheduler is replaced, when %s', async (_, given, expected) => {
  const { phase = 'Bound', waitedMs = 60_000, ageMs = 60_000, message = UNBOUND, nodeName, deletionTimestamp } = given;
  const labels = { 'app.kubernetes.io/managed-by': 'berth', 'berth/namespace': 'a', 'berth/service': 'db' };
  const pod = {
    metadata: { name: 'db-0', namespace: 'a', labels, creationTimestamp: new Date(Date.now() - ageMs) },
    spec: { nodeName, volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data-db-0' } }] },
    status: { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }] },
  };
  const deleted = [];
  const kubernetes = {
    managed: () => new Map([['a/db', [{ metadata: { name: 'data-db-0', deletionTimestamp }, status: { phase } }]]]),
    api: () => ({ delete: ({ name }) => Promise.resolve(deleted.push(name)) }),
  };
  await replaceIfOverlooked({ kubernetes }, pod, waitedMs);
  expect(deleted).toEqual(expected ? ['db-0'] : []);
});
