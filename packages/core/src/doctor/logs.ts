// The last lines of a crashing container's log, with the values of its pod's variables and Secrets hidden.
import type { V1Container, V1ContainerStateTerminated, V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import type { KubernetesApi } from '../kubernetes/api.ts';
import { objectPath, qualifiedName, refOf } from '../kubernetes/kinds.ts';
import { configUses, type ConfigNeed } from '../kubernetes/pod-needs.ts';
import { hideValues } from './hide-values.ts';

const MOST_LINES = 20;
const MOST_BYTES = 256 * 1024;
const LONGEST_LINE = 400;
/** The kubelet gives no reason for a container that runs, or that it has created and not yet started. */
const STARTING = new Set(['', 'ContainerCreating', 'PodInitializing']);

/** The lines, or why they are not shown. */
export type Log = { lines: string[] } | { withheld: string };

export function logKey(pod: V1Pod, container: string): string {
  return `${qualifiedName(refOf('Pod', pod))}/${container}`;
}

export function containersOf({ spec }: V1Pod): V1Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

export function statusesOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** How a container that is not ready last ended. One that keeps crashing is also created and run in between. */
export function crashOf({ ready, state, lastState }: V1ContainerStatus): V1ContainerStateTerminated | undefined {
  if (ready) return undefined;
  const isBackingOff = state?.waiting?.reason === 'CrashLoopBackOff';
  const isStarting = STARTING.has(state?.waiting?.reason ?? '');
  const triesAgain = isStarting && Boolean(lastState?.terminated?.exitCode);
  return state?.terminated ?? (isBackingOff || triesAgain ? lastState?.terminated : undefined);
}

/** Where its variables come from, and the Secrets that it mounts. */
function sourcesOf(pod: V1Pod): ConfigNeed[] {
  const { metadata } = pod;
  const variables = configUses({ metadata, spec: { containers: containersOf(pod) } });
  const files = configUses({ metadata, spec: { containers: [], volumes: pod.spec?.volumes } });
  return [...variables, ...files.filter(({ kind }) => kind === 'Secret')];
}

async function valuesIn(api: KubernetesApi, source: ConfigNeed): Promise<string[]> {
  const { data = {} }: { data?: Record<string, string> } = (await api.get(source)) ?? {};
  const values = Object.entries(data).flatMap(([key, value]) => ((source.key ?? key) === key ? value : []));
  return source.kind === 'Secret' ? values.map((value) => Buffer.from(value, 'base64').toString()) : values;
}

function writtenValues({ env = [] }: V1Container): string[] {
  // What stands around a reference to another variable is part of the value too.
  return env.flatMap(({ value }) => value?.split(/\$\([^)]*\)/) ?? []);
}

/** It reads the log only once it knows every value that must be hidden. */
export async function readLog(api: KubernetesApi, pod: V1Pod, { name, state }: V1ContainerStatus): Promise<Log> {
  const sources = sourcesOf(pod);
  if (api.routeName === 'run-command' && sources.some(({ kind }) => kind === 'Secret')) {
    return { withheld: "it may hold a Secret's value, and Azure stores the answers of run-command" };
  }
  const stored = await Promise.all(sources.map((source) => valuesIn(api, source))).catch(() => undefined);
  if (!stored) return { withheld: "the pod's Secrets and ConfigMaps could not be read, to hide their values" };

  const query = new URLSearchParams({
    container: name,
    previous: String(!state?.terminated),
    tailLines: String(MOST_LINES),
    limitBytes: String(MOST_BYTES),
  });
  const text = await api.readText(`${objectPath(refOf('Pod', pod))}/log?${query.toString()}`).catch(() => undefined);
  if (text === undefined) return { withheld: 'it could not be read' };
  // A line that the limit has cut may end in half a value.
  const whole = Buffer.byteLength(text) < MOST_BYTES ? text : text.slice(0, text.lastIndexOf('\n') + 1);
  const lines = hideValues(whole, [...stored.flat(), ...containersOf(pod).flatMap(writtenValues)]).split(/\r?\n/);
  return { lines: lines.filter((line) => line.trim() !== '').map(shortened) };
}

function shortened(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).toWellFormed()}…` : line;
}
