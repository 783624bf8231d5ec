import { timestamp } from '../../values.ts';
import type { Claim, Condition, Volume } from '../api/objects.ts';
import { bytesOf, wholeGiB } from '../api/quantity.ts';
import type { CloudDisk } from '../cloud.ts';
import type { Simulation } from '../simulation.ts';
import { diskIdOf, DRIVER, rpcError } from './driver.ts';

const AWAITS_POD = 'Waiting for user to (re-)start a pod to finish file system resize of volume on node.';

/** Grows a claim in the two steps of the real protocol: the disk, then (while a pod mounts it) the file system. */
export function startResizer(simulation: Simulation): void {
  const { state, cloud, mounts } = simulation;

  async function reconcile(key: string): Promise<void> {
    const claim = state.claims.get(key);
    if (claim?.status.phase !== 'Bound' || !claim.status.capacity) return;
    const requested = bytesOf(claim.spec.resources.requests.storage);
    if (requested <= bytesOf(claim.status.capacity.storage)) return;
    const volume = state.volumes.get(claim.spec.volumeName ?? '', () => queue.add(key));
    const diskId = diskIdOf(volume);
    if (!volume || !diskId) return;

    const diskGrown =
      claim.status.allocatedResourceStatuses?.storage === 'NodeResizePending' &&
      bytesOf(volume.spec.capacity.storage) >= requested;
    if (!diskGrown) return growDisk(claim, volume, diskId);
    if (mounts.all().some((mount) => mount.claim === key)) await growFileSystem(claim, volume, diskId);
  }

  async function growDisk(claim: Claim, volume: Volume, diskId: string): Promise<void> {
    const { storage } = claim.spec.resources.requests;
    const { name } = volume.metadata;
    const { allocatedResources, allocatedResourceStatuses } = claim.status;
    if (
      allocatedResourceStatuses?.storage !== 'ControllerResizeInProgress' ||
      allocatedResources?.storage !== storage
    ) {
      await setStatus(claim, [condition('Resizing')], {
        allocatedResources: { storage },
        allocatedResourceStatuses: { storage: 'ControllerResizeInProgress' },
      });
      await state.claims.report(claim, 'Normal', 'Resizing', `External resizer is resizing volume ${name}`);
    }

    let disk: CloudDisk;
    try {
      disk = await cloud.growDisk(diskId, wholeGiB(storage));
    } catch (error) {
      await showFailure(claim, name, rpcError(error, `failed to resize disk(${diskId})`));
      throw error;
    }
    await state.volumes.patch(volume, { spec: { capacity: { storage: `${disk.sizeGiB}Gi` } } });
    await setStatus(claim, [condition('FileSystemResizePending', AWAITS_POD)], {
      allocatedResourceStatuses: { storage: 'NodeResizePending' },
    });
    const required = 'Require file system resize of volume on node';
    await state.claims.report(claim, 'Normal', 'FileSystemResizeRequired', required);
  }

  async function showFailure(claim: Claim, volumeName: string, cause: string): Promise<void> {
    const message = `failed to expand pvc with ${cause}`;
    if (claim.status.conditions?.some((shown) => shown.message === message)) return;
    await setStatus(claim, [condition('Resizing'), condition('ControllerResizeError', message)], {});
    const event = `resize volume "${volumeName}" by resizer "${DRIVER}" failed: ${cause}`;
    await state.claims.report(claim, 'Warning', 'VolumeResizeFailed', event);
  }

  async function growFileSystem(claim: Claim, volume: Volume, diskId: string): Promise<void> {
    mounts.growFileSystem(diskId, cloud.findDisk(diskId)?.sizeGiB ?? 0);
    await setStatus(claim, [], { capacity: volume.spec.capacity, allocatedResourceStatuses: null });
    const message = `MountVolume.NodeExpandVolume succeeded for volume "${volume.metadata.name}"`;
    await state.claims.report(claim, 'Normal', 'FileSystemResizeSuccessful', message);
  }

  async function setStatus(claim: Claim, conditions: Condition[], rest: object): Promise<void> {
    await state.claims.patch(claim, { status: { ...rest, conditions: [...conditions, { $patch: 'replace' }] } });
  }

  const queue = simulation.queue('resize', reconcile);
  state.claims.onChange((key) => queue.add(key));
  mounts.onChange(({ claim }) => queue.add(claim));
}

function condition(type: string, message?: string): Condition {
  return { type, status: 'True', message, lastTransitionTime: timestamp() };
}
