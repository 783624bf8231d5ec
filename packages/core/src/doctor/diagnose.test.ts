// The causes that are slow or impossible to bring about in the sandbox.
import { expect, test } from 'vitest';
import { running, serviceYaml, specsOf, SUBSCRIPTION, volumeYaml } from '../plan/live.fixture.ts';
import { diagnose } from './diagnose.ts';
import { zoneFailures } from './zone-failures.ts';

const NOW = Date.parse('2026-01-01T12:00:00Z');
const REGISTRY = `/subscriptions/${SUBSCRIPTION}/resourceGroups/x/providers/Microsoft.ContainerRegistry/registries/images`;
const READY = [{ type: 'Ready', status: 'True' }];

function nodeIn(zone) {
  return {
    metadata: { name: `node${zone}`, labels: { 'topology.kubernetes.io/zone': `westeurope-${zone}` } },
    spec: { providerID: `azure:///vm${zone}` },
    status: { conditions: READY, allocatable: { cpu: '1900m', memory: '6Gi', pods: '30' } },
  };
}

/** shop/db with one replica, Ready in zone 1. `edit` breaks something. */
function evidenceAfter(edit, volume = {}) {
  const specs = specsOf(
    { registries: [REGISTRY] },
    serviceYaml('shop/db', { zones: [1, 2], placement: volume.profile ? undefined : { 0: 1 } }, volume),
  );
  const live = running(specs);
  const [[set], [claim], [pv]] = ['StatefulSet', 'PersistentVolumeClaim', 'PersistentVolume'].map((kind) =>
    live.objects.all(kind),
  );
  const { metadata, spec } = structuredClone(set.spec.template);
  const pod = {
    metadata: { ...metadata, name: 'db-0', namespace: 'shop' },
    spec: { ...spec, nodeName: 'node1', volumes: [{ persistentVolumeClaim: { claimName: 'data-db-0' } }] },
    status: { conditions: READY },
  };
  const attachment = {
    spec: { nodeName: 'node1', source: { persistentVolumeName: pv.metadata.name } },
    status: { attached: true },
  };
  const usage = { claims: new Map(), unread: [] };
  const evidence = {
    cluster: specs.cluster,
    live,
    attachments: [attachment],
    csiNodes: [],
    usage,
    configKeys: new Map(),
    logs: new Map(),
    now: NOW,
  };
  const parts = { ...evidence, pod, pods: [pod], nodes: [1, 2].map(nodeIn), set, claim, pv, attachment };
  edit(parts);
  live.objects.add('Pod', parts.pods);
  live.objects.add('Node', parts.nodes);
  return [evidence, specs.services[0]];
}

const container =
  (status) =>
  ({ pod }) =>
    (pod.status = { containerStatuses: [{ name: 'db', restartCount: 4, ...status }] });
const crash = (terminated) =>
  container({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated } });
const pulling =
  (image, reason = 'ImagePullBackOff') =>
  (parts) => {
    container({ state: { waiting: { reason, message: 'No.' } } })(parts);
    parts.pod.spec.containers[0].image = image;
    parts.live.cluster.identityProfile = { kubeletidentity: { objectId: 'nodes' } };
  };
const pending = (more) => (parts) => {
  Object.assign(parts.pod, { spec: { ...parts.pod.spec, nodeName: undefined }, status: {} });
  more(parts);
};
const unattached = (more) => (parts) => {
  parts.pod.status = {};
  parts.attachment.status = { attached: false, attachError: { message: 'No.' } };
  more(parts);
};
const growing =
  (type, minutes) =>
  ({ claim }) => {
    claim.spec.resources.requests = { storage: '16Gi' };
    claim.status.conditions = [
      { type, status: 'True', message: 'No.', lastTransitionTime: new Date(NOW - minutes * 60_000).toISOString() },
    ];
  };
const filled =
  (stats) =>
  ({ usage }) =>
    usage.claims.set('shop/data-db-0', { usedBytes: 100, availableBytes: 0, ...stats });

/** The one of 11 o'clock is still being copied. */
const snapshots = ({ live }) => {
  live.snapshots = [9, 10, 11].map((hour) => ({
    name: `at-${hour}`,
    tags: { ...live.disks[0].tags, 'berth-snapshot': 'manual' },
    timeCreated: new Date(Date.UTC(2026, 0, 1, hour)),
    provisioningState: 'Succeeded',
    completionPercent: hour === 11 ? 50 : 100,
  }));
};

