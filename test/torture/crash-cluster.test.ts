// A first apply and a destroy are stopped dead at every write to the cluster itself, and then finished or reverted.
// Each case needs a control plane of its own, so they run one after another.
import { afterEach, beforeAll, expect, test } from 'vitest';
import { clusterYaml, eventually, useWorld } from '../../packages/core/test/world.ts';
import { apply, CLUSTER, newConsent, newNamespace, runAndCrash, type Command, type CrashPoint } from './crash-run.ts';
import { figure, LONG, SEED } from './form.ts';
import { Ledger } from './ledger.ts';
import { look } from './view.ts';

const world = useWorld();
const destroy: Command = (_, options) => world.destroy(options);
const destroyWithData: Command = (_, options) => world.destroy({ ...options, deleteData: true });
let ledger: Ledger;

async function start(): Promise<void> {
  ledger = new Ledger(newNamespace());
  await world.write({ cases: null });
  await world.write(
    ledger.declare([{ name: 'db', replicas: 1, volumes: [{ name: 'data', sizeGiB: 8, profile: 'database' }] }]),
  );
}

async function run(command: Command, point?: CrashPoint) {
  const outcomeOf = await runAndCrash(world, command, { points: new Map(point && [[CLUSTER, point]]) });
  const [cluster, service] = [outcomeOf(CLUSTER), outcomeOf(ledger.namespace)];
  expect([...cluster.errors, ...service.errors].join('\n')).toBe('');
  if (command !== destroyWithData) expect(ledger.checkNothingLost(await look(world, { plan: false }))).toEqual([]);
  return { crashed: cluster.crashed, changes: [...cluster.changes, ...service.changes] };
}

/** Whether it wrote often enough to crash. */
async function crashAndFinish(name: string, command: Command, point: CrashPoint): Promise<boolean> {
  const { crashed, changes } = await run(command, point);
  if (!crashed) return false;
  figure(`crash: points in ${name}`);
  const second = await run(command);
  // The first writes take the lock, and come before there is a plan to consent to.
  if (changes.length > 0) expect(newConsent(changes, second.changes)).toEqual([]);
  return true;
}

async function expectRunning(): Promise<void> {
  expect(ledger.checkConverged(await look(world))).toEqual([]);
  expect(await world.resources('managedClusters')).toHaveLength(1);
}

async function expectLeft(...types: string[]): Promise<void> {
  expect((await world.resources()).map(({ type }) => type.split('/').at(-1)?.toLowerCase() ?? '').toSorted()).toEqual(
    types,
  );
}

/** Goes through write 1, 2, … until a run ends before its crash. */
async function atEveryWrite(attempt: (write: number) => Promise<boolean>): Promise<void> {
  for (let write = 1; ; write += 1) {
    const crashed = await attempt(write).catch((cause: Error) => {
      cause.message = `At write ${write}: ${cause.message}${'actual' in cause ? `\n${String(cause.actual)}` : ''}`;
      throw cause;
    });
    if (!crashed) return expect(write).toBeGreaterThan(5);
  }
}

async function lifeOfCluster(point: CrashPoint): Promise<boolean> {
  await start();
  const crashes = [await crashAndFinish('a first apply', apply, point)];
  await expectRunning();
  // A destroy has about half the writes of a first apply, so the two kinds share the clusters.
  const early = { ...point, write: Math.ceil(point.write / 2) };
  if (point.write % 2 === 1) {
    crashes.push(await crashAndFinish('destroy', destroy, early));
    await expectLeft('disks', 'resourcegroups');
    await run(destroyWithData);
  } else crashes.push(await crashAndFinish('destroy --delete-data', destroyWithData, early));
  await expectLeft();
  figure('crash: journal lines checked', ledger.lineCount);
  return crashes.includes(true);
}

beforeAll(() => world.write({ 'cluster.yaml': clusterYaml() }));
afterEach(() => world.destroy({ deleteData: true }));

if (LONG) {
  test('a first apply and a destroy are finished from every write', () =>
    // The answer is lost for one pair of writes and not for the next, and the seed says which comes first.
    atEveryWrite((write) => lifeOfCluster({ write, answerLost: (Math.ceil(write / 2) + SEED) % 2 === 0 })));

  test('a first apply is taken back from every write', () =>
    atEveryWrite(async (write) => {
      await start();
      const { crashed } = await run(apply, { write, answerLost: (Math.ceil(write / 2) + SEED) % 2 === 1 });
      if (crashed) figure('crash: points in a first apply');
      await run(destroyWithData);
      await expectLeft();
      return crashed;
    }));

  test('a destroy is taken back from every write', async () => {
    await start();
    await run(apply);
    await atEveryWrite(async (write) => {
      const { crashed } = await run(destroy, { write, answerLost: (write + SEED) % 2 === 1 });
      if (crashed) figure('crash: points in destroy');
      // Until Azure has finished a deletion, an apply is refused.
      await eventually(async () => expect(JSON.stringify(await world.resources())).not.toContain('"Deleting"'));
      await run(apply);
      await expectRunning();
      return crashed;
    });
  });
} else {
  test('a first apply and a destroy are finished after a crash', async () => {
    expect(await lifeOfCluster({ write: 9, answerLost: true })).toBe(true);
  });
}
