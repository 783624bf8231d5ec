// A volume whose disks the driver makes. Berth writes its claims, and binds a disk that has outlived its claim again.
import type { V1PersistentVolumeClaim as Claim } from '@kubernetes/client-node';
import { SAFE } from '../../converge/azure-resource.ts';
import type { Context } from '../../converge/context.ts';
import type { ServiceObject } from '../../converge/delivery.ts';
import { field } from '../../converge/fields.ts';
import {
  convergeObject,
  isOursToWrite,
  objectKey,
  stamped,
  type ObjectStep,
} from '../../converge/kubernetes-object.ts';
import { keysOf } from '../../graph/keys.ts';
import type { Task } from '../../graph/task.ts';
import { withSpec, type Manifest } from '../../kubernetes/kinds.ts';
import { isManaged } from '../../kubernetes/labels.ts';
import { isBound, requestedGiB } from '../../kubernetes/storage.ts';
import type { PlacedDisk } from '../../layout/layout.ts';
import { isDeletionApproved } from '../../live/disks.ts';
import { TAGS } from '../../live/tags.ts';
import { BerthError } from '../../model/berth-error.ts';
import { STATIC_CLASS } from '../../model/names.ts';
import { formatGiB } from '../../model/quantity.ts';
import type { Service } from '../../model/specs.ts';
import { claimManifest, racingController, sizeFields, withSize, writeClaim } from '../claim.ts';
import { withdrawnApproval } from '../disk-body.ts';
import { markDisk } from '../disk-removal.ts';
import { noLongerRetained } from '../disk.ts';
import { deleteAtOnce, planClaimAhead } from '../gitops-claims.ts';
import { volumeObject } from '../persistent-volume.ts';
import { planRebinding } from '../rebinding.ts';
import { retainVolume } from '../retention.ts';
import { classOf } from '../storage-class.ts';
import type { Provisioner } from './provisioner.ts';
import { planRecoveredDisk } from '../recovered-disk.ts';

/** On a slow route, the StatefulSet makes its own claim again before Berth's arrives, every time. */
const MOST_REPLACEMENTS = 3;

/** Whether the claim is for a certain disk: one that exists, or a recovered one that Berth makes first. */
function hasDisk({ live, copy }: PlacedDisk): boolean {
  return live !== undefined || copy !== undefined;
}

/** A claim that has no disk cannot be edited, and holds nothing. One of the StatefulSet's own making cannot provision. */
function mustBeMadeAnew(disk: PlacedDisk, live: Claim): boolean {
  if (live.spec?.volumeName) return false;
  const isTooSmall = requestedGiB(live) < disk.volume.sizeGiB;
  return live.spec?.storageClassName !== classOf(disk.volume) || hasDisk(disk) || isTooSmall;
}

function withStaticClass(manifest: Manifest<'PersistentVolumeClaim'>): Manifest<'PersistentVolumeClaim'> {
  return withSpec(manifest, { storageClassName: STATIC_CLASS });
}

/** A StatefulSet's own claim can bind to a free PV before Berth replaces it. It then serves, and its class cannot change. */
function dynamicClaim({ live }: Context, service: Service, disk: PlacedDisk): Manifest<'PersistentVolumeClaim'> {
  const manifest = claimManifest(service, disk);
  const { volumeName, storageClassName } = live.objects.find(manifest)?.spec ?? {};
  return volumeName !== undefined && storageClassName === STATIC_CLASS ? withStaticClass(manifest) : manifest;
}

async function write(
  { context, api, manifest }: ObjectStep<'PersistentVolumeClaim'>,
  service: Service,
  disk: PlacedDisk,
  attempt: number,
): Promise<void> {
  let live = await api.get(manifest);
  if (live && !isOursToWrite(manifest, live))
    throw new BerthError('changed-since-plan', 'Someone else has made this claim.', 'Plan again.');
  const keepsTheirs =
    live?.spec?.storageClassName === STATIC_CLASS &&
    (live.spec.volumeName !== undefined || (hasDisk(disk) && attempt > MOST_REPLACEMENTS));
  if (live && !keepsTheirs && mustBeMadeAnew(disk, live)) {
    await deleteAtOnce(api, manifest, live);
    live = undefined;
  }
  const volumeName = live?.spec?.volumeName ?? (hasDisk(disk) && disk.volumeName);
  if (volumeName) {
    // The next plan compares the stamp with that of the class which the claim has.
    const wanted = keepsTheirs ? stamped(withStaticClass(claimManifest(service, disk))) : manifest;
    await writeClaim({ context, api, manifest: withSpec(wanted, { volumeName }), live }, { ...disk, volumeName });
  } else await api.apply(withSize(manifest, live?.spec?.resources?.requests?.storage ?? formatGiB(disk.sizeGiB)));
}

