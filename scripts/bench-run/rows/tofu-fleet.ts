// OpenTofu fills a cluster like Berth's, and plans against it.
import type { Bench } from '../bench.ts';
import { secondsSince } from '../process.ts';
import { Site } from '../site.ts';
import { Tofu } from '../tofu.ts';
import { serviceFiles, servicesOf } from '../workload.ts';
import { firstApply } from './first-apply.ts';

const SETTINGS = { tofu: [], 'tofu-50': ['-parallelism=50'] };

type Tool = keyof typeof SETTINGS;

/** An apply that throttling fails is finished as its user would: at once, and with the defaults. The clock runs on. */
async function apply(bench: Bench, tofu: Tofu, tool: Tool): Promise<void> {
  const start = performance.now();
  try {
    await tofu.run(['apply', '-auto-approve', ...SETTINGS[tool]]);
  } catch (thrown) {
    if (!String(thrown).includes('429 Too Many Requests')) throw thrown;
    bench.record(`first-apply.${tool}.failed-after.seconds`, secondsSince(start));
    await tofu.run(['apply', '-auto-approve']);
  }
}

/** The plans of both settings run on the last cluster that the wider one fills. */
export async function measureTofuFleet(bench: Bench, tool: Tool): Promise<void> {
  const runs = bench.rows.has('first-apply') ? bench.repeats : 1;
  for (let done = 1; done <= runs; done += 1) {
    await using site = await Site.start();
    using tofu = await Tofu.at(site);
    const services = servicesOf(bench.services);
    await site.makeCluster(bench.services);
    await site.writeSpecs(serviceFiles(services));
    await tofu.configure(services);
    await tofu.run(['init']);
    await firstApply(bench, site, tool, () => apply(bench, tofu, tool));
    if (done < runs || tool !== 'tofu-50' || !bench.rows.has('plan')) continue;
    for (const changed of [false, true]) await measurePlans(bench, site, tofu, changed);
  }
}

async function measurePlans(bench: Bench, site: Site, tofu: Tofu, changed: boolean): Promise<void> {
  await tofu.configure(servicesOf(bench.services, { changed }));
  for (let round = 0; round < bench.repeats; round += 1) {
    for (const [tool, flags] of Object.entries(SETTINGS)) {
      const name = `plan.${changed ? 'changed' : 'unchanged'}.${tool}`;
      const requests = await site.armRequestsOf(async () => {
        const { seconds } = await tofu.run(['plan', '-detailed-exitcode', ...flags], changed ? 2 : 0);
        bench.record(`${name}.seconds`, seconds);
      });
      bench.record(`${name}.arm-requests`, requests.length);
    }
  }
}
