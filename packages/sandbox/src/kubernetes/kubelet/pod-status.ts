import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { timestamp } from '../../values.ts';
import type { Condition, Container, ContainerStatus, Pod, Waiting } from '../api/objects.ts';
import { pullFailure } from './image-pull.ts';
import { environmentProblem, type PodLookup } from './pod-needs.ts';

export interface PodProgress {
  phase: string;
  conditions: Condition[];
  containerStatuses: ContainerStatus[];
  initContainerStatuses: ContainerStatus[];
}

/** How far a pod gets. Nothing runs: an init container that can start has succeeded, and any other is ready. */
export function podProgress(lookup: PodLookup, mounted: boolean): PodProgress {
  const { spec, status } = lookup.pod;
  const initializing = { reason: 'PodInitializing' };
  const creating = spec.initContainers?.length ? initializing : { reason: 'ContainerCreating' };
  let held: Waiting | undefined = mounted ? undefined : creating;

  const initContainerStatuses = (spec.initContainers ?? []).map((container) => {
    const next = containerStatus(lookup, container, held, container.restartPolicy !== 'Always');
    if (next.state.waiting) held = initializing;
    return next;
  });
  const containerStatuses = spec.containers.map((container) => containerStatus(lookup, container, held, false));

  const incomplete = unready(initContainerStatuses, 'ContainersNotInitialized', 'incomplete');
  const notReady = unready(containerStatuses, 'ContainersNotReady', 'unready');
  return {
    phase: notReady ? status.phase : 'Running',
    conditions: [
      condition(lookup.pod, 'PodReadyToStartContainers', mounted ? undefined : {}),
      condition(lookup.pod, 'Initialized', incomplete),
      condition(lookup.pod, 'ContainersReady', notReady),
      condition(lookup.pod, 'Ready', notReady ?? closedGate(lookup.pod)),
    ],
    containerStatuses,
    initContainerStatuses,
  };
}

export function isShown({ status }: Pod, progress: PodProgress): boolean {
  return (
    status.phase === progress.phase &&
    progress.conditions.every((wanted) => status.conditions?.includes(wanted)) &&
    isDeepStrictEqual(status.containerStatuses?.map(essence), progress.containerStatuses.map(essence)) &&
    isDeepStrictEqual(status.initContainerStatuses?.map(essence) ?? [], progress.initContainerStatuses.map(essence))
  );
}

/** True unless there is an obstacle. Returns the pod's own condition when that says the same already. */
export function condition(pod: Pod, type: string, obstacle: Partial<Waiting> | undefined): Condition {
  const status = obstacle ? 'False' : 'True';
  const shown = pod.status.conditions?.find((each) => each.type === type && each.status === status);
  if (shown && shown.reason === obstacle?.reason && shown.message === obstacle?.message) return shown;
  const lastTransitionTime = shown?.lastTransitionTime ?? timestamp();
  return { type, status, reason: obstacle?.reason ?? null, message: obstacle?.message ?? null, lastTransitionTime };
}

export function allContainers(status: Pod['status']): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

function containerStatus(
  lookup: PodLookup,
  container: Container,
  held: Waiting | undefined,
  runsOnce: boolean,
): ContainerStatus {
  const { name, image } = container;
  const previous = allContainers(lookup.pod.status).find((each) => each.name === name);
  if (previous?.state.terminated) return previous;
  // A container that has started no longer needs its Secrets.
  if (!held && previous?.state.running && previous.image === image) return previous;

  const common = { name, image, restartCount: (previous?.restartCount ?? 0) + (previous?.state.running ? 1 : 0) };
  const waiting = held ?? pullFailure(image, previous?.state.waiting) ?? configError(lookup, container);
  if (waiting) return { ...common, imageID: '', ready: false, started: false, state: { waiting } };

  const startedAt = timestamp();
  const terminated = { exitCode: 0, reason: 'Completed', startedAt, finishedAt: startedAt };
  return {
    ...common,
    imageID: `sha256:${hash('sha256', image)}`,
    containerID: `containerd://${hash('sha256', `${lookup.pod.metadata.uid}/${name}/${common.restartCount}`)}`,
    ready: true,
    started: !runsOnce,
    state: runsOnce ? { terminated } : { running: { startedAt } },
  };
}

function configError(lookup: PodLookup, container: Container): Waiting | undefined {
  const message = environmentProblem(lookup, container);
  return message ? { reason: 'CreateContainerConfigError', message } : undefined;
}

function unready(statuses: ContainerStatus[], reason: string, adjective: string): Waiting | undefined {
  const names = statuses.filter(({ ready }) => !ready).map(({ name }) => name);
  if (names.length === 0) return undefined;
  return { reason, message: `containers with ${adjective} status: [${names.join(' ')}]` };
}

function closedGate({ spec, status }: Pod): Waiting | undefined {
  const open = new Set(status.conditions?.filter((each) => each.status === 'True').map(({ type }) => type));
  const gate = spec.readinessGates?.find(({ conditionType }) => !open.has(conditionType));
  if (!gate) return undefined;
  const message = `the status of pod readiness gate "${gate.conditionType}" is not "True"`;
  return { reason: 'ReadinessGatesNotReady', message };
}

function essence({ name, image, ready, state }: ContainerStatus): unknown {
  return { name, image, ready, state };
}
