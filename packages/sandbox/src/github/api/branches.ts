import { Hono } from 'hono';
import * as z from 'zod';
import { MAIN } from '../accounts.ts';
import { refBody } from '../bodies.ts';
import type { Checks } from '../checks.ts';
import { Failure } from '../failure.ts';
import { git } from '../git.ts';
import { commitsBetween, findRef } from '../history.ts';
import { isObject } from '../objects.ts';
import type { Site } from '../site.ts';
import { authorise } from './authorise.ts';
import { readFields } from './fields.ts';
import { openPullOf, setHead } from './new-pulls.ts';

export function branchRoutes(site: Site, checks: Checks): Hono {
  const routes = new Hono();
  const { repository } = site;

  async function requireCommit(sha: string): Promise<void> {
    if (!(await isObject(repository, sha, 'commit'))) throw new Failure(422, 'Object does not exist');
  }

  routes.post('/git/refs', async (c) => {
    authorise(site, c, 'contents');
    const { ref, sha } = await readFields(c, z.object({ ref: z.string(), sha: z.string() }));
    const invalid = new Failure(422, `${ref} is not a valid ref name.`);
    if (!/^refs\/(?:heads|tags)\//.test(ref)) throw invalid;
    await git(repository.path, ['check-ref-format', ref]).catch(() => Promise.reject(invalid));
    await requireCommit(sha);
    await repository.exclusively(async () => {
      if (await findRef(repository, ref)) throw new Failure(422, 'Reference already exists');
      // As when a/b is asked for and a is a branch.
      await repository.setRef(ref, sha).catch(() => Promise.reject(new Failure(422, 'Reference update failed')));
    });
    return c.json(refBody(site, ref, sha), 201);
  });

  routes.patch('/git/refs/:ref{.+}', async (c) => {
    const { account } = authorise(site, c, 'contents');
    const ref = `refs/${c.req.param('ref')}`;
    const { sha, force } = await readFields(c, z.object({ sha: z.string(), force: z.boolean().default(false) }));
    await requireCommit(sha);
    if (ref === MAIN) throw new Failure(422, 'Changes must be made through a pull request.');
    const { pull, before } = await repository.exclusively(async () => {
      const old = ref.startsWith('refs/pull/') ? undefined : await findRef(repository, ref);
      if (!old) throw new Failure(422, 'Reference does not exist');
      const lost = await commitsBetween(repository, sha, old);
      if (lost.length > 0 && !force) throw new Failure(422, 'Update is not a fast forward');
      await repository.setRef(ref, sha);
      const open = old === sha ? undefined : openPullOf(site, ref.replace('refs/heads/', ''));
      if (open) await setHead(site, open, sha);
      return { pull: open, before: old };
    });
    // What a job's own token does starts no workflow.
    if (pull && account.type !== 'Bot') await checks.plan(pull, { action: 'synchronize', before, after: sha });
    return c.json(refBody(site, ref, sha));
  });

  return routes;
}
