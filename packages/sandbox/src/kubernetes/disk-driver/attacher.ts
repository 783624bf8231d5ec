import { messageOf, timestamp } from '../../values.ts';
import type { Attachment, Volume } from '../api/objects.ts';
import type { Simulation } from '../simulation.ts';
import { diskIdOf, DRIVER, lowerCaseKeys, rpcError } from './driver.ts';

export const ATTACHER_FINALIZER = 'external-attacher/disk-csi-azure-com';

const UNCACHED_FROM_GIB = 4096;
/** An attach mostly waits for Azure, and holds up no other. */
const ATTACHES_AT_ONCE = 500;

interface AttachedDisk {
  diskId: string;
  vmId: string;
}

/** Carries out the VolumeAttachments of the attach-detach controller, which turns an attachError into the pod's event. */
export function startAttacher(simulation: Simulation): void {
  const { state, cloud, machines, mounts } = simulation;
  const attached = new Map<string, AttachedDisk>();

  async function reconcile(name: string): Promise<void> {
    const attachment = state.attachments.get(name);
    if (attachment && attachment.spec.attacher !== DRIVER) return;
    if (attachment && !attachment.metadata.deletionTimestamp) {
      if (!attachment.status.attached) await recordingError(attachment, 'attachError', () => attach(attachment));
      return;
    }
    await recordingError(attachment, 'detachError', () => detach(name));
    if (attachment) await state.attachments.removeFinalizer(attachment, ATTACHER_FINALIZER);
  }

  async function attach(attachment: Attachment): Promise<void> {
    const { nodeName, source } = attachment.spec;
    const volume = state.volumes.get(source.persistentVolumeName ?? '');
    const diskId = diskIdOf(volume);
    if (!volume || !diskId) throw new Error(`persistentvolume "${source.persistentVolumeName}" not found`);
    if (volume.metadata.deletionTimestamp) {
      throw new Error(`PersistentVolume "${volume.metadata.name}" is marked for deletion`);
    }
    await Promise.all([
      state.attachments.addFinalizer(attachment, ATTACHER_FINALIZER),
      state.volumes.addFinalizer(volume, ATTACHER_FINALIZER),
    ]);
    if (!attached.has(attachment.metadata.name)) {
      try {
        const vmId = machines.get(nodeName)?.vmId;
        if (!vmId) throw new Error('instance not found');
        await cloud.attachDisk(diskId, vmId, cachingMode(volume, diskId));
        attached.set(attachment.metadata.name, { diskId, vmId });
      } catch (cause) {
        throw new Error(rpcError(cause, `Attach volume ${diskId} to instance ${nodeName} failed`), { cause });
      }
    }
    await state.attachments.patch(attachment, { status: { attached: true, attachError: null } });
  }

  async function detach(name: string): Promise<void> {
    const disk = attached.get(name);
    // A pod's successor can mount the disk just as the controller lets go of it. The disk then stays where it is: the
    // controller asks for it again, or the unmount brings us back here.
    if (!disk || mounts.all().some(({ attachment }) => attachment === name)) return;
    try {
      await cloud.detachDisk(disk.diskId, disk.vmId);
    } catch (cause) {
      const bothExist = cloud.findDisk(disk.diskId) && machines.values().some(({ vmId }) => vmId === disk.vmId);
      if (bothExist) throw new Error(rpcError(cause, `Could not detach volume ${disk.diskId}`), { cause });
    }
    attached.delete(name);
  }

  function cachingMode(volume: Volume, diskId: string): string {
    const attributes = lowerCaseKeys(volume.spec.csi?.volumeAttributes);
    const large = (cloud.findDisk(diskId)?.sizeGiB ?? 0) >= UNCACHED_FROM_GIB;
    if (large || attributes.skuname === 'PremiumV2_LRS') return 'None';
    return attributes.cachingmode ?? volume.spec.azureDisk?.cachingMode ?? 'ReadOnly';
  }

  async function recordingError(
    attachment: Attachment | undefined,
    field: 'attachError' | 'detachError',
    action: () => Promise<void>,
  ): Promise<void> {
    try {
      await action();
    } catch (error) {
      const message = messageOf(error).slice(0, 1000);
      if (attachment && attachment.status[field]?.message !== message) {
        await state.attachments.patch(attachment, { status: { [field]: { message, time: timestamp() } } });
      }
      throw error;
    }
  }

  const queue = simulation.queue('attach', reconcile, ATTACHES_AT_ONCE);
  state.attachments.onChange((name) => queue.add(name));
  mounts.onChange(({ attachment }) => queue.add(attachment));
}
