// What each service has in the cluster and in Azure, from a plan that has read the pods too.
import type { Snapshot } from '@azure/arm-compute';
import { copiesByService } from '../backup/copies/copies.ts';
import { formatMoment } from '../backup/sets/choose.ts';
import { misfitOf, setsOf } from '../backup/sets/sets.ts';
import { zoneOfNode } from '../kubernetes/nodes.ts';
import { claimsOf, isReady, whyNotReady } from '../kubernetes/pods.ts';
import type { VolumeReadings } from '../kubernetes/volume-stats.ts';
import { withSelectedDisks, type PlacedService } from '../layout/layout.ts';
import { volumesOfSlot } from '../layout/slot-volumes.ts';
import { slotKey, slotOf, type OwnedDisk } from '../live/disks.ts';
import { snapshotsOf } from '../live/snapshots.ts';
import { tagOf, TAGS } from '../live/tags.ts';
import { claimName } from '../model/names.ts';
import { archivePrice, diskPrice, snapshotPrice, toCents } from '../model/prices.ts';
import type { Service } from '../model/specs.ts';
import { connectionOf } from '../model/state/connection.ts';
import type { ServiceReading } from '../model/state/service-state.ts';
import type { Plan } from '../plan/plan.ts';
import { liveContainer } from '../postgres/archive/live.ts';
import { archiveOf } from '../status/archive.ts';
import { backupsOf, type BackupPlace, type ServiceBackups } from '../status/backups.ts';
import { memberStatus } from '../status/members.ts';
import { replicaStatus } from '../status/replicas.ts';

export type Facts = Omit<ServiceReading, 'run' | 'warnings'>;

const LONGEST_REASON = 300;

/** Further digits say nothing an hour later, and would not compress. */
function roughly(bytes: number): number {
  return Number(bytes.toPrecision(3));
}

function sum(prices: (number | null)[]): number {
  return toCents(prices.reduce<number>((total, price) => total + (price ?? 0), 0));
}

function describeDisk({ slot, zone, sizeGiB, sku, resource }: OwnedDisk): Omit<Facts['disks'][0], 'claim' | 'usage'> {
  const performance = { iops: resource.diskIopsReadWrite, throughput: resource.diskMBpsReadWrite };
  const monthlyCost = diskPrice(sku, sizeGiB, performance) ?? null;
  return { volume: slot.volume, replica: slot.replica, zone, sizeGiB, sku, monthlyCost };
}

function disksInUse(placed: PlacedService, usage: VolumeReadings): Facts['disks'] {
  return withSelectedDisks(placed).disks.flatMap(({ live, claim }, index) => {
    if (!live) return [];
    const stats = usage.claims.get(`${placed.service.namespace}/${claim}`);
    return {
      ...describeDisk(live),
      ...(placed.selected && { replica: index }),
      claim,
      usage: stats ? { usedBytes: roughly(stats.usedBytes), availableBytes: roughly(stats.availableBytes) } : null,
    };
  });
}

/** A disk that no spec declares is not yet only kept while its removal waits, as it may for consent or for GitOps. */
function isStillInUse({ live: { objects } }: Plan, disk: OwnedDisk, shrinking: Set<string | null>): boolean {
  if (disk.state !== 'live') return false;
  const { namespace, service, volume, replica } = disk.slot;
  const pod = objects.find({ kind: 'Pod', namespace, name: `${service}-${replica}` });
  const claim = claimName({ kind: 'StatefulService', name: service, numbered: true }, volume, replica);
  // The pod of a replica that an apply has removed may still be stopping.
  const wanted = objects.find({ kind: 'StatefulSet', namespace, name: service })?.spec?.replicas ?? 0;
  if (pod && replica < wanted) return claimsOf(pod).includes(claim);
  return shrinking.has(disk.service) && volumesOfSlot(objects, disk.slot).length > 0;
}

function declaredReplicas(plan: Plan, service: Service, usage: VolumeReadings): Facts['replicas'] {
  const members = service.postgres ? memberStatus(plan, service) : [];
  return replicaStatus(plan.live, service, plan.specs.services, usage).pods.map((pod) => {
    const { name, replica, ready, zone, node, reason, outdated = false } = pod;
    const found = members.find((member) => member.name === name);
    const member = found && {
      role: found.role,
      synchronous: found.synchronous,
      state: found.state,
      lagBytes: found.lagBytes === null ? null : roughly(found.lagBytes),
    };
    const why = reason?.slice(0, LONGEST_REASON) ?? null;
    return { replica, pod: name, ready, zone, node, reason: why, outdated, ...(member && { member }) };
  });
}

