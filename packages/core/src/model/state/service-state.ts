// What the Action publishes about a service, for a reader that has no access to Azure or to the cluster.
// A reader may be older or newer than the writer, so fields may be added, and never changed.
import * as z from 'zod';

const time = z.iso.datetime();
const zone = z.int().nullable();
const dollars = z.number();

/** The run of the Action that learnt something. */
export const runSchema = z.object({
  command: z.string(),
  at: time,
  commit: z.string().regex(/^[\da-f]{7,64}$/),
  /** The run's page on GitHub. */
  url: z.url({ protocol: /^https?$/ }),
});

export const problemSchema = z.object({
  code: z.string(),
  cause: z.string(),
  /** What to do. It may have several lines, or be empty. */
  fix: z.string(),
});

const verdict = z.object({
  /** `specFingerprint` of the spec that this is about. Any other has not been tried. `REMOVED_SPEC`: none. */
  fingerprint: z.string(),
  /**
   * `failed`: by a fault of this service. `needs-consent`: a disruptive change waits for it. `blocked`: a fault of the
   * cluster or of the run kept it from being applied. `pending`: it has changes that no apply has tried.
   * `handed-over`: Berth has done its part, and a GitOps controller has yet to deliver the rest.
   */
  outcome: z.enum(['applied', 'failed', 'needs-consent', 'blocked', 'pending', 'handed-over']).catch('pending'),
  /** Why it is not applied. They are this service's own, or with `blocked` the cluster's. */
  problems: z.array(problemSchema),
  /** The first run that came to this outcome for this spec. */
  run: runSchema,
});

const replica = z.object({
  replica: z.int(),
  pod: z.string(),
  ready: z.boolean(),
  /** Of its node. Null: it has no node, or the region has no zones. */
  zone,
  node: z.string().nullable(),
  /** Why it is not Ready. */
  reason: z.string().nullable(),
  /** It runs an earlier template than its StatefulSet has now. */
  outdated: z.boolean(),
  /** For a member of a Postgres. */
  member: z
    .object({
      /** Null: it does not run. */
      role: z.enum(['primary', 'standby']).nullable().catch(null),
      synchronous: z.boolean(),
      /** Such as `running`, `streaming` or `down`. */
      state: z.string(),
      lagBytes: z.number().nullable(),
    })
    .optional(),
});

const disk = z.object({
  volume: z.string(),
  /** The claims that a Volume selects are numbered in the order of their names. */
  replica: z.int(),
  /** Null: not zonal. */
  zone,
  /** As Azure has it, which may be more than the spec says. */
  sizeGiB: z.number(),
  sku: z.string(),
  /** Null: not priced. */
  monthlyCost: dollars.nullable(),
});

const diskInUse = disk.extend({
  claim: z.string(),
  /** Of its file system. Null: no pod mounts it, or its kubelet did not say. */
  usage: z.object({ usedBytes: z.number(), availableBytes: z.number() }).nullable(),
});

const keptDisk = disk.extend({
  name: z.string(),
  /** A copy has taken its place. */
  replaced: z.boolean(),
  /** No spec declares it any more, but its removal has not been carried out. */
  inUse: z.boolean().optional(),
});

const snapshotSet = z.object({
  /** For `restore: { snapshot }`. */
  name: z.string(),
  /** The earliest time with which `restore: { at }` includes it. */
  takenAt: time,
  scheduled: z.boolean(),
  /** Whether it is complete, and fits the service's replicas and volumes. Only such a set can be restored. */
  complete: z.boolean(),
});

const backupPlace = z.object({
  location: z.string(),
  /** `unscheduled`: no volume has `snapshots`. `unknown`: the backup group could not be read. */
  state: z.enum(['current', 'overdue', 'missing', 'unscheduled', 'unknown']).catch('unknown'),
  newest: z.object({ name: z.string(), takenAt: time }).nullable(),
  /** Whether Azure is still copying a newer set. */
  copying: z.boolean(),
});

const period = z.object({ from: time, to: time.nullable() });

const archive = z.object({
  /** `starting`: the first base backup is not complete yet. `silent`: no primary reports. */
  state: z.enum(['current', 'starting', 'failing', 'silent']).catch('silent'),
  /** The moments that can be restored, oldest first, both ends included. A `to` of null: it was still growing. */
  window: z.array(period),
  gaps: z.array(period),
  lastBaseBackup: time.nullable(),
});

const connectionSchema = z.object({
  /** Inside the cluster. */
  host: z.string(),
  /** The standbys of a Postgres. */
  readOnlyHost: z.string().optional(),
  ports: z.array(z.object({ name: z.string(), port: z.int(), protocol: z.string() })),
  /** The Secrets that Berth generates for its clients, in the service's namespace. */
  secrets: z.array(z.object({ name: z.string(), keys: z.array(z.string()) })),
  /** For a program that Berth knows. `password` names where that user's is. */
  user: z.string().optional(),
  password: z.object({ secret: z.string(), key: z.string() }).optional(),
  database: z.string().optional(),
});

const reading = z.object({
  run: runSchema,
  /** One for each declared replica, also when its pod is missing. A Volume has none. */
  replicas: z.array(replica),
  /** Those that exist. */
  disks: z.array(diskInUse),
  keptDisks: z.array(keptDisk),
  /** Newest first. Of very many, these are the newest, and `olderSets` counts the rest. */
  sets: z.array(snapshotSet),
  olderSets: z.int(),
  /** Null: it has no schedule, no set and no backup region. `remote` is null without the cluster's `backup`. */
  backups: z
    .object({ everySeconds: z.number().nullable(), local: backupPlace, remote: backupPlace.nullable() })
    .nullable(),
  /** For a Postgres that has one. */
  archive: archive.nullable(),
  /** For a Postgres that has been restored: the digests by which its disks remember each moment. */
  restored: z.string().optional(),
  /** USD a month at list prices, without CPU and memory. Snapshots and the archive count each disk once, as if full. */
  cost: z.object({ disks: dollars, keptDisks: dollars, snapshots: dollars, archive: dollars, total: dollars }),
  /** Null: it has no workload, or its Service does not exist. */
  connection: connectionSchema.nullable(),
  /** This service's own, and those of the cluster that bear on it. */
  warnings: z.array(problemSchema),
});

export const serviceStateSchema = z.object({
  /** `namespace/name`. */
  service: z.string(),
  verdict,
  /** The last time that the cluster could be read. Null: it never could. */
  reading: reading.nullable(),
  /** Set when a later run could not read the cluster. */
  unread: z.object({ run: runSchema, problem: problemSchema }).nullable(),
});

export type StateRun = z.infer<typeof runSchema>;
export type StateProblem = z.infer<typeof problemSchema>;
export type SpecVerdict = z.infer<typeof verdict>;
export type Connection = z.infer<typeof connectionSchema>;
export type ServiceReading = z.infer<typeof reading>;
export type ServiceState = z.infer<typeof serviceStateSchema>;
