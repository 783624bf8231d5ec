// The live state of one service, for a reader that cannot observe it: its spec as applied, and what a reading adds.
import type { Disk } from '@azure/arm-compute';
import type { Context } from '../converge/context.ts';
import { stamped } from '../converge/kubernetes-object.ts';
import { toObject, type Kind, type Manifest, type Objects } from '../kubernetes/kinds.ts';
import { archiveLineOf } from '../layout/archive-restore.ts';
import { snapshotNamed } from '../layout/copy.ts';
import { layOut, type PlacedService } from '../layout/layout.ts';
import { wasRestored, withRestore } from '../layout/restore-record.ts';
import { restoreLineOf } from '../layout/set-restore.ts';
import { slotOf } from '../live/disks.ts';
import { nothingLive, type Live } from '../live/live.ts';
import { TAGS } from '../live/tags.ts';
import { formatGiB } from '../model/quantity.ts';
import type { Cluster, JsonObject, Service } from '../model/specs.ts';
import type { ServiceReading } from '../model/state/service-state.ts';
import { statusRef } from '../postgres/archive/live.ts';
import { claimManifest } from '../storage/claim.ts';
import { newVolumeManifest, volumeManifest } from '../storage/persistent-volume.ts';
import { serviceObjects } from '../workload/objects.ts';
import { generatedSecrets } from '../workload/secret.ts';
import { disksInUse, keptDisks, snapshotsOfSets, type KnownSet } from './known-disks.ts';
import { archiveStatusOf, containerOf, patroniOf } from './known-postgres.ts';

export interface Known {
  reading: ServiceReading | undefined;
  now: Date;
  /** The reading's, or those that are taken to exist. */
  sets: KnownSet[];
  assumedPrimary: number;
}

/** `more` is what its writer and the cluster add to a manifest. */
function store<K extends Kind>(live: Live, manifest: Manifest<K>, more: JsonObject = {}): void {
  const { name, namespace, labels, annotations } = stamped(manifest);
  const object = { ...toObject(manifest), metadata: { name, namespace, labels, annotations, uid: name }, ...more };
  live.objects.add(manifest.kind, [JSON.parse(JSON.stringify(object)) as Objects[K]]);
}

/** The `restore` lines that the spec has already are taken to be carried out. */
function withRestores(context: Context, service: Service, disk: Disk): Disk {
  const slot = slotOf(disk);
  const single = service.volumes.find(({ name }) => name === slot?.volume)?.restore?.get(slot?.replica ?? 0);
  const line = restoreLineOf(context, service);
  const name = archiveLineOf(service) ?? line?.name ?? single;
  if (name === undefined || wasRestored(disk, name, undefined)) return disk;
  const record = withRestore(disk, name, line ? line.identity : snapshotNamed(context, name));
  return { ...disk, tags: { ...disk.tags, [TAGS.restored]: record } };
}

function storeStorage({ cluster, live }: Context, { service, disks }: PlacedService): void {
  for (const disk of disks) {
    if (!disk.live) continue;
    const size = { storage: formatGiB(disk.live.sizeGiB) };
    const asItIs = { ...disk, sizeGiB: disk.live.sizeGiB };
    store(live, volumeManifest(service, disk), {
      spec: newVolumeManifest(cluster, service, asItIs).body.spec,
      status: { phase: 'Bound' },
    });
    const claim = claimManifest(service, disk);
    store(live, claim, {
      spec: { ...(claim.body.spec as JsonObject), volumeName: disk.volumeName, resources: { requests: size } },
      status: { phase: 'Bound', capacity: size },
    });
  }
}

function storeWorkload(context: Context, placed: PlacedService, { reading, now }: Known): void {
  const { service } = placed;
  const { secrets, supporting, workload } = serviceObjects(context, placed);
  const keys = Object.fromEntries([...generatedSecrets(service)].map(([name, all]) => [name, all.join(' ')]));
  for (const { manifest } of secrets) store(context.live, manifest, { data: keys });
  for (const { manifest } of [...supporting, ...workload]) {
    const isReport = service.postgres && manifest.name === statusRef(service.key).name;
    store(context.live, manifest, isReport ? { data: { status: archiveStatusOf(reading, now) } } : {});
  }
}

/** It holds nothing of the cluster itself, so only what a plan says of services counts. */
export function knownLive(cluster: Cluster, service: Service, known: Known): Live {
  const { reading, now, sets, assumedPrimary } = known;
  const live: Live = { ...nothingLive(), offline: false, observedAt: now };
  const context = { cluster, live, repository: undefined };
  const layOutNow = (): PlacedService[] => layOut(context, [service]).services;

  const declared = layOutNow().flatMap(({ disks }) => disks);
  const inUse = disksInUse(cluster, service, declared, reading);
  live.disks = inUse;
  live.snapshots = layOutNow().flatMap(({ disks }) => snapshotsOfSets(cluster, service, disks, sets));
  live.sources = new Map(live.snapshots.map((resource) => [resource.id?.toLowerCase() ?? '', { resource }]));
  // The cluster's backups are set up already, so a copy that is due is no cost of the edit.
  if (cluster.backup) live.backupGroup = { location: cluster.backup.location };
  if (cluster.backup && service.volumes.some(({ snapshots }) => snapshots)) live.copies = { snapshots: live.snapshots };
  live.disks = [...inUse.map((disk) => withRestores(context, service, disk)), ...keptDisks(cluster, service, reading)];
  // A service that has none of its disks was never applied.
  if (inUse.length === 0 && declared.length > 0) return live;

  for (const placed of layOutNow()) {
    storeStorage(context, placed);
    storeWorkload(context, placed, known);
  }
  if (service.postgres) {
    live.patroni = patroniOf(service, reading, assumedPrimary);
    live.archives = new Map([[service.key, containerOf(service.key, service.postgres)]]);
  }
  return live;
}
