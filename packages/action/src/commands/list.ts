// The clusters that an event affects, as a job matrix. It contacts no cluster, and in doubt lists one too many.
import { posix } from 'node:path';
import { setOutput } from '@actions/core';
import { context } from '@actions/github';
import { hasErrors, type Problem, type Report, type Tree } from '@aks-berth/core';
import type { ClusterSpecs } from '@aks-berth/core/internal';
import { ownComments } from '../comments/own-comments.ts';
import { commentOnStrays } from '../comments/stray-comment.ts';
import { explain } from '../github/client.ts';
import { deployedCommit } from '../github/deployments.ts';
import { eventPull, type OpenPull } from '../github/event.ts';
import type { Job } from '../job.ts';
import { say } from '../log.ts';
import { baseSpecs, specsAt, type SpecsAtCommit } from '../specs/at-commit.ts';
import { differs, type Fingerprints, fingerprintsOf } from '../specs/fingerprints.ts';
import { loadSpecs } from '../specs/load.ts';
import { missingFrom, withRemovals } from '../specs/removals.ts';
import { writeSummary } from '../summary.ts';

interface Entry {
  cluster: string;
  path: string;
}

interface Comparison {
  tree: Tree;
  now: Fingerprints;
  base: SpecsAtCommit;
}

export async function runList(job: Job): Promise<Report> {
  const pull = eventPull();
  let tree = await loadSpecs(job, job.workspace);
  let include = tree.clusters.map((specs) => entryOf(job, specs));
  const trouble: Problem[] = [];
  try {
    const base = await baseSpecs(job);
    if (base) {
      tree = await withRemovals(job, tree, base.tree);
      const comparison = { tree, base, now: await fingerprintsOf(tree, job.workspace) };
      include = pull ? await toPlan(job, pull, comparison) : await toApply(job, comparison);
    }
  } catch (error) {
    const { cause, fix } = explain(error, 'contents: read', pull ? 'pull-requests: read' : 'deployments: read');
    const message = `Berth lists every cluster, as it could not tell which are affected: ${cause}.\n${fix}`;
    trouble.push({ severity: 'warning', code: 'all-listed', message });
  }
  setOutput('matrix', { include });
  setOutput('count', include.length);
  say(include.length > 0 ? `Affected: ${include.map(({ cluster }) => cluster).join(', ')}` : 'No cluster is affected.');

  const strays = tree.problems.filter((problem) => !include.some((entry) => tellsOf(entry, problem)));
  if (pull) trouble.push(...(await commentOnStrays(job, pull, strays)));

  // A cluster's own problems are its job's to tell.
  const report: Report = { version: 1, clusters: [], problems: [...tree.problems, ...trouble] };
  if (hasErrors(report.problems))
    await writeSummary({ command: pull ? 'plan' : 'apply', sha: pull?.head ?? context.sha }, report);
  return report;
}

function entryOf({ path }: Job, { cluster, selection }: ClusterSpecs): Entry {
  return { cluster: cluster.name, path: selection ? path : posix.dirname(cluster.origin.file) };
}

function tellsOf(entry: Entry, { file, cluster = entry.cluster }: Problem): boolean {
  return cluster === entry.cluster && isUnder(entry.path, file);
}

function isUnder(path: string, file = ''): boolean {
  return file !== '' && (path === '.' || `${file}/`.startsWith(`${path}/`));
}

/** Those that the pull request changes or removes, and those whose comment a later commit may have made untrue. */
async function toPlan(job: Job, pull: OpenPull, { tree, now, base }: Comparison): Promise<Entry[]> {
  const comments = await job.ask((github) => ownComments(github, pull.number));
  const commented = new Set(comments.map(({ cluster }) => cluster));
  const present = tree.clusters.filter(
    (specs) => differs(specs, now, base.fingerprints) || commented.has(specs.cluster.name),
  );
  const missing = missingFrom(tree, base.tree);
  const removed = base.tree.clusters.filter(({ cluster }) => missing.includes(cluster));
  const known = new Set([...tree.clusters, ...removed].map(({ cluster }) => cluster.name));
  const withdrawn = comments.filter(({ cluster, file }) => !known.has(cluster) && isSelected(job, cluster, file));
  return [
    ...[...present, ...removed].map((specs) => entryOf(job, specs)),
    ...withdrawn.map(({ cluster, path }) => ({ cluster, path })),
  ];
}

function isSelected({ path, cluster }: Job, name: string, file: string): boolean {
  return (cluster ?? name) === name && isUnder(path, file);
}

/**
 * Those that are not as their last good deployment left them, which covers dropped and failed runs. Also those that
 * this push changes: it may undo a commit whose run has yet to deploy.
 */
async function toApply(job: Job, { tree, now, base }: Comparison): Promise<Entry[]> {
  const commits = new Map([[base.sha, base]]);
  async function isDeployed(specs: ClusterSpecs): Promise<boolean> {
    const sha = await job.ask((github) => deployedCommit(github, specs));
    if (sha === undefined) return false;
    const deployed = commits.get(sha) ?? (await specsAt(job, sha));
    commits.set(sha, deployed);
    return !differs(specs, now, deployed.fingerprints);
  }

  const entries: Entry[] = [];
  for (const specs of tree.clusters) {
    if (differs(specs, now, base.fingerprints) || !(await isDeployed(specs))) entries.push(entryOf(job, specs));
  }
  return entries;
}
