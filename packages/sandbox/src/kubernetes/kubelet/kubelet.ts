import { timestamp } from '../../values.ts';
import { keyOf, type Pod } from '../api/objects.ts';
import type { Simulation } from '../simulation.ts';
import { belongsToJob, endedStatus, runJob } from './job-run.ts';
import type { Mount } from './mounts.ts';
import { attachedDisks, volumeProblem, type PodLookup } from './pod-needs.ts';
import { allContainers, condition, isShown, podProgress, type PodProgress } from './pod-status.ts';

const KILLED = { exitCode: 137 };

interface PodMemory {
  wake: () => void;
  /** The messages that it has an Event for. */
  reported: Set<string>;
}

/** Plays the kubelet of every node. Returns a function that resolves once each pod's status follows its machine. */
export function startKubelet(simulation: Simulation): () => Promise<void> {
  const { state, cloud, machines, mounts } = simulation;
  const memories = new Map<string, PodMemory>();
  let addresses = 0;

  async function reconcile(key: string): Promise<void> {
    const pod = state.pods.get(key);
    if (!pod?.spec.nodeName) return;
    const { uid, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const finished = pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed';
    const reachable = machines.get(pod.spec.nodeName)?.reachable;
    if (reachable && !deletionTimestamp && !finished) return run(pod);

    mounts.unmount(uid);
    // A Job lets go of a deleted pod once that has ended.
    if (reachable && !finished && belongsToJob(pod)) {
      await state.pods.patch(pod, { status: endedStatus(pod, pod.status.containerStatuses ?? [], KILLED) });
    }
    // A silent node confirms no deletion, so its pods stay Terminating.
    if (reachable && deletionGracePeriodSeconds) return state.pods.delete(pod);
    if (deletionGracePeriodSeconds === 0 && !pod.metadata.finalizers?.length) return;
    if (state.pods.get(key)?.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True')) {
      await state.pods.patch(pod, { status: { conditions: [condition(pod, 'Ready', {})] } });
    }
  }

  async function run(pod: Pod): Promise<void> {
    const { uid, name } = pod.metadata;
    const key = keyOf(pod);
    const memory = memories.get(uid) ?? { wake: wakerOf(key), reported: new Set<string>() };
    memories.set(uid, memory);
    const lookup = { simulation, pod, wake: memory.wake };

    // A pod gets its address once its volumes are set up, and they outlast the objects that they came from.
    const problem = pod.status.podIP ? undefined : volumeProblem(lookup);
    const disks = problem ? undefined : usableDisks(lookup);
    const progress = podProgress(lookup, disks !== undefined);
    const started = progress.containerStatuses.every(({ ready }) => ready);
    if (disks) mounts.mount(uid, { name, mounts: disks, writing: started && !belongsToJob(pod) });
    else mounts.unmount(uid);

    const exit = disks && started && belongsToJob(pod) ? runJob(cloud, pod, disks) : undefined;
    if (exit) {
      await warnOnce(pod, memory, 'Failed', exit.message);
      const ended = endedStatus(pod, progress.containerStatuses, exit);
      const others = progress.conditions.filter(({ type }) => !ended.conditions.some((one) => one.type === type));
      return show(pod, { ...progress, ...ended, conditions: [...others, ...ended.conditions] }, true);
    }

    if (!isShown(pod, progress)) await show(pod, progress, disks !== undefined);
    await warnOnce(pod, memory, 'FailedMount', problem);
    for (const { waiting } of allContainers(progress).map((container) => container.state)) {
      await warnOnce(pod, memory, waiting?.reason === 'ImagePullBackOff' ? 'BackOff' : 'Failed', waiting?.message);
    }
  }

  function usableDisks(lookup: PodLookup): Mount[] | undefined {
    const mounted = mounts.of(lookup.pod.metadata.uid);
    return mounted?.every(({ diskId }) => cloud.findDisk(diskId)?.reachable) ? mounted : attachedDisks(lookup);
  }

  async function show(pod: Pod, progress: PodProgress, mounted: boolean): Promise<void> {
    const podIP = pod.status.podIP ?? (mounted ? nextAddress() : undefined);
    const startTime = pod.status.startTime ?? timestamp();
    const hostIP = simulation.addresses.of(pod.spec.nodeName ?? '');
    const status = { ...progress, startTime, hostIP, hostIPs: [{ ip: hostIP }], podIP };
    await state.pods.patch(pod, { status });
  }

  async function warnOnce(pod: Pod, memory: PodMemory, reason: string, message: string | undefined): Promise<void> {
    if (!message || memory.reported.has(message)) return;
    await state.pods.report(pod, 'Warning', reason, message);
    memory.reported.add(message);
  }

  function nextAddress(): string {
    const index = addresses++;
    return `10.244.${Math.floor(index / 250) % 256}.${(index % 250) + 2}`;
  }

  function wakerOf(key: string): () => void {
    return () => queue.add(key);
  }

  const queue = simulation.queue('pod', reconcile);
  state.pods.onChange((key, current, previous) => {
    if (previous && previous.metadata.uid !== current?.metadata.uid) {
      mounts.unmount(previous.metadata.uid);
      memories.delete(previous.metadata.uid);
    }
    if (current?.spec.nodeName) queue.add(key);
  });

  return () => {
    const pods = state.pods.all();
    // At once, not in the queue's time: a machine that is down writes nothing more.
    for (const { spec, metadata } of pods) {
      if (!machines.get(spec.nodeName ?? '')?.reachable) mounts.unmount(metadata.uid);
    }
    return queue.flush(pods.map(keyOf));
  };
}
