import type { V1PersistentVolumeClaim as Claim, V1PersistentVolume } from '@kubernetes/client-node';
import { GIB, parseQuantity } from '../model/quantity.ts';

export function toGiB(quantity: string | undefined): number {
  return (parseQuantity(quantity ?? '0') ?? 0) / GIB;
}

export function requestedGiB(claim: Claim): number {
  return toGiB(claim.spec?.resources?.requests?.storage);
}

/** What the claim has, which after a copy may be more than it asks for. */
export function capacityGiB(claim: Claim | undefined): number {
  return toGiB(claim?.status?.capacity?.storage);
}

export function isBound(claim: Claim | undefined): boolean {
  return claim?.status?.phase === 'Bound';
}

/** The disk has grown. The file system follows when a pod next mounts it. */
export function awaitsMount(claim: Claim): boolean {
  return (
    claim.status?.conditions?.some(({ type, status }) => type === 'FileSystemResizePending' && status === 'True') ??
    false
  );
}

/** Also of a PV from before the CSI driver. */
export function diskIdOf({ spec }: V1PersistentVolume): string | undefined {
  return spec?.csi?.volumeHandle ?? spec?.azureDisk?.diskURI;
}