function planDynamicClaim(context: Context, service: Service, disk: PlacedDisk): Task[] {
  const { sku, reclaim } = disk.volume.profile;
  return convergeObject(context, {
    manifest: dynamicClaim(context, service, disk),
    summary: {
      size: formatGiB(disk.sizeGiB),
      ...(hasDisk(disk) ? { disk: disk.name } : { provisioning: 'dynamic', sku, reclaim }),
    },
    after: [
      ...(disk.volumeName ? [objectKey({ kind: 'PersistentVolume', name: disk.volumeName })] : []),
      objectKey({ kind: 'StorageClass', name: classOf(disk.volume) }),
    ],
    extra: {
      goal: disk.volume.sizeGiB,
      compare: (live) => [
        ...(hasDisk(disk) ? field('phase', live.status?.phase, 'Bound') : []),
        ...sizeFields(disk, live),
      ],
    },
    ignore: ['spec.resources', 'spec.volumeName'],
    isUnfinished: (live) => !isBound(live),
    write: (step) => racingController(step.context, (attempt) => write(step, service, disk, attempt)),
  });
}

function planTags(context: Context, { live, volume, slot }: PlacedDisk): Task[] {
  if (!live) return [];
  const { reclaim } = volume.profile;
  const tags = { ...(live.reclaim !== reclaim && { [TAGS.reclaim]: reclaim }), ...withdrawnApproval(live) };
  return markDisk(
    context,
    live,
    tags,
    live.reclaim !== reclaim && reclaim === 'Delete' ? noLongerRetained(slot) : SAFE,
  );
}

function planOwnWrite(context: Context, disk: PlacedDisk): Task[] {
  const recovering = planRecoveredDisk(context, disk);
  return recovering.length > 0 ? recovering : planTags(context, disk);
}

/** A disk whose deletion had consent is declared again. A late controller may still prune its claim, and must not take it. */
function planTagsAndRetention(context: Context, service: Service, disk: PlacedDisk): Task[] {
  const [volume] = disk.liveVolumes;
  const isBack = disk.live !== undefined && isDeletionApproved(disk.live);
  const retention =
    volume && (disk.volume.profile.reclaim === 'Retain' || isBack) ? retainVolume(context, service.key, volume) : [];
  // The consent on the disk is all that shows this, so it is withdrawn last.
  const after = isBack ? keysOf(retention) : [];
  return [...planOwnWrite(context, disk).map((task) => ({ ...task, after: [...task.after, ...after] })), ...retention];
}

/** For a disk that its claim is not bound to: the size of its PV. A claim that asks for more would not bind. */
export function bindableSize({ live }: Context, { namespace }: Service, disk: PlacedDisk): string | undefined {
  if (!disk.live || isBound(live.objects.find({ kind: 'PersistentVolumeClaim', namespace, name: disk.claim })))
    return undefined;
  return disk.liveVolumes[0]?.spec?.capacity?.storage ?? formatGiB(disk.live.sizeGiB);
}

/** It names its PV once there is a disk. Otherwise a claim that is made anew would get a new, empty one. */
function renderedClaim(context: Context, service: Service, disk: PlacedDisk): Manifest<'PersistentVolumeClaim'> {
  const claim = withSize(
    dynamicClaim(context, service, disk),
    bindableSize(context, service, disk) ?? formatGiB(disk.sizeGiB),
  );
  return hasDisk(disk) ? withSpec(claim, { volumeName: disk.volumeName }) : claim;
}

/** The PV is the driver's, unless the disk has outlived that one. Berth's own is written once. */
function volumeObjects(context: Context, service: Service, disk: PlacedDisk): ServiceObject[] {
  if (!hasDisk(disk) || !disk.liveVolumes.every(isManaged)) return [];
  const object = volumeObject(context, service, disk);
  return [disk.liveVolumes.length === 0 ? object : { ...object, plan: () => [] }];
}

export const dynamicProvisioner: Provisioner = {
  replacesDisks: false,
  planDisk: (context, service, disk) => [
    ...planTagsAndRetention(context, service, disk),
    ...planRebinding(context, service, disk),
    ...planClaimAhead(context, service, disk, renderedClaim(context, service, disk)),
  ],
  objects: (context, service, disk) => [
    ...volumeObjects(context, service, disk),
    {
      manifest: dynamicClaim(context, service, disk),
      render: () => renderedClaim(context, service, disk),
      plan: () => planDynamicClaim(context, service, disk),
    },
  ],
};
