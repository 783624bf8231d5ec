// Each change to a service is stopped dead at every write, and then finished or reverted.
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { diskName, scrubName } from '../../packages/core/src/model/names.ts';
import { eventually, useWorld } from '../../packages/core/test/world.ts';
import { apply, CLUSTER, describePoint, newConsent, newNamespace, runAndCrash, type CrashPoint } from './crash-run.ts';
import { figure, LONG, SEED } from './form.ts';
import { Ledger } from './ledger.ts';
import { SCENARIOS, SCRUB_RULE, type Scenario } from './scenarios.ts';
import { look, ROOMY_CLUSTER, sweep } from './view.ts';

const SIDE_BY_SIDE = 24;
const world = useWorld();
const writesOf = new Map<Scenario, string[]>();

interface Case {
  scenario: Scenario;
  point?: CrashPoint;
  revert?: boolean;
  isSlow?: boolean;
}

/** Cases of one command. Answers what each one wrote. */
async function runCases(given: Case[]): Promise<string[][]> {
  const cases = given.map((one) => ({ ...one, ledger: new Ledger(newNamespace()), faults: [] as string[] }));
  const namespaces = cases.map(({ ledger }) => ledger.namespace);
  const [{ command }] = cases.map(({ scenario }) => scenario);
  type Running = (typeof cases)[number];

  async function run(what, options = {}) {
    const outcomeOf = await runAndCrash(world, what, options);
    expect(outcomeOf(CLUSTER).errors).toEqual([]);
    const view = await look(world, { plan: false });
    for (const { ledger, faults } of cases)
      faults.push(...outcomeOf(ledger.namespace).errors, ...ledger.checkNothingLost(view));
    return (one: Running) => outcomeOf(one.ledger.namespace);
  }
  async function merge(among: Running[], specOf: (one: Running) => Scenario['before']) {
    for (const one of among) await world.write(one.ledger.declare(specOf(one)));
  }
  const commandFor = (among: Running[]) => (_, options) =>
    command?.(world, { ...options, namespaces: among.map(({ ledger }) => ledger.namespace) }) ?? apply(world, options);

  try {
    await merge(cases, ({ scenario }) => scenario.before);
    if (cases.some(({ scenario }) => scenario.before.length > 0)) await run(apply);
    const start = await look(world, { plan: false });
    await Promise.all(cases.map(async ({ scenario, ledger }) => scenario.prepare?.(world, ledger, start)));
    await merge(cases, ({ scenario, ledger }) => scenario.after(ledger.namespace));
    if (command) {
      await run(apply);
      await eventually(async () =>
        expect((await world.resources('disks')).filter((disk) => 'managedBy' in disk)).toEqual([]),
      );
      for (const { ledger } of cases) for (const volume of ['log', 'spare']) ledger.giveUp(`${volume}-db-0`);
    }

    const points = new Map(cases.flatMap(({ ledger, point }) => (point ? [[ledger.namespace, point] as const] : [])));
    const scrubOf = (namespace) =>
      scrubName(diskName('prod', { namespace, service: 'clone', volume: 'data', replica: 0 }));
    const aliases = new Map(namespaces.map((namespace) => [scrubOf(namespace), namespace]));
    const first = await run(commandFor(cases), { points, aliases });

    const [reverting, resuming] = [cases.filter(({ revert }) => revert), cases.filter(({ revert }) => !revert)];
    if (points.size > 0) {
      await merge(reverting, ({ scenario }) => scenario.before);
      const second = await run(commandFor(resuming));
      if (command) await run(apply);
      for (const one of resuming) one.faults.push(...newConsent(first(one).changes, second(one).changes));
      for (const one of reverting.filter((other) => second(other).changes.some(({ risk }) => risk === 'data-loss')))
        one.faults.push('its revert is data-loss');
    }

    const view = await look(world);
    for (const one of cases) {
      const { scenario, ledger, revert = false, faults } = one;
      faults.push(...ledger.checkConverged(view));
      if (faults.length === 0) faults.push(...[scenario.check?.(world, ledger, view, revert) || []].flat());
      if (first(one).crashed) figure(`crash: points in ${one.isSlow ? 'a slow Azure' : scenario.name}`);
      figure('crash: journal lines checked', ledger.lineCount);
    }
    const title = (one: Running) =>
      `${one.scenario.name}, ${one.point ? describePoint(one.point) : 'no crash'} (${first(one).writes.at(-1)}), ${one.revert ? 'reverted' : 'finished'}`;
    const faults = cases.flatMap((one) => [...new Set(one.faults)].map((fault) => `${title(one)}: ${fault}`));
    if (faults.length > 0) expect.fail(faults.join('\n'));
    if (points.size > 0) expect(cases.some((one) => first(one).crashed)).toBe(true);
    return cases.map((one) => first(one).writes);
  } finally {
    await sweep(world, namespaces);
  }
}

async function runAll(cases: Case[]): Promise<Map<Case, string[]>> {
  const written = new Map<Case, string[]>();
  for (const alike of Map.groupBy(cases, ({ scenario }) => scenario.command).values()) {
    const size = Math.ceil(alike.length / Math.ceil(alike.length / SIDE_BY_SIDE));
    for (let start = 0; start < alike.length; start += size) {
      const batch = alike.slice(start, start + size);
      for (const [index, writes] of (await runCases(batch)).entries()) written.set(batch[index], writes);
    }
  }
  return written;
}

/** Each write is finished from both kinds of crash, and reverted from one. The seed says which. */
function everyCase(scenario: Scenario): Case[] {
  const writes = writesOf.get(scenario)!.length;
  return Array.from({ length: writes }, (_, index) => index + 1).flatMap((write) => [
    { scenario, point: { write, answerLost: true } },
    ...(write < writes ? [{ scenario, point: { write, answerLost: false } }] : []),
    { scenario, point: { write, answerLost: write === writes || (write + SEED) % 2 === 0 }, revert: true },
  ]);
}

beforeAll(async () => {
  await world.converge({ 'cluster.yaml': ROOMY_CLUSTER });
  await world.control('POST', '/jobs', SCRUB_RULE);
  for (const [{ scenario }, writes] of await runAll(SCENARIOS.map((one) => ({ scenario: one }))))
    writesOf.set(scenario, writes);
}, 600_000);

if (LONG) {
  test.each(SCENARIOS.map((scenario) => [scenario.name, scenario] as const))(
    '%s survives a crash at every write',
    async (_, scenario) => {
      await runAll(everyCase(scenario));
    },
  );

  // Last, as it leaves the clock slow.
  test('each change survives a crash whose operation is still going on in Azure', async () => {
    await world.control('PUT', '/clock', { timeScale: 0.5 });
    const inAzure = (scenario: Scenario) =>
      writesOf.get(scenario)!.flatMap((write, index) => (write.includes('/subscriptions/') ? index + 1 : []));
    const cases = SCENARIOS.flatMap((scenario) =>
      inAzure(scenario).flatMap((write) =>
        [false, true].map((revert) => ({ scenario, point: { write, answerLost: true }, revert, isSlow: true })),
      ),
    );
    await runAll(cases);
  });
} else {
  test('each change survives a crash at some of its writes', { timeout: 600_000 }, async () => {
    const some = (scenario: Scenario, index: number) =>
      fc.sample(fc.noBias(fc.constantFrom(...everyCase(scenario))), {
        seed: SEED + index,
        numRuns: 2,
      });
    await runAll((await Promise.all(SCENARIOS.map(some))).flat());
  });
}
