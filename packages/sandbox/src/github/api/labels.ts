import { Hono } from 'hono';
import { isRecord } from '../../values.ts';
import { labelBodies } from '../bodies.ts';
import { Failure, validationFailed } from '../failure.ts';
import { isNameList, readJson } from '../json-body.ts';
import { addLabels, findPull, type Site } from '../site.ts';
import { authorise } from './authorise.ts';
import { pageOf } from './paging.ts';

const LONGEST_NAME = 50;

export function labelRoutes(site: Site): Hono {
  const routes = new Hono();

  routes.get('/issues/:number/labels', (c) => {
    authorise(site, c, 'pull-requests');
    return c.json(pageOf(c, labelBodies(site, findPull(site, c.req.param('number')))));
  });

  routes.on(['POST', 'PUT'], '/issues/:number/labels', async (c) => {
    authorise(site, c, 'pull-requests');
    const pull = findPull(site, c.req.param('number'));
    const json = await readJson(c);
    const names = isRecord(json) ? json.labels : json;
    if (!isNameList(names) || names.some((name) => name.length > LONGEST_NAME)) {
      throw validationFailed('Label', { field: 'name' });
    }
    if (c.req.method === 'PUT') pull.labels = [];
    addLabels(pull, names);
    return c.json(labelBodies(site, pull));
  });

  routes.delete('/issues/:number/labels/:name', (c) => {
    authorise(site, c, 'pull-requests');
    const pull = findPull(site, c.req.param('number'));
    const kept = pull.labels.filter((label) => label.toLowerCase() !== c.req.param('name').toLowerCase());
    if (kept.length === pull.labels.length) throw new Failure(404, 'Label does not exist');
    pull.labels = kept;
    return c.json(labelBodies(site, pull));
  });

  return routes;
}
