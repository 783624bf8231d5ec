import { Journals } from './journal.ts';

const JOURNAL_INTERVAL_MS = 500;

export interface Mount {
  /** Its name in the pod. */
  volume: string;
  /** `namespace/name` */
  claim: string;
  attachment: string;
  diskId: string;
  folder: string;
  readOnly: boolean;
  /** The disk's size when it was mounted or its file system last grew. */
  fileSystemGiB: number;
}

interface MountingPod {
  name: string;
  mounts: Mount[];
  writing: boolean;
}

/** Which pod has which disks mounted. A running pod writes their journals. */
export class Mounts {
  readonly #pods = new Map<string, MountingPod>();
  readonly #journals = new Journals();
  readonly #listeners: ((mount: Mount) => void)[] = [];
  readonly #signal: AbortSignal;
  readonly #onError: (podName: string, error: unknown) => void;

  constructor(signal: AbortSignal, onError: (podName: string, error: unknown) => void) {
    this.#signal = signal;
    this.#onError = onError;
    const timer = setInterval(() => {
      for (const pod of this.#pods.values()) this.#write(pod);
    }, JOURNAL_INTERVAL_MS).unref();
    signal.addEventListener('abort', () => {
      clearInterval(timer);
      this.#journals.closeAll();
    });
  }

  of(podUid: string): Mount[] | undefined {
    return this.#pods.get(podUid)?.mounts;
  }

  all(): IteratorObject<Mount> {
    return this.#pods.values().flatMap(({ mounts }) => mounts);
  }

  onChange(listener: (mount: Mount) => void): void {
    this.#listeners.push(listener);
  }

  /** A pod that begins to run writes its first line before this returns. */
  mount(podUid: string, pod: MountingPod): void {
    const before = this.#pods.get(podUid);
    this.#pods.set(podUid, pod);
    if (!before?.writing) this.#write(pod);
    if (!before) this.#announce(pod);
  }

  unmount(podUid: string): void {
    const pod = this.#pods.get(podUid);
    this.#pods.delete(podUid);
    if (!pod) return;
    for (const { folder } of pod.mounts) this.#journals.close(folder);
    this.#announce(pod);
  }

  growFileSystem(diskId: string, sizeGiB: number): void {
    for (const mount of this.all()) {
      if (mount.diskId === diskId) mount.fileSystemGiB = Math.max(mount.fileSystemGiB, sizeGiB);
    }
  }

  #announce({ mounts }: MountingPod): void {
    for (const mount of mounts) for (const listener of this.#listeners) listener(mount);
  }

  #write({ name, mounts, writing }: MountingPod): void {
    if (!writing || this.#signal.aborted) return;
    for (const { folder, readOnly } of mounts) {
      try {
        if (!readOnly) this.#journals.append(folder, name);
      } catch (error) {
        this.#onError(name, error);
      }
    }
  }
}
