// The fields of Kubernetes objects that the simulated nodes and disk driver read, as they are on the wire.

export interface KubeObject {
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    deletionTimestamp?: string;
    deletionGracePeriodSeconds?: number;
    finalizers?: string[];
    ownerReferences?: { kind: string }[];
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

export interface Condition {
  type: string;
  status: string;
  reason?: string | null;
  message?: string | null;
  lastTransitionTime?: string;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
  timeAdded?: string;
}

export interface Node extends KubeObject {
  spec: { providerID?: string; taints?: Taint[] };
  status: { conditions?: Condition[]; nodeInfo: { kubeletVersion: string } };
}

export interface Reference {
  name: string;
  optional?: boolean;
}

export interface Container {
  name: string;
  image: string;
  restartPolicy?: string;
  env?: { valueFrom?: Partial<Record<'secretKeyRef' | 'configMapKeyRef', Reference & { key: string }>> }[];
  envFrom?: { secretRef?: Reference; configMapRef?: Reference }[];
}

export interface Projection extends Reference {
  items?: { key: string }[];
}

export interface PodVolume {
  name: string;
  persistentVolumeClaim?: { claimName: string; readOnly?: boolean };
  ephemeral?: object;
  secret?: Omit<Projection, 'name'> & { secretName: string };
  configMap?: Projection;
  projected?: { sources?: { secret?: Projection; configMap?: Projection }[] };
}

export interface Waiting {
  reason: string;
  message?: string;
}

export interface ContainerStatus {
  name: string;
  image: string;
  imageID: string;
  containerID?: string;
  ready: boolean;
  started: boolean;
  restartCount: number;
  state: {
    waiting?: Waiting;
    running?: { startedAt: string };
    terminated?: { exitCode: number; reason: string; message?: string; startedAt: string; finishedAt: string };
  };
}

export interface Pod extends KubeObject {
  spec: {
    nodeName?: string;
    containers: Container[];
    initContainers?: Container[];
    volumes?: PodVolume[];
    readinessGates?: { conditionType: string }[];
  };
  status: {
    phase: string;
    podIP?: string;
    startTime?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

/** A Secret or a ConfigMap. */
export interface KeyedData extends KubeObject {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

export interface Claim extends KubeObject {
  spec: {
    accessModes: string[];
    resources: { requests: { storage: string } };
    storageClassName?: string;
    volumeName?: string;
    volumeMode?: string;
    dataSourceRef?: object;
  };
  status: {
    phase: string;
    capacity?: { storage: string };
    conditions?: Condition[];
    allocatedResources?: { storage?: string };
    allocatedResourceStatuses?: { storage?: string };
  };
}

export interface Volume extends KubeObject {
  spec: {
    capacity: { storage: string };
    persistentVolumeReclaimPolicy: string;
    azureDisk?: { diskURI: string; cachingMode?: string };
    csi?: { driver: string; volumeHandle: string; volumeAttributes?: Record<string, string> };
  };
  status: { phase: string };
}

export interface Attachment extends KubeObject {
  spec: { attacher: string; nodeName: string; source: { persistentVolumeName?: string } };
  status: { attached: boolean; attachError?: { message: string }; detachError?: { message: string } };
}

export interface StorageClass extends KubeObject {
  parameters?: Record<string, string>;
  reclaimPolicy: string;
  volumeBindingMode: string;
  mountOptions?: string[];
  allowedTopologies?: { matchLabelExpressions?: { key: string; values: string[] }[] }[];
}

export function keyOf({ metadata }: KubeObject): string {
  return metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;
}