test.each([
  ['error container-exits', 'kubectl logs db-0 -n shop -c db --previous', crash({ exitCode: 1 })],
  ...[{ running: {} }, { waiting: {} }, { waiting: { reason: 'ContainerCreating' } }].map((state) => [
    'error container-exits',
    '-c db --previous',
    container({ state, lastState: { terminated: { exitCode: 1 } } }),
  ]),
  [
    'error container-exits',
    'Its log is not shown, as it could not be read.',
    (parts) => [crash({ exitCode: 1 })(parts), parts.logs.set('shop/db-0/db', { withheld: 'it could not be read' })],
  ],
  [
    'error replica-undeclared',
    "Pod shop/db-1 is not Ready: its StatefulSet was scaled beyond the spec's 1",
    ({ set, pod, pods }) => [(set.spec.replicas = 2), pods.push({ metadata: { ...pod.metadata, name: 'db-1' } })],
  ],
  ['error out-of-memory', 'Raise resources.memory', crash({ exitCode: 137, reason: 'OOMKilled' })],
  ['error container-exits,error disk-full', '100% full', (parts) => [crash({ exitCode: 1 })(parts), filled({})(parts)]],
  ['error disk-full', 'no inodes left', filled({ availableBytes: 900, inodesFree: 0 })],
  ['error probe-failing', 'has not passed its probe', container({ state: { running: {} } })],
  [
    'error container-not-started',
    '"No secret."',
    container({ state: { waiting: { reason: 'CreateContainerConfigError', message: 'No secret.' } } }),
  ],
  ['error bad-image', 'is not a valid name', pulling('A:b', 'InvalidImageName')],
  ['error bad-image', 'add the registry other', pulling('other.azurecr.io/db:1')],
  ['error grant-missing', "nodes --role 'AcrPull'", pulling('images.azurecr.io/db:1')],
  [
    'error node-full',
    'needs 4000m of CPU, while no node in zone 1 has more than 1900m',
    pending(({ pod }) => (pod.spec.containers[0].resources = { requests: { cpu: '4' } })),
  ],
  [
    'error no-node-fits',
    'node1 has the taint gpu=yes:NoSchedule',
    pending(({ nodes }) => (nodes[0].spec.taints = [{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }])),
  ],
  [
    'error no-node-fits',
    'node1 lacks the label pool=data',
    pending(({ pod }) => (pod.spec.nodeSelector = { pool: 'data' })),
  ],
  [
    'error zone-down',
    'since 2026-01-01T10:00:00.000Z, set placement: { 0: 2 } and restore: { 0: at-10 } on data',
    pending((parts) => {
      parts.nodes[0].status.conditions = [];
      snapshots(parts);
    }),
  ],
  [
    'error replica-held',
    'apply again to finish',
    pending(({ pv }) => {
      pv.metadata.annotations['berth/held'] = 'a change';
      pv.status = { phase: 'Released' };
    }),
  ],
  ['error pod-not-ready', 'it is not scheduled yet', pending(() => {})],
  [
    'error node-down',
    'kubectl taint node node1',
    ({ pod, nodes }) => {
      pod.status = {};
      nodes.push({ ...nodeIn(1), metadata: { ...nodeIn(1).metadata, name: 'spare' } });
      nodes[0].status.conditions = [];
    },
  ],
  ['error attach-failed', 'says "No."', unattached(() => {})],
  [
    'error disk-attached-elsewhere',
    'as /other-vm has it',
    unattached(({ live }) => (live.disks[0].managedBy = '/other-vm')),
  ],
  [
    'error disk-attached-elsewhere',
    'node2 still has it',
    unattached(({ attachment }) => (attachment.spec.nodeName = 'node2')),
  ],
  ['error pod-missing', 'A quota', ({ pods }) => pods.pop()],
  ['error pod-missing', 'scaled to 0', ({ pods, set }) => [pods.pop(), (set.spec.replicas = 0)]],
  ['warning resize-pending', 'a few minutes', growing('Resizing', 9)],
  ['error resize-stuck', 'after 11 minutes', growing('Resizing', 11)],
  ['error resize-stuck', 'kubectl delete pod db-0 -n shop', growing('FileSystemResizePending', 11)],
  ['error resize-stuck', 'says "No."', growing('NodeResizeError', 0)],
])('%s: %s', (verdict, words, edit) => {
  const problems = diagnose(...evidenceAfter(edit));
  expect(problems.map(({ severity, code }) => `${severity} ${code}`).join()).toBe(verdict);
  expect(problems.at(-1).message).toContain(words);
});

test("a crashing container's log stands beside the message, and not in it", () => {
  const [problem] = diagnose(
    ...evidenceAfter((parts) => [
      crash({ exitCode: 1 })(parts),
      parts.logs.set('shop/db-0/db', { lines: ['No way.'] }),
    ]),
  );
  expect(problem.log).toEqual(['The last lines of the log of db in shop/db-0:', '| No way.']);
  expect(problem.message).not.toContain('No way');
});

test('a healthy replica has no finding, up to 90% full', () => {
  expect(diagnose(...evidenceAfter(filled({ usedBytes: 89, availableBytes: 11 })))).toEqual([]);
});

test.each([
  ['failover', () => {}],
  ['outage', ({ nodes }) => nodes.pop()],
  ['outage', ({ nodes }) => (nodes[1].spec.unschedulable = true)],
])('a zone-redundant disk helps only if another zone has a node for its pod: %s', (effect, edit) => {
  const failures = zoneFailures(...evidenceAfter(edit, { profile: 'zone-redundant' }));
  expect(failures.map((failure) => failure.effect)).toEqual([effect, 'none', 'none']);
});

test("a zone's failure says how far back a restore would go", () => {
  expect(zoneFailures(...evidenceAfter(snapshots))[0]).toMatchObject({
    effect: 'outage',
    restorableTo: '2026-01-01T10:00:00.000Z',
  });
});

test('a full claim that a Volume selects is found, and no other', () => {
  const specs = specsOf({}, volumeYaml('shop/pg', { size: undefined, claims: { selector: { app: 'pg' } } }));
  const live = running(specsOf());
  const usage = { claims: new Map(), unread: [] };
  for (const app of ['pg', 'other']) {
    live.objects.add('PersistentVolumeClaim', [{ metadata: { name: `${app}-1`, namespace: 'shop', labels: { app } } }]);
    usage.claims.set(`shop/${app}-1`, { usedBytes: 100, availableBytes: 0 });
  }
  expect(diagnose({ cluster: specs.cluster, live, usage }, specs.services[0])).toMatchObject([
    { severity: 'error', code: 'disk-full', message: expect.stringMatching(/shop\/pg-1.*\nRaise .* in its chart/) },
  ]);
});
