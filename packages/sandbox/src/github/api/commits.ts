import { posix } from 'node:path';
import { Hono } from 'hono';
import { commitBody, contentFields, refBody } from '../bodies.ts';
import { Failure, notFound } from '../failure.ts';
import {
  ancestry,
  changedFiles,
  commitsBetween,
  findCommit,
  findRef,
  mergeBase,
  readCommit,
  readFileAt,
} from '../history.ts';
import type { Site } from '../site.ts';
import { authorise } from './authorise.ts';
import { pageNumber, pageOf } from './paging.ts';

const MOST_FILES = 300;
const MOST_UNPAGED_COMMITS = 250;

export function commitRoutes(site: Site): Hono {
  const routes = new Hono();
  const { repository } = site;

  routes.get('/git/ref/:ref{.+}', async (c) => {
    authorise(site, c, 'contents');
    const ref = `refs/${c.req.param('ref')}`;
    const sha = await findRef(repository, ref);
    if (!sha) throw notFound();
    return c.json(refBody(site, ref, sha));
  });

  routes.get('/commits', async (c) => {
    authorise(site, c, 'contents');
    const sha = await findCommit(repository, c.req.query('sha') ?? 'main');
    if (!sha) throw notFound();
    return c.json(pageOf(c, await ancestry(repository, sha)).map((commit) => commitBody(site, commit)));
  });

  routes.get('/commits/:ref', async (c) => {
    authorise(site, c, 'contents');
    const sha = await findCommit(repository, c.req.param('ref'));
    if (!sha) throw new Failure(422, `No commit found for SHA: ${c.req.param('ref')}`);
    return c.json(commitBody(site, await readCommit(repository, sha)));
  });

  routes.get('/compare/:range{.+}', async (c) => {
    authorise(site, c, 'contents');
    const names = c.req.param('range').split('...');
    const [base, head] = await Promise.all(names.map((name) => findCommit(repository, name)));
    if (!base || !head || names.length !== 2) throw notFound();
    const ahead = await commitsBetween(repository, base, head);
    const behind = await commitsBetween(repository, head, base);
    const paged = c.req.query('page') !== undefined || c.req.query('per_page') !== undefined;
    const commits = paged ? pageOf(c, ahead) : ahead.slice(-MOST_UNPAGED_COMMITS);
    return c.json({
      status: comparisonStatus(ahead.length, behind.length),
      ahead_by: ahead.length,
      behind_by: behind.length,
      total_commits: ahead.length,
      base_commit: commitBody(site, await readCommit(repository, base)),
      merge_base_commit: commitBody(site, await readCommit(repository, await mergeBase(repository, base, head))),
      commits: commits.map((commit) => commitBody(site, commit)),
      files: pageNumber(c) === 1 ? (await changedFiles(repository, base, head)).slice(0, MOST_FILES) : undefined,
    });
  });

  routes.get('/contents/:path{.+}', async (c) => {
    authorise(site, c, 'contents');
    const [path, ref] = [c.req.param('path'), c.req.query('ref') ?? 'main'];
    const commit = await findCommit(repository, ref);
    if (!commit) throw new Failure(404, `No commit found for the ref ${ref}`);
    const file = await readFileAt(repository, commit, path);
    if (!file) throw notFound();
    if (/vnd\.github(\.v3)?\.raw/.test(c.req.header('accept') ?? '')) return c.text(file.text);
    const name = posix.basename(path);
    return c.json({ type: 'file', name, path, sha: file.sha, ...contentFields(Buffer.from(file.text)) });
  });

  return routes;
}

function comparisonStatus(ahead: number, behind: number): string {
  if (ahead > 0) return behind > 0 ? 'diverged' : 'ahead';
  return behind > 0 ? 'behind' : 'identical';
}
