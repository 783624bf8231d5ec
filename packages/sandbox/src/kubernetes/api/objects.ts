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
  status: {
    conditions?: Condition[];
    nodeInfo: { kubeletVersion: string };
    allocatable?: Record<string, string>;
    volumesAttached?: { name: string }[];
  };
}

export interface Reference {
  name: string;
  optional?: boolean;
}

export interface FieldSource {
  fieldRef?: { fieldPath: string };
  resourceFieldRef?: { containerName?: string; resource: string; divisor?: string };
}

export interface Handler {
  exec?: { command: string[] };
  httpGet?: {
    path?: string;
    port: number | string;
    host?: string;
    scheme?: string;
    httpHeaders?: { name: string; value: string }[];
  };
  tcpSocket?: { port: number | string; host?: string };
  grpc?: { port: number; service?: string };
  sleep?: { seconds: number };
}

export interface Probe extends Handler {
  initialDelaySeconds?: number;
  periodSeconds: number;
  timeoutSeconds: number;
  successThreshold: number;
  failureThreshold: number;
  terminationGracePeriodSeconds?: number;
}

export interface VolumeMount {
  name: string;
  mountPath: string;
  readOnly?: boolean;
  subPath?: string;
  subPathExpr?: string;
}

interface RunAs {
  runAsUser?: number;
  runAsGroup?: number;
  runAsNonRoot?: boolean;
}

export type RestartPolicy = 'Always' | 'OnFailure' | 'Never';

export interface FileKey {
  volumeName: string;
  path: string;
  key: string;
  optional?: boolean;
}

export interface Container {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  workingDir?: string;
  restartPolicy?: RestartPolicy;
  env?: {
    name: string;
    value?: string;
    valueFrom?: FieldSource &
      Partial<Record<'secretKeyRef' | 'configMapKeyRef', Reference & { key: string }>> & { fileKeyRef?: FileKey };
  }[];
  envFrom?: { prefix?: string; secretRef?: Reference; configMapRef?: Reference }[];
  ports?: { name?: string; containerPort: number }[];
  resources?: Partial<Record<'limits' | 'requests', Record<string, string>>>;
  volumeMounts?: VolumeMount[];
  startupProbe?: Probe;
  readinessProbe?: Probe;
  livenessProbe?: Probe;
  lifecycle?: { postStart?: Handler; preStop?: Handler };
  securityContext?: RunAs & { readOnlyRootFilesystem?: boolean };
  terminationMessagePath?: string;
  terminationMessagePolicy?: string;
}

export interface Projection extends Reference {
  items?: { key: string; path: string; mode?: number }[];
}

export interface TokenProjection {
  path: string;
  audience?: string;
  expirationSeconds: number;
}

export interface ProjectedSource {
  secret?: Projection | undefined;
  configMap?: Projection | undefined;
  downwardAPI?: { items?: (FieldSource & { path: string; mode?: number })[] } | undefined;
  serviceAccountToken?: TokenProjection;
}

type WithMode<T> = T & { defaultMode?: number };

export interface PodVolume {
  name: string;
  persistentVolumeClaim?: { claimName: string; readOnly?: boolean };
  ephemeral?: object;
  emptyDir?: { medium?: string };
  hostPath?: { path: string };
  secret?: WithMode<Omit<Projection, 'name'> & { secretName: string }>;
  configMap?: WithMode<Projection>;
  downwardAPI?: WithMode<ProjectedSource['downwardAPI']>;
  projected?: WithMode<{ sources?: ProjectedSource[] }>;
}

export interface Waiting {
  reason: string;
  message?: string;
}

export interface Terminated {
  exitCode: number;
  reason: string;
  message?: string;
  startedAt: string;
  finishedAt: string;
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
    terminated?: Terminated;
  };
  lastState?: { terminated?: Terminated };
}

export interface Pod extends KubeObject {
  spec: {
    nodeName?: string;
    containers: Container[];
    initContainers?: Container[];
    volumes?: PodVolume[];
    readinessGates?: { conditionType: string }[];
    restartPolicy?: RestartPolicy;
    terminationGracePeriodSeconds?: number;
    serviceAccountName?: string;
    enableServiceLinks?: boolean;
    hostname?: string;
    subdomain?: string;
    hostAliases?: { ip: string; hostnames?: string[] }[];
    dnsConfig?: { searches?: string[]; options?: { name: string; value?: string }[] };
    securityContext?: RunAs & { fsGroup?: number; fsGroupChangePolicy?: string };
  };
  status: {
    phase: string;
    podIP?: string;
    hostIP?: string;
    startTime?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface ServicePort {
  name?: string;
  protocol: string;
  port: number;
}

export interface Service extends KubeObject {
  spec: { clusterIP?: string; externalName?: string; ports?: ServicePort[] };
}

export interface Endpoint {
  addresses: string[];
  hostname?: string;
  conditions?: { ready?: boolean; serving?: boolean };
}

export interface EndpointSlice extends KubeObject {
  addressType: string;
  endpoints: Endpoint[] | null;
  ports: (Omit<ServicePort, 'port'> & { port?: number })[] | null;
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
