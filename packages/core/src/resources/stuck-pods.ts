// Pods that the StatefulSet's controller would never replace by itself.
import type { V1Pod, V1StatefulSet } from '@kubernetes/client-node';
import type { TaskContext } from '../graph/task.ts';
import { isStatus } from '../kubernetes/api.ts';
import { refOf } from '../kubernetes/kinds.ts';
import { claimsOf, isReady, REVISION_LABEL } from '../kubernetes/pods.ts';
import type { PlacedService } from './layout.ts';

/**
 * After a volume is added, the controller only tries to edit the old pods, which it may not, and gives up at the first.
 * So Berth replaces them, lowest first, each once the replaced ones are Ready.
 */
export async function replaceOnePodWithoutVolume(
  context: TaskContext,
  { service, disks }: PlacedService,
  pods: Map<string | undefined, V1Pod>,
): Promise<void> {
  for (let replica = 0; replica < service.replicas; replica += 1) {
    const pod = pods.get(`${service.name}-${replica}`);
    if (!pod || pod.metadata?.deletionTimestamp) return;
    if (disks.some(({ slot, claim }) => slot.replica === replica && !claimsOf(pod).includes(claim))) {
      return (await context.kubernetes.api(context.signal)).delete(refOf('Pod', pod), pod.metadata?.uid);
    }
    if (!isReady(pod)) return;
  }
}

/** A pod of an old template that no node has taken may wait for a claim that is gone, and the rollout for that pod. */
export async function replaceIfStranded(
  context: TaskContext,
  set: V1StatefulSet | undefined,
  pod: V1Pod | undefined,
): Promise<void> {
  if (!set || !pod || pod.spec?.nodeName || pod.metadata?.deletionTimestamp) return;
  const isSeen = set.status?.observedGeneration === set.metadata?.generation;
  if (!isSeen || pod.metadata?.labels?.[REVISION_LABEL] === set.status?.updateRevision) return;
  const api = await context.kubernetes.api(context.signal);
  await api
    .delete(refOf('Pod', pod), pod.metadata?.uid, 'Background', pod.metadata?.resourceVersion)
    .catch((thrown: unknown) => {
      // It has changed since it was read, perhaps by getting a node.
      if (!isStatus(thrown, 409)) throw thrown;
    });
}
