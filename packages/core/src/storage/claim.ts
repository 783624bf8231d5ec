import type { V1PersistentVolumeClaim as Claim } from '@kubernetes/client-node';
import pRetry from 'p-retry';
import type { Context } from '../converge/context.ts';
import type { ServiceObject } from '../converge/delivery.ts';
import { field } from '../converge/fields.ts';
import { convergeObject, objectKey, stamped, type ObjectStep } from '../converge/kubernetes-object.ts';
import type { FieldChange } from '../graph/change.ts';
import { taskKey } from '../graph/keys.ts';
import type { Task, TaskContext } from '../graph/task.ts';
import { waitFor } from '../graph/wait.ts';
import { isAdopted } from '../kubernetes/adopted.ts';
import { isStatus, type KubernetesApi } from '../kubernetes/api.ts';
import { withSpec, type Manifest, type Ref } from '../kubernetes/kinds.ts';
import { ANNOTATIONS } from '../kubernetes/labels.ts';
import { isBound, requestedGiB, toGiB } from '../kubernetes/storage.ts';
import type { PlacedDisk } from '../layout/layout.ts';
import { formatGiB } from '../model/quantity.ts';
import type { Service } from '../model/specs.ts';
import { DISK } from './disk-steps.ts';
import { keepsAdoptedDisk, volumeLabels } from './persistent-volume.ts';
import { classOf } from './storage-class.ts';

const FIRST_NUDGE_MS = 200;
/** The binder takes one claim at a time. Until it can have reached them all, nudges only hold it up. */
const BINDING_MS = 40;

export function claimManifest(service: Service, disk: PlacedDisk): Manifest<'PersistentVolumeClaim'> {
  const { volume, volumeName } = disk;
  // A dynamic claim's manifest is the same before and after it has a disk.
  const spec = {
    accessModes: ['ReadWriteOnce'],
    storageClassName: classOf(volume),
    volumeName: volume.dynamic ? undefined : volumeName,
  };
  return {
    kind: 'PersistentVolumeClaim',
    name: disk.claim,
    namespace: service.namespace,
    labels: volumeLabels(service, disk),
    body: { spec },
  };
}

/** The class and the access modes of an adopted claim cannot change, and do not matter to a PV that names it. */
function asFound(
  manifest: Manifest<'PersistentVolumeClaim'>,
  live: Claim | undefined,
): Manifest<'PersistentVolumeClaim'> {
  const { storageClassName, accessModes } = live?.spec ?? {};
  return isAdopted(live) ? withSpec(manifest, { storageClassName, accessModes }) : manifest;
}

export function sizeFields({ volume }: PlacedDisk, live: Claim): FieldChange[] {
  const requested = live.spec?.resources?.requests?.storage;
  return toGiB(requested) < volume.sizeGiB ? field('size', requested, formatGiB(volume.sizeGiB)) : [];
}

export function withSize(
  manifest: Manifest<'PersistentVolumeClaim'>,
  storage: string | undefined,
): Manifest<'PersistentVolumeClaim'> {
  return withSpec(manifest, { resources: { requests: { storage } } });
}

/** The binder comes back to a claim that it missed only after 15 s, unless the claim changes. */
function nudge(api: KubernetesApi, claim: Ref<'PersistentVolumeClaim'>): Promise<Claim> {
  return api.patch(claim, { metadata: { annotations: { [ANNOTATIONS.nudge]: String(Date.now()) } } });
}

function countUnbound(groups: IteratorObject<Claim[]>): number {
  return groups.reduce((count, claims) => count + claims.filter((claim) => !isBound(claim)).length, 0);
}

/** For a PV that this apply has made: its size is known, and it remembers no earlier claim. */
async function createClaim(
  { context, api, manifest }: ObjectStep<'PersistentVolumeClaim'>,
  service: Service,
  disk: PlacedDisk,
): Promise<Claim | undefined> {
  const created = await api.applyNew(withSize(manifest, formatGiB(disk.sizeGiB)));
  if (!created) return undefined;
  const started = Date.now();
  let nudgeAfterMs = FIRST_NUDGE_MS;
  await waitFor(context, async () => {
    const claims = await context.kubernetes.managed('PersistentVolumeClaim');
    const claim = claims.get(service.key)?.find(({ metadata }) => metadata?.name === manifest.name);
    if (isBound(claim)) return undefined;
    const waited = Date.now() - started;
    if (waited >= nudgeAfterMs && waited >= BINDING_MS * countUnbound(claims.values())) {
      await nudge(api, manifest);
      nudgeAfterMs = 3 * waited;
    }
    return `the claim is ${claim?.status?.phase ?? 'missing'}`;
  });
  return created;
}