/** The pods that a service still has after its spec was removed. */
function remainingReplicas({ live: { objects } }: Plan, key: string): Facts['replicas'] {
  return objects.ofService('Pod', key).flatMap((pod) => {
    const [name = '', node = null] = [pod.metadata?.name, pod.spec?.nodeName];
    if (!pod.metadata?.ownerReferences?.some(({ kind }) => kind === 'StatefulSet')) return [];
    return {
      replica: Number(/\d+$/.exec(name)?.[0] ?? 0),
      pod: name,
      ready: isReady(pod),
      zone: zoneOfNode(objects.find({ kind: 'Node', name: node ?? '' })),
      node,
      reason: whyNotReady(pod)?.slice(0, LONGEST_REASON) ?? null,
      outdated: false,
    };
  });
}

function setsFor({ cluster, live }: Plan, key: string, service: Service | undefined): Facts['sets'] {
  return setsOf(cluster, live.snapshots, key).map((set) => ({
    name: set.name,
    takenAt: formatMoment(set.takenAt),
    scheduled: set.scheduled,
    complete: set.state === 'complete' && !(service && misfitOf(set, service)),
  }));
}

/** A member that joined later has a shorter record, or none. */
function restoresOf({ service, disks }: PlacedService): Pick<Facts, 'restored'> {
  const records = disks.flatMap(({ live }) => tagOf(live?.resource, TAGS.restored) ?? []);
  const [restored] = records.toSorted((a, b) => b.length - a.length);
  return service.postgres && restored ? { restored } : {};
}

function describePlace({ location, state, newest, copying }: BackupPlace): NonNullable<Facts['backups']>['local'] {
  const set = newest && { name: newest.name, takenAt: formatMoment(Date.parse(newest.takenAt)) };
  return { location, state, newest: set, copying };
}

function describeBackups({ everySeconds, local, remote }: ServiceBackups): Facts['backups'] {
  return { everySeconds, local: describePlace(local), remote: remote && describePlace(remote) };
}

/** Each disk once, as if it were full, which is how a plan prices them. */
function priceOfSnapshots(snapshots: Snapshot[]): number {
  const byDisk = Map.groupBy(snapshots, (snapshot) => {
    const slot = slotOf(snapshot);
    return slot && slotKey(slot);
  });
  return sum([...byDisk.values()].map((own) => snapshotPrice(Math.max(...own.map((one) => one.diskSizeGB ?? 0)))));
}

/** By `namespace/name`: each declared service, and each removed one that still has pods or disks. */
export function factsOf(
  plan: Plan,
  usage: VolumeReadings,
  { withRemoved }: { withRemoved: boolean },
): Map<string, Facts> {
  const { cluster, live, layout } = plan;
  const [backups, copies] = [backupsOf(plan, layout.services), copiesByService(plan)];
  const leftovers = Map.groupBy(
    layout.leftovers.filter(({ state }) => state !== 'candidate'),
    ({ service }) => service,
  );
  const shrinking = new Set(plan.tasks.flatMap(({ change }) => (change?.action === 'delete' ? [change.service] : [])));

  function describe(key: string, placed: PlacedService | undefined): Facts {
    const service = placed?.service;
    const disks = placed ? disksInUse(placed, usage) : [];
    const keptDisks = (leftovers.get(key) ?? []).map((disk) => ({
      ...describeDisk(disk),
      name: disk.name,
      replaced: disk.state === 'replaced',
      inUse: isStillInUse(plan, disk, shrinking),
    }));
    const copied = (copies?.get(key) ?? []).flatMap(({ members }) => members.map(({ resource }) => resource));
    const local = snapshotsOf(cluster, live.snapshots, key).map(({ resource }) => resource);
    const cost = {
      disks: sum(disks.map(({ monthlyCost }) => monthlyCost)),
      keptDisks: sum(keptDisks.map(({ monthlyCost }) => monthlyCost)),
      snapshots: sum([priceOfSnapshots(local), priceOfSnapshots(copied)]),
      archive: liveContainer(plan, key) ? archivePrice((disks[0] ?? keptDisks[0])?.sizeGiB ?? 0) : 0,
    };
    const [archive, ownBackups] = [service && archiveOf(plan, service), backups.get(key)];
    return {
      replicas: service ? declaredReplicas(plan, service, usage) : remainingReplicas(plan, key),
      disks,
      keptDisks,
      sets: setsFor(plan, key, service),
      olderSets: 0,
      backups: ownBackups ? describeBackups(ownBackups) : null,
      archive: archive
        ? { state: archive.state, window: archive.window, gaps: archive.gaps, lastBaseBackup: archive.lastBaseBackup }
        : null,
      ...(placed && restoresOf(placed)),
      cost: { ...cost, total: sum(Object.values(cost)) },
      connection: service && live.objects.ofService('Service', key).length > 0 ? connectionOf(service) : null,
    };
  }

  const facts = new Map(layout.services.map((placed) => [placed.service.key, describe(placed.service.key, placed)]));
  for (const key of withRemoved ? new Set([...leftovers.keys(), ...live.objects.services()]) : []) {
    const remains = facts.has(key) ? undefined : describe(key, undefined);
    if (remains && remains.replicas.length + remains.keptDisks.length > 0) facts.set(key, remains);
  }
  return facts;
}
