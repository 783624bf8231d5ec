import { validate, type Problem, type Report } from '@aks-berth/core';
import type { Tree } from '@aks-berth/core/model';
import { createSpecReader, type ClusterSpecs, type Service } from '@aks-berth/core/model/internal';
import type { ServiceAddress } from '../../common/requests.ts';

/** The repository's YAML files at one commit, with what `berth validate` makes of them. */
export interface Revision {
  files: ReadonlyMap<string, string>;
  tree: Tree;
  report: Report;
  read: ReturnType<typeof createSpecReader>;
}

export function readRevision(files: ReadonlyMap<string, string>, read = createSpecReader()): Revision {
  const tree = read([...files].map(([path, text]) => ({ path, text })));
  return { files, tree, report: validate(tree), read };
}

export function withFile({ files, read }: Revision, path: string, text: string): Revision {
  return readRevision(new Map(files).set(path, text), read);
}

export function findCluster({ tree }: Revision, name: string): ClusterSpecs | undefined {
  return tree.clusters.find(({ cluster }) => cluster.name === name);
}

export function findService(revision: Revision, { cluster, namespace, name }: ServiceAddress): Service | undefined {
  return findCluster(revision, cluster)?.services.find((one) => one.namespace === namespace && one.name === name);
}

/** What the pull request would say about this service: its own problems, those it causes, and those that stop its cluster. */
export function problemsOf(address: ServiceAddress, before: Revision, after: Revision): Problem[] {
  const known = new Set(before.report.problems.map(identity));
  return after.report.problems.filter((problem) => {
    if (!known.has(identity(problem))) return true;
    if (problem.cluster !== address.cluster) return false;
    if (problem.service === undefined) return problem.severity === 'error';
    return problem.service === `${address.namespace}/${address.name}`;
  });
}

function identity({ code, file, service, path }: Problem): string {
  return JSON.stringify([code, file, service, path]);
}
