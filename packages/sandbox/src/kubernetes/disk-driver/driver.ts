import { createHash } from 'node:crypto';
import { messageOf } from '../../values.ts';
import type { Volume } from '../api/objects.ts';
import type { CloudNode } from '../cloud.ts';

export const DRIVER = 'disk.csi.azure.com';
export const DRIVER_ZONE_LABEL = 'topology.disk.csi.azure.com/zone';

/** ARM's zone "1" is "westeurope-1" to Kubernetes, and no zone is "". */
export function zoneLabel({ region, zone }: Pick<CloudNode, 'region' | 'zone'>): string {
  return zone ? `${region}-${zone}` : '';
}

/** Undefined for a volume that is not an Azure disk. Kubernetes hands the in-tree kind to the driver too. */
export function diskIdOf(volume: Volume | undefined): string | undefined {
  return volume?.spec.csi?.driver === DRIVER ? volume.spec.csi.volumeHandle : volume?.spec.azureDisk?.diskURI;
}

/** The name that the attach-detach controller gives a VolumeAttachment. */
export function attachmentName(diskId: string, nodeName: string): string {
  return `csi-${createHash('sha256').update(`${diskId}${DRIVER}${nodeName}`).digest('hex')}`;
}

/** The name under which the attach-detach controller lists a disk in a Node's `volumesAttached`. */
export function uniqueVolumeName(diskId: string): string {
  return `kubernetes.io/csi/${DRIVER}^${diskId}`;
}

/** The driver ignores the letter case of parameter names. */
export function lowerCaseKeys(parameters: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(parameters).map(([key, value]) => [key.toLowerCase(), value]));
}

/** A failure of the driver as its sidecars print it, with Azure's code if there is one. */
export function rpcError(error: unknown, context?: string): string {
  const message = messageOf(error);
  const code = error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
  const parts = [context, message.includes(code) ? '' : code, message];
  return `rpc error: code = Internal desc = ${parts.filter(Boolean).join(': ')}`;
}
