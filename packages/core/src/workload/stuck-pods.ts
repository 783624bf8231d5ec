// Pods that the StatefulSet's controller would never replace by itself.
import type { V1Pod, V1StatefulSet } from '@kubernetes/client-node';
import type { TaskContext } from '../graph/task.ts';
import { isStatus } from '../kubernetes/api.ts';
import { refOf } from '../kubernetes/kinds.ts';
import { claimsOf, isReady, REVISION_LABEL, waitingState, whyNotReady } from '../kubernetes/pods.ts';
import { startsInOrder } from './rollout.ts';
import { serviceOf } from '../kubernetes/labels.ts';
import { isBound } from '../kubernetes/storage.ts';

/** A scheduler that has seen a claim bind takes its pod well within this time. */
const SCHEDULING_MS = 30_000;
/** What a scheduler says whose view of a claim, or of its PV, is out of date. */
const STALE_VIEW =
  /unbound immediate PersistentVolumeClaims|bound to non-existent|persistentvolume(claim)? "[^"]*" (not found|is being deleted)/;

export function cannotStart(pod: V1Pod): boolean {
  return /BackOff$|^Err|Error$|^InvalidImageName$/.test(waitingState(pod)?.reason ?? '');
}

/**
 * After a volume is added, the controller only tries to edit the old pods, which it may not, and gives up at the first.
 * So Berth replaces them, lowest first, each once the replaced ones are Ready. Returns what that still waits for.
 */
export async function replaceOnePodWithoutVolume(
  context: TaskContext,
  set: V1StatefulSet | undefined,
  pods: V1Pod[],
): Promise<string | undefined> {
  const { replicas = 0, volumeClaimTemplates = [] } = set?.spec ?? {};
  const inOrder = Array.from({ length: replicas }, (_, replica) =>
    pods.find(({ metadata }) => metadata?.name === `${set?.metadata?.name}-${replica}`),
  );
  const lacksVolume = (pod: V1Pod): boolean =>
    volumeClaimTemplates.some(({ metadata }) => !pod.spec?.volumes?.some(({ name }) => name === metadata?.name));
  const next = inOrder.find((pod) => pod && lacksVolume(pod));
  if (!next) return undefined;
  const isDue = inOrder.slice(0, inOrder.indexOf(next)).every((pod) => pod && isReady(pod));
  if (isDue && !next.metadata?.deletionTimestamp)
    await (await context.kubernetes.api(context.signal)).delete(refOf('Pod', next), next.metadata?.uid);
  return `pod ${next.metadata?.name} has yet to get its new volume`;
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
  await deleteUnchanged(context, pod);
}

/**
 * The scheduler can miss that a pod's claims and their PVs have been made and bound, and then looks at the pod again
 * only after five minutes. It looks at a new pod at once.
 */
export async function replaceIfOverlooked(context: TaskContext, pod: V1Pod, waitedMs: number): Promise<void> {
  const { creationTimestamp = 0, deletionTimestamp } = pod.metadata ?? {};
  const ageMs = Date.now() - new Date(creationTimestamp).getTime();
  if (pod.spec?.nodeName || deletionTimestamp || Math.min(waitedMs, ageMs) < SCHEDULING_MS) return;
  if (!STALE_VIEW.test(whyNotReady(pod) ?? '')) return;
  const claims = (await context.kubernetes.managed('PersistentVolumeClaim')).get(serviceOf(pod) ?? '') ?? [];
  const bound = claims
    .filter((claim) => isBound(claim) && !claim.metadata?.deletionTimestamp)
    .map(({ metadata }) => metadata?.name);
  if (claimsOf(pod).every((name) => bound.includes(name))) await deleteUnchanged(context, pod);
}

/**
 * With the feature gate MaxUnavailableStatefulSet, a pod that is not Ready uses up the rollout's allowance, and the
 * controller replaces none: not even that one, when its template has been reverted or corrected. With an ordered
 * start that is always so, and the pods after it may not exist.
 */
export function brokenOutdatedPod(set: V1StatefulSet | undefined, pods: V1Pod[]): V1Pod | undefined {
  const { type, rollingUpdate } = set?.spec?.updateStrategy ?? {};
  const { observedGeneration, currentRevision, updateRevision } = set?.status ?? {};
  const rolls = type === 'RollingUpdate' && !rollingUpdate?.partition;
  const isOrdered = startsInOrder(set);
  if (!rolls || observedGeneration !== set?.metadata?.generation) return undefined;
  if (!isOrdered && pods.length !== set?.spec?.replicas) return undefined;
  const down = pods.filter((pod) => !isReady(pod));
  const revisionOf = ({ metadata }: V1Pod): string | undefined => metadata?.labels?.[REVISION_LABEL];
  // One at a time, and no further once the new template has shown that it does not work either.
  if (down.some((pod) => pod.metadata?.deletionTimestamp || revisionOf(pod) === updateRevision)) return undefined;
  return down.find(
    (pod) => revisionOf(pod) !== currentRevision || cannotStart(pod) || (isOrdered && pod.status?.phase === 'Running'),
  );
}

export async function deleteUnchanged(context: TaskContext, pod: V1Pod): Promise<void> {
  const api = await context.kubernetes.api(context.signal);
  await api
    .delete(refOf('Pod', pod), pod.metadata?.uid, 'Background', pod.metadata?.resourceVersion)
    .catch((thrown: unknown) => {
      // It has changed since it was read, perhaps by getting a node.
      if (!isStatus(thrown, 409)) throw thrown;
    });
}
