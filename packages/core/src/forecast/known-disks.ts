// The disks and snapshots that a published reading tells of, as Azure would list them.
import type { Disk, Snapshot } from '@azure/arm-compute';
import { resourceIds } from '../azure/ids.ts';
import { setTags } from '../backup/sets/sets.ts';
import { goalTags } from '../converge/marks.ts';
import type { PlacedDisk } from '../layout/layout.ts';
import { generationOf } from '../live/disks.ts';
import { driverMarks } from '../live/dynamic-disks.ts';
import { TAGS, type Tags } from '../live/tags.ts';
import { claimName, diskName, setMemberName, setName, snapshotName, type Slot } from '../model/names.ts';
import type { Cluster, Service } from '../model/specs.ts';
import type { ServiceReading } from '../model/state/service-state.ts';
import { emptyDisk, slotTags } from '../storage/disk-body.ts';

export type KnownSet = ServiceReading['sets'][number];

/** A disk that was never attached counts as one without data. */
const USED = { provisioningState: 'Succeeded', lastOwnershipUpdateTime: new Date(0) };

function slotIn({ namespace, name }: Service, { volume, replica }: Pick<Slot, 'volume' | 'replica'>): Slot {
  return { namespace, service: name, volume, replica };
}

function named(cluster: Cluster, name: string): Pick<Disk, 'id' | 'name' | 'uniqueId' | 'location'> {
  return { name, id: resourceIds(cluster).disk(name), uniqueId: name, location: cluster.location };
}

function sized({ zone, sizeGiB }: { zone: number | null; sizeGiB: number }): Pick<Disk, 'zones' | 'diskSizeGB'> {
  return { zones: zone === null ? undefined : [String(zone)], diskSizeGB: sizeGiB };
}

function keptOf(reading: ServiceReading | undefined, slot: Slot): ServiceReading['keptDisks'] {
  return reading?.keptDisks.filter(({ volume, replica }) => volume === slot.volume && replica === slot.replica) ?? [];
}

/** `declared` is what a first apply would make. With a reading, only the disks that it lists exist. */
export function disksInUse(
  cluster: Cluster,
  service: Service,
  declared: PlacedDisk[],
  reading: ServiceReading | undefined,
): Disk[] {
  return declared.flatMap((disk) => {
    const { slot, volume, claim } = disk;
    const real = reading
      ? reading.disks.find((one) => one.volume === slot.volume && one.replica === slot.replica)
      : disk;
    if (!real) return [];
    // It is younger than any disk that it has replaced. An adopted one has no generation, and takes the first here.
    const generation = 1 + Math.max(0, ...keptOf(reading, slot).map(({ name }) => generationOf(name) || 1));
    const name = volume.dynamic ? `pvc-${claim}` : diskName(cluster.name, slot, generation);
    const body = emptyDisk(cluster, { ...disk, generation });
    const marks = volume.dynamic && driverMarks(name, { name: claim, namespace: service.namespace });
    const tags = { ...body.tags, ...marks, ...(reading?.restored && { [TAGS.restored]: reading.restored }) };
    return { ...body, ...USED, ...named(cluster, name), ...sized(real), tags };
  });
}

export function keptDisks(cluster: Cluster, service: Service, reading: ServiceReading | undefined): Disk[] {
  return (reading?.keptDisks ?? []).map((disk) => {
    const slot = slotIn(service, disk);
    const volume = service.volumes.find(({ name }) => name === disk.volume);
    const name = volume?.dynamic ? disk.name : diskName(cluster.name, slot, generationOf(disk.name) || 1);
    const claim = { name: claimName(service, disk.volume, disk.replica), namespace: service.namespace };
    const tags: Tags = {
      ...slotTags(slot),
      [TAGS.reclaim]: 'Retain',
      ...(volume && { [TAGS.fsType]: volume.profile.fsType }),
      ...(volume?.dynamic && driverMarks(name, claim)),
      ...(disk.replaced && { [TAGS.state]: 'replaced' }),
      ...(service.postgres && { [TAGS.postgres]: String(service.postgres.version) }),
    };
    return {
      ...USED,
      ...named(cluster, name),
      ...sized(disk),
      sku: { name: disk.sku },
      diskIopsReadWrite: volume?.profile.iops,
      diskMBpsReadWrite: volume?.profile.throughput,
      creationData: { createOption: 'Empty' },
      tags: goalTags(cluster, tags),
    };
  });
}

const TIME_IN_NAME = /(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)$/;

/** The snapshots of a set that fits the service. Their names follow from the set's. */
export function setMembers(
  cluster: Cluster,
  service: Service,
  set: string,
): { slot: Slot; name: string; id: string }[] {
  const time = new Date(TIME_IN_NAME.exec(set)?.[0].replace(TIME_IN_NAME, '$1-$2-$3T$4:$5:$6Z') ?? NaN);
  const isTimed = !Number.isNaN(time.getTime()) && setName(service.name, time) === set;
  const slots = Array.from({ length: service.replicas }, (_, replica) =>
    service.volumes.map(({ name }) => slotIn(service, { volume: name, replica })),
  ).flat();
  return slots.map((slot) => {
    const name = isTimed ? snapshotName(cluster.name, slot, time) : slots.length > 1 ? setMemberName(set, slot) : set;
    return { slot, name, id: resourceIds(cluster).snapshot(name) };
  });
}

export function snapshotsOfSets(cluster: Cluster, service: Service, disks: PlacedDisk[], sets: KnownSet[]): Snapshot[] {
  return sets.flatMap((set) => {
    const members = setMembers(cluster, service, set.name);
    // A reading does not say what such a set lacks.
    const size = members.length + (set.complete ? 0 : 1);
    return members.map(({ slot, name, id }) => {
      const disk = disks.find((one) => one.slot.volume === slot.volume && one.slot.replica === slot.replica);
      const tags = { ...slotTags(slot), ...setTags({ name: set.name, size }), [TAGS.snapshot]: 'manual' };
      return {
        ...named(cluster, name),
        id,
        tags: goalTags(cluster, tags),
        timeCreated: new Date(set.takenAt),
        provisioningState: 'Succeeded',
        diskSizeGB: disk?.live?.sizeGiB,
        creationData: { createOption: 'Copy', sourceResourceId: disk?.id },
      };
    });
  });
}
