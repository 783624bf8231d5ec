import { type Context, Hono } from 'hono';
import { isRecord, timestamp } from '../../values.ts';
import { commentBody } from '../bodies.ts';
import { Failure, notFound, validationFailed } from '../failure.ts';
import { readJson } from '../json-body.ts';
import { type Comment, findPull, type Pull, type Site } from '../site.ts';
import { authorise } from './authorise.ts';
import { pageOf } from './paging.ts';

const MOST_CHARACTERS = 65_536;

export function commentRoutes(site: Site): Hono {
  const routes = new Hono();

  routes.get('/issues/:number/comments', (c) => {
    authorise(site, c, 'pull-requests');
    const pull = findPull(site, c.req.param('number'));
    return c.json(pageOf(c, pull.comments).map((comment) => commentBody(site, pull, comment)));
  });

  routes.post('/issues/:number/comments', async (c) => {
    const { account } = authorise(site, c, 'pull-requests');
    const pull = findPull(site, c.req.param('number'));
    const body = await readText(c);
    const now = timestamp();
    const comment = { id: ++site.lastCommentId, author: account, body, createdAt: now, updatedAt: now };
    pull.comments.push(comment);
    pull.updatedAt = now;
    return c.json(commentBody(site, pull, comment), 201);
  });

  routes.get('/issues/comments/:id', (c) => {
    authorise(site, c, 'pull-requests');
    const { pull, comment } = findComment(site, c.req.param('id'));
    return c.json(commentBody(site, pull, comment));
  });

  // Whoever has write access may edit anyone's comment, and the author stays.
  routes.patch('/issues/comments/:id', async (c) => {
    authorise(site, c, 'pull-requests');
    const { pull, comment } = findComment(site, c.req.param('id'));
    comment.body = await readText(c);
    comment.updatedAt = timestamp();
    return c.json(commentBody(site, pull, comment));
  });

  routes.delete('/issues/comments/:id', (c) => {
    authorise(site, c, 'pull-requests');
    const { pull, comment } = findComment(site, c.req.param('id'));
    pull.comments = pull.comments.filter((other) => other !== comment);
    return c.body(null, 204);
  });

  return routes;
}

function findComment(site: Site, id: string): { pull: Pull; comment: Comment } {
  for (const pull of site.pulls) {
    const comment = pull.comments.find((candidate) => String(candidate.id) === id);
    if (comment) return { pull, comment };
  }
  throw notFound();
}

async function readText(c: Context): Promise<string> {
  const json = await readJson(c);
  const body = isRecord(json) ? json.body : undefined;
  if (typeof body !== 'string') throw new Failure(422, 'Invalid request.\n\n"body" wasn\'t supplied.');
  if (body.trim() === '') throw invalid('Body cannot be blank');
  if (Array.from(body).length > MOST_CHARACTERS) {
    throw invalid(`Body is too long (maximum is ${MOST_CHARACTERS} characters)`);
  }
  return body;
}

function invalid(message: string): Failure {
  return validationFailed('IssueComment', { code: 'unprocessable', field: 'data', message });
}
