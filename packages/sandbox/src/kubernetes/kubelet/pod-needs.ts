import type {
  Container,
  KeyedData,
  Pod,
  PodVolume,
  ProjectedSource,
  Projection,
  Reference,
  Waiting,
} from '../api/objects.ts';
import { attachmentName, diskIdOf, uniqueVolumeName } from '../disk-driver/driver.ts';
import type { Simulation } from '../simulation.ts';
import type { Mount } from './mounts.ts';

type DataKind = 'secret' | 'configmap';

/** One look at what a pod needs. `wake` is called when anything that was looked at changes. */
export interface PodLookup {
  simulation: Simulation;
  pod: Pod;
  wake: () => void;
}

/** The pod's disks, or undefined until each is attached to its node, and the Node's status says so. */
export function attachedDisks({ simulation: { state, cloud }, pod, wake }: PodLookup): Mount[] | undefined {
  const mounts: Mount[] = [];
  for (const { name, persistentVolumeClaim, ephemeral } of pod.spec.volumes ?? []) {
    const claimName = ephemeral ? `${pod.metadata.name}-${name}` : persistentVolumeClaim?.claimName;
    if (!claimName) continue;
    const claimKey = `${pod.metadata.namespace}/${claimName}`;
    const claim = state.claims.get(claimKey, wake);
    const volume = claim?.status.phase === 'Bound' ? state.volumes.get(claim.spec.volumeName ?? '', wake) : undefined;
    if (!volume) return undefined;
    if (!volume.spec.csi && !volume.spec.azureDisk) continue;
    // No other CSI driver is installed, so a volume of one never mounts.
    const diskId = diskIdOf(volume);
    if (!diskId) return undefined;

    const attachment = state.attachments.get(attachmentName(diskId, pod.spec.nodeName ?? ''), wake);
    if (!attachment?.status.attached || attachment.metadata.deletionTimestamp) return undefined;
    const listed = state.nodes.get(pod.spec.nodeName ?? '', wake)?.status.volumesAttached;
    if (!listed?.some((attached) => attached.name === uniqueVolumeName(diskId))) return undefined;
    const disk = cloud.findDisk(diskId);
    if (!disk?.reachable) return undefined;
    const readOnly = persistentVolumeClaim?.readOnly ?? false;
    mounts.push({
      volume: name,
      claim: claimKey,
      attachment: attachment.metadata.name,
      diskId,
      folder: disk.folder,
      readOnly,
      fileSystemGiB: disk.sizeGiB,
    });
  }
  return mounts;
}

/** The kubelet's message for the first Secret or ConfigMap volume that it cannot set up. */
export function volumeProblem(lookup: PodLookup, volumes = lookup.pod.spec.volumes ?? []): string | undefined {
  for (const volume of volumes) {
    for (const [kind, source] of projectionsOf(volume)) {
      const problem = source && projectionProblem(lookup, kind, source);
      if (problem) return `MountVolume.SetUp failed for volume "${volume.name}" : ${problem}`;
    }
  }
  return undefined;
}

/** Why a container cannot get its variables, if it cannot. */
export function configError(lookup: PodLookup, container: Container): Waiting | undefined {
  const message = environmentProblem(lookup, container);
  return message ? { reason: 'CreateContainerConfigError', message } : undefined;
}

/** What a volume's files are made of. A disk or an emptyDir has no source. */
export function sourcesOf({ secret, configMap, downwardAPI, projected }: PodVolume): ProjectedSource[] {
  if (secret) return [{ secret: { ...secret, name: secret.secretName } }];
  return configMap || downwardAPI ? [{ configMap, downwardAPI }] : (projected?.sources ?? []);
}

/** The values of a Secret or a ConfigMap, by key. One that does not exist has none. */
export function valuesOf(lookup: PodLookup, kind: DataKind, name: string): Map<string, Buffer> {
  const { data = {}, binaryData = {} } = find(lookup, kind, name) ?? {};
  const decoded = (values: Record<string, string>, encoding: BufferEncoding): [string, Buffer][] =>
    Object.entries(values).map(([key, value]) => [key, Buffer.from(value, encoding)]);
  return new Map([...decoded(data, kind === 'secret' ? 'base64' : 'utf8'), ...decoded(binaryData, 'base64')]);
}

/** The kubelet's message for the first Secret, ConfigMap or key that a container's environment lacks. */
function environmentProblem(lookup: PodLookup, { env = [], envFrom = [] }: Container): string | undefined {
  const references: [DataKind, (Reference & { key?: string }) | undefined][] = [];
  for (const from of envFrom) references.push(['configmap', from.configMapRef], ['secret', from.secretRef]);
  for (const { valueFrom } of env) {
    references.push(['configmap', valueFrom?.configMapKeyRef], ['secret', valueFrom?.secretKeyRef]);
  }
  for (const [kind, reference] of references) {
    if (!reference || reference.optional) continue;
    const { name, key } = reference;
    const object = find(lookup, kind, name);
    if (!object) return `${kind} "${name}" not found`;
    if (key === undefined || Object.hasOwn(object.data ?? {}, key)) continue;
    const title = kind === 'secret' ? 'Secret' : 'ConfigMap';
    return `couldn't find key ${key} in ${title} ${lookup.pod.metadata.namespace}/${name}`;
  }
  return undefined;
}

function projectionsOf(volume: PodVolume): [DataKind, Projection | undefined][] {
  return sourcesOf(volume).flatMap((source): [DataKind, Projection | undefined][] => [
    ['secret', source.secret],
    ['configmap', source.configMap],
  ]);
}

function projectionProblem(lookup: PodLookup, kind: DataKind, source: Projection): string | undefined {
  if (source.optional) return undefined;
  const object = find(lookup, kind, source.name);
  if (!object) return `${kind} "${source.name}" not found`;
  const absent = source.items?.find(({ key }) => !Object.hasOwn({ ...object.data, ...object.binaryData }, key));
  if (!absent) return undefined;
  if (kind === 'secret') return `references non-existent secret key: ${absent.key}`;
  return `configmap references non-existent config key: ${absent.key}`;
}

function find({ simulation: { state }, pod, wake }: PodLookup, kind: DataKind, name: string): KeyedData | undefined {
  return (kind === 'secret' ? state.secrets : state.configMaps).get(`${pod.metadata.namespace}/${name}`, wake);
}
