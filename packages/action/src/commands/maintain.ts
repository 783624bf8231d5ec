import { isDeepStrictEqual } from 'node:util';
import { context } from '@actions/github';
import { type Cloud, hasErrors, history, maintain, plan, type Problem, type Report, type Tree } from '@aks-berth/core';
import { formatChanges, formatPlan } from '@aks-berth/core/internal';
import { explain } from '../github/client.ts';
import { settleIssue } from '../github/cluster-issue.ts';
import { provenanceOf } from '../github/event.ts';
import type { Job } from '../job.ts';
import { log, LOG_STYLE } from '../log.ts';
import { type Page, pagesOf } from '../page.ts';
import { publish, withProblems } from '../publish.ts';
import { requireMergedSpecs } from '../review/merged-specs.ts';
import { withoutOutdated } from '../review/outdated.ts';
import { withSignIn } from '../sign-in.ts';
import { loadSpecs } from '../specs/load.ts';

const BUSY = 'cluster-busy';

/** What keeps a cluster's issue open. The first that holds gives the title; the body is the cluster's whole page. */
const CONCERNS: { holds(page: Page): boolean; title: string }[] = [
  {
    holds: ({ problems }) => problems.some(({ code }) => code.startsWith('auto-grow-')),
    title: 'has a volume that is nearly full',
  },
  { holds: ({ cluster }) => Boolean(cluster?.changes.length), title: 'has drifted from its specs' },
  { holds: ({ problems }) => hasErrors(problems), title: 'fails its scheduled check' },
];

export async function runMaintain(job: Job): Promise<Report> {
  await requireMergedSpecs(job);
  const { tree, warnings } = await withoutOutdated(job, await loadSpecs(job, job.workspace));
  const report = await withSignIn(job, tree, async (cloud) => {
    const { signal, timeoutMs } = job;
    const upkeep = await maintain(tree, { cloud, signal, timeoutMs, provenance: await provenanceOf(job) });
    log(formatChanges(upkeep, LOG_STYLE));
    const checked = await check(tree, cloud, signal);
    return withProblems(
      checked,
      upkeep.problems.filter((problem) => !checked.problems.some((told) => isDeepStrictEqual(told, problem))),
    );
  });
  log(formatPlan(report, LOG_STYLE));
  if (job.signal.aborted) return report;
  const trouble: Problem[] = [];
  for (const page of pagesOf(report)) trouble.push(...(await tell(job, tree, page)));
  return publish({ command: 'maintain', sha: context.sha }, withProblems(report, [...warnings, ...trouble]));
}

/** A cluster in the middle of an apply differs from its specs too, and that is no drift. */
async function check(tree: Tree, cloud: Cloud, signal: AbortSignal): Promise<Report> {
  const report = await plan(tree, { cloud, signal });
  const changed = new Set(report.clusters.filter(({ changes }) => changes.length > 0).map(({ file }) => file));
  const clusters = tree.clusters.filter(({ cluster }) => changed.has(cluster.origin.file));
  const locked = (await history({ clusters, problems: [] }, { cloud, signal })).clusters.filter(({ lock }) => lock);
  return withProblems(
    report,
    locked.map(({ name, lock }) => ({
      severity: 'warning',
      code: BUSY,
      cluster: name,
      message: `${name} is being changed by ${lock?.holder}, so its issue is left as it is.\nThe next run checks it again.`,
    })),
  );
}

async function tell(job: Job, tree: Tree, page: Page): Promise<Problem[]> {
  const cluster = tree.clusters.find((specs) => specs.cluster.origin.file === page.file)?.cluster;
  if (!cluster || page.problems.some(({ code }) => code === BUSY)) return [];
  const concern = CONCERNS.find((one) => one.holds(page));
  const title = concern && `Berth: ${page.name} ${concern.title}`;
  try {
    await job.ask((github) =>
      settleIssue(github, cluster, { run: { command: 'maintain', sha: context.sha }, page, title }),
    );
    return [];
  } catch (error) {
    const { cause, fix } = explain(error, 'issues: write');
    const message = `The issue of ${page.name} was not brought up to date: ${cause}. The job summary has the report.\n${fix}`;
    // Nobody reads a scheduled run that passes.
    return [{ severity: concern ? 'error' : 'warning', code: 'issue-not-written', cluster: page.name, message }];
  }
}
