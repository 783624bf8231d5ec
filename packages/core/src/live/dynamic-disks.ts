// The disks that the driver made for Berth's claims. Those of other charts, in the same classes, are not among them.
import type { Disk } from '@azure/arm-compute';
import type { V1PersistentVolume } from '@kubernetes/client-node';
import { equalsIgnoreCase } from '../azure/ids.ts';
import { qualifiedName, type Ref } from '../kubernetes/kinds.ts';
import { LABELS, serviceOf } from '../kubernetes/labels.ts';
import { claimName, type Slot } from '../model/names.ts';
import { sourceIds } from '../model/source-ids.ts';
import type { Cluster, Service, Volume } from '../model/specs.ts';
import { isAdoptedDisk } from './adopted-disks.ts';
import { describeOwned, slotKey, slotOf, type OwnedDisk } from './disks.ts';
import type { Live } from './live.ts';
import type { LiveObjects } from './objects.ts';
import { isOwned, tagOf, TAGS, type Tagged, type Tags } from './tags.ts';

type ClaimName = Omit<Ref, 'kind'>;

/** The claim that the disk driver made a disk for. */
export function madeFor(disk: Tagged): ClaimName | undefined {
  const name = tagOf(disk, 'kubernetes.io-created-for-pvc-name');
  return name === undefined ? undefined : { name, namespace: tagOf(disk, 'kubernetes.io-created-for-pvc-namespace') };
}

/** The tags by which a disk counts as the driver's, for this claim. */
export function driverMarks(volume: string, { name, namespace = '' }: ClaimName): Tags {
  return {
    'kubernetes.io-created-for-pv-name': volume,
    'kubernetes.io-created-for-pvc-name': name,
    'kubernetes.io-created-for-pvc-namespace': namespace,
  };
}

function boundVolume(objects: LiveObjects, claim: ClaimName): V1PersistentVolume | undefined {
  const name = objects.find({ kind: 'PersistentVolumeClaim', ...claim })?.spec?.volumeName;
  return name ? objects.find({ kind: 'PersistentVolume', name }) : undefined;
}

/** The driver names a PV and its disk alike. The claim's PV counts also when its disk is gone. */
export function dynamicVolumes(
  objects: LiveObjects,
  claim: ClaimName,
  disk: OwnedDisk | undefined,
): V1PersistentVolume[] {
  const volume = disk ? objects.find({ kind: 'PersistentVolume', name: disk.name }) : boundVolume(objects, claim);
  return volume ? [volume] : [];
}

function declaredSlots(services: Service[], counts: (volume: Volume) => boolean): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  for (const service of services) {
    const { namespace } = service;
    for (const { name: volume } of service.volumes.filter(counts)) {
      for (let replica = 0; replica < service.replicas; replica += 1) {
        const claim = qualifiedName({ namespace, name: claimName(service, volume, replica) });
        slots.set(claim, { namespace, service: service.name, volume, replica });
      }
    }
  }
  return slots;
}

/** A service that is being renamed has no spec any more, and the claims that tie its disks to it may be gone too. */
function sourceSlots(services: Service[]): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  for (const { volumes, replicas } of services) {
    for (const { name, source } of volumes) {
      if (!source || !('service' in source)) continue;
      const [namespace = '', service = ''] = source.service.split('/');
      const add = (claim: string, volume: string, replica: number): unknown =>
        slots.set(qualifiedName({ namespace, name: claim }), { namespace, service, volume, replica });
      const volume = source.volume ?? name;
      add(service, service, 0);
      for (let replica = 0; replica < replicas; replica += 1) {
        add(claimName({ kind: 'Volume', name: service, numbered: true }, service, replica), service, replica);
        add(claimName({ kind: 'StatefulService', name: service, numbered: true }, volume, replica), volume, replica);
      }
    }
  }
  return slots;
}

/** A volume that says `static` now must not start without its data unnoticed. One that copies this disk has them. */
function slotTurnedStatic(services: Service[], claim: ClaimName, { id }: Disk): Slot | undefined {
  const neighbours = services.filter(({ namespace }) => namespace === claim.namespace);
  const lacksData = ({ source }: Volume): boolean => !sourceIds(source).some((from) => equalsIgnoreCase(from, id));
  return declaredSlots(neighbours, lacksData).get(qualifiedName(claim));
}

function slotOfClaim(objects: LiveObjects, name: ClaimName): Slot | undefined {
  const claim = objects.find({ kind: 'PersistentVolumeClaim', ...name });
  const [namespace, service] = (claim && serviceOf(claim))?.split('/') ?? [];
  const { [LABELS.volume]: volume, [LABELS.replica]: replica } = claim?.metadata?.labels ?? {};
  return namespace && service && volume && replica
    ? { namespace, service, volume, replica: Number(replica) }
    : undefined;
}

/** Of several disks for one claim, the live one is the one that it is bound to, or else the newest. */
export function dynamicDisks(cluster: Cluster, { disks, objects }: Live, services: Service[]): OwnedDisk[] {
  const [declared, sources] = [declaredSlots(services, ({ dynamic }) => Boolean(dynamic)), sourceSlots(services)];
  const found = disks.flatMap((resource: Disk) => {
    const claim = madeFor(resource);
    const name = tagOf(resource, 'kubernetes.io-created-for-pv-name') ?? '';
    // A copy has the same tags under another name.
    if (!claim || isAdoptedDisk(resource) || !isOwned(cluster, resource) || !equalsIgnoreCase(resource.name, name))
      return [];
    // A claim of that name may be a chart's. And only a retained disk is safe to take for Berth's by its name alone.
    const isOrphan =
      !objects.find({ kind: 'PersistentVolumeClaim', ...claim }) && tagOf(resource, TAGS.reclaim) !== 'Delete';
    const slot =
      slotOf(resource) ??
      slotOfClaim(objects, claim) ??
      declared.get(qualifiedName(claim)) ??
      (isOrphan ? (sources.get(qualifiedName(claim)) ?? slotTurnedStatic(services, claim, resource)) : undefined);
    if (!slot) return [];
    const isBound = objects.find({ kind: 'PersistentVolumeClaim', ...claim })?.spec?.volumeName === name;
    const rank = isBound ? Number.MAX_SAFE_INTEGER : (resource.timeCreated?.getTime() ?? 0);
    return [{ disk: describeOwned(cluster, resource, slot, name), rank }];
  });
  return [...Map.groupBy(found, ({ disk }) => slotKey(disk.slot)).values()].flatMap((rivals) =>
    rivals
      .toSorted((a, b) => b.rank - a.rank)
      .map(({ disk }, index): OwnedDisk => ({ ...disk, dynamic: true, state: index === 0 ? 'live' : 'replaced' })),
  );
}
