// Which disks and snapshots the specs still need. A command that runs for one cluster asks the whole repository,
// since any cluster's `source` may name a snapshot of any other.
import { lastSegment } from '../azure/ids.ts';
import { chooseSet } from '../backup/sets/choose.ts';
import { setsOf } from '../backup/sets/sets.ts';
import { sourceIds } from '../model/source-ids.ts';
import type { ClusterSpecs, Tree } from '../model/specs.ts';
import type { Plan } from '../plan/plan.ts';

/** The names, in lower case, of the disks and snapshots that a volume's `restore` or `source` mentions. */
function namedInSpecs(clusters: ClusterSpecs[]): Set<string> {
  const volumes = clusters.flatMap(({ services }) => services.flatMap((service) => service.volumes));
  const named = volumes.flatMap(({ restore, source }) => [...(restore?.values() ?? []), ...sourceIds(source)]);
  return new Set(named.map((name) => lastSegment(name).toLowerCase()));
}

/** Names in lower case. In a spec that cannot be read, every word may be such a name. */
export function namedInRepository({ clusters }: Tree): Set<string> {
  const repository = clusters[0]?.readRepository?.();
  const words = repository?.unreadTexts.flatMap((text) => text.toLowerCase().match(/[\w.-]+/g) ?? []);
  return namedInSpecs([...clusters, ...(repository?.clusters ?? [])]).union(new Set(words));
}

/** `named`, and the snapshots of the set that this service's own `restore` means. */
export function namedSnapshots({ cluster, live, specs }: Plan, key: string, named: Set<string>): Set<string> {
  const service = specs.services.find((one) => one.key === key);
  const set = service?.restore && chooseSet(setsOf(cluster, live.snapshots, key), service, service.restore);
  return set ? named.union(new Set(set.members.map(({ name }) => name.toLowerCase()))) : named;
}
