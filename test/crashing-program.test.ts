// What an apply, doctor and the Action say of a real program that exits.
import { beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import * as berth from '../packages/core/src/index.ts';
import { formatProblems } from '../packages/core/src/internal.ts';
import { renderPreset } from '../packages/core/src/model/internal.ts';
import { clusterYaml, errorsOf, eventually, useWorld } from '../packages/core/test/world.ts';
import { describeWithContainers } from './test-programs.ts';

const REASON = 'Database is uninitialized and password option is not specified';

function preset(name, key: string, edit) {
  const [namespace, service] = key.split('/');
  const document = parse(renderPreset({ preset: name, name: service, namespace }));
  edit(document.spec);
  return stringify(document);
}

const FILES = {
  'cluster.yaml': clusterYaml(),
  // With no probe either, it is Ready for a moment after each start.
  'mysql.yaml': preset('mysql', 'shop/db', (spec) => [delete spec.env, delete spec.podTemplate]),
  // Redis quotes the line of its configuration that it refuses.
  'redis.yaml': preset('redis', 'shop/cache', (spec) => {
    spec.env.OWNER = 'written-in-the-spec';
    spec.args.push('$(OWNER)');
  }),
};

describeWithContainers('mysql', 'redis')('a program that exits', () => {
  const world = useWorld({ containers: true });
  const shown = (report: berth.Report, service: string) =>
    formatProblems(
      errorsOf(report).filter((problem) => problem.service === service),
      { colour: false },
    );

  async function github(path: string) {
    const { GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_TOKEN } = world.sandbox.env;
    const headers = { authorization: `token ${GITHUB_TOKEN}` };
    const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, { headers });
    expect(response.status).toBe(200);
    return response.json();
  }

  beforeAll(async () => {
    await world.converge({ 'cluster.yaml': FILES['cluster.yaml'] });
    await world.write(FILES);
    await eventually(async () => {
      expect(errorsOf(await world.apply({ timeoutMs: 2000 }))).toHaveLength(2);
      const pods = await world.kube().list('Pod', 'shop');
      expect(pods.map(({ status }) => status?.containerStatuses?.[0].lastState?.terminated?.exitCode)).toEqual([1, 1]);
    });
  });

  test("the Action fails with the program's reason in the job's log, and nowhere else", async () => {
    const { number } = await world.control('POST', '/pulls', { files: FILES, run: false });
    const { log, ...job } = await world.control('POST', `/pulls/${number}/merge`, { inputs: { timeout: '2s' } });

    expect(job.exitCode).toBe(1);
    expect(log.split('\n').filter((line) => line.includes(REASON))).toEqual([expect.stringMatching(/^\| /)]);
    expect(job.comments.join()).toContain('exits with code 1');
    const [deployment] = await github('deployments?task=berth:apply');
    const stored = [job, await github(`deployments/${deployment.id}/statuses`), await github('issues')];
    expect(JSON.stringify(stored)).not.toContain(REASON);
  });

  test('doctor shows the last lines, with the values of the variables hidden', async () => {
    const password = atob((await world.kube().get('Secret', 'shop/cache')).data!.password);
    const reports: berth.Report[] = [];

    // MySQL has no crash to show in the moment in which it is Ready.
    await eventually(async () => {
      const report = await berth.doctor(await world.tree(), { cloud: world.cloud });
      reports.push(report);
      expect(shown(report, 'shop/db')).toContain(REASON);
      expect(await world.kube().kubectl('logs', '-n', 'shop', 'cache-0', '--previous')).toContain(password);
      expect(shown(report, 'shop/cache')).toMatch(/requirepass "\(hidden\)" "\(hidden\)"/);
    });
    expect(JSON.stringify(reports)).not.toMatch(new RegExp(`${password}|written-in-the-spec`));
  });
});