/** Binds the claim to the disk's PV, and then grows it. */
export async function writeClaim(
  { context, api, manifest, live }: ObjectStep<'PersistentVolumeClaim'>,
  disk: PlacedDisk,
): Promise<void> {
  const volume: Ref<'PersistentVolume'> = { kind: 'PersistentVolume', name: disk.volumeName };
  const apply = (storage: string | undefined): Promise<Claim> => api.apply(withSize(asFound(manifest, live), storage));

  // A claim cannot change its size before it is bound, nor bind to a PV that is smaller.
  let claim = await apply(
    live ? live.spec?.resources?.requests?.storage : (await api.get(volume))?.spec?.capacity?.storage,
  );
  await waitFor(context, async () => {
    if (isBound(claim)) return undefined;
    claim = await nudge(api, manifest);
    if (isBound(claim)) return undefined;
    const { uid } = claim.metadata ?? {};
    // A PV remembers the UID of a claim that was deleted, and binds to no other.
    if ((await api.get(volume))?.spec?.claimRef?.uid !== uid)
      await api.patch(volume, { spec: { claimRef: { uid, resourceVersion: null } } });
    return `the claim is ${claim.status?.phase}`;
  });
  if (requestedGiB(claim) < disk.volume.sizeGiB) await apply(formatGiB(disk.volume.sizeGiB));
}

/**
 * At any moment, Kubernetes may finish deleting a claim, or the StatefulSet's controller may make a missing one anew.
 * So `write` reads first, and may be repeated.
 */
export function racingController({ signal }: TaskContext, write: (attempt: number) => Promise<void>): Promise<void> {
  return pRetry(write, {
    signal,
    retries: 20,
    minTimeout: 50,
    maxTimeout: 750,
    shouldRetry: ({ error }) => isStatus(error, 404, 409, 422),
  });
}

/** For a claim that Berth has just deleted. */
export function bindClaim(context: TaskContext, api: KubernetesApi, service: Service, disk: PlacedDisk): Promise<void> {
  const manifest = stamped(claimManifest(service, disk));
  return racingController(context, async () =>
    writeClaim({ context, api, manifest, live: await api.get(manifest) }, disk),
  );
}

function planClaim(context: Context, service: Service, disk: PlacedDisk): Task[] {
  return convergeObject(context, {
    manifest: claimManifest(service, disk),
    summary: { size: formatGiB(disk.sizeGiB) },
    // The disk grows first, under Berth's identity and with its errors; the driver then only has the file system to do.
    after: [
      taskKey(DISK, disk.name),
      objectKey({ kind: 'PersistentVolume', name: disk.volumeName }),
      objectKey({ kind: 'StorageClass', name: classOf(disk.volume) }),
    ],
    extra: {
      goal: disk.volume.sizeGiB,
      compare: (live) => [...field('phase', live.status?.phase, 'Bound'), ...sizeFields(disk, live)],
    },
    ignore: ['spec.resources', ...(keepsAdoptedDisk(disk) ? ['spec.storageClassName', 'spec.accessModes'] : [])],
    isUnfinished: (live) => !isBound(live),
    create: disk.liveVolumes.length === 0 ? (step) => createClaim(step, service, disk) : undefined,
    write: (step) => writeClaim(step, disk),
  });
}

export function claimObject(context: Context, service: Service, disk: PlacedDisk): ServiceObject {
  const manifest = claimManifest(service, disk);
  return {
    manifest,
    render: () => withSize(asFound(manifest, context.live.objects.find(manifest)), formatGiB(disk.sizeGiB)),
    plan: () => planClaim(context, service, disk),
  };
}
