// Several writers at once, on one cluster, in order.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { maintain, type Report } from '../../packages/core/src/index.ts';
import { diskOf, expectMoved, written } from '../../packages/core/test/journals.ts';
import { changesOf, clusterYaml, errorsOf, eventually, serviceYaml, useWorld } from '../../packages/core/test/world.ts';
import { figure, LONG } from './form.ts';
import { Ledger } from './ledger.ts';
import type { ServiceSpec } from './specs.ts';
import { look } from './view.ts';
import { Wire } from './wire.ts';

const CLI = fileURLToPath(new URL('../../packages/cli/dist/berth.js', import.meta.url));
const [RIVALS, ROUNDS] = LONG ? [10, 3] : [4, 1];
const PATIENT = { allow: ['downtime'], timeoutMs: 600_000 };
const world = useWorld();
const ledger = new Ledger('race');

function db(zone: number): ServiceSpec[] {
  const volumes = ['data', 'log'].map((name) => ({ name, sizeGiB: 8, profile: 'database' as const }));
  return [{ name: 'db', replicas: 2, placement: { 0: zone }, volumes }];
}

/** Fails unless all succeed, and no run writes to a volume between two such writes of another. */
async function race(
  runs: (() => Promise<Report>)[],
  volumes = /\/(disks|snapshots|persistentvolume(claim)?s|pods)\//i,
) {
  const turns: number[] = [];
  const reports = await Promise.all(
    runs.map((run, index) =>
      new Wire(({ path, isWrite }) => {
        if (isWrite && volumes.test(path) && turns.at(-1) !== index) turns.push(index);
        return 'send';
      }).carry(run),
    ),
  );
  expect(turns, 'runs that wrote to the volumes').toEqual([...new Set(turns)]);
  expect(turns).not.toEqual([]);
  expect(reports.flatMap(errorsOf)).toEqual([]);
  figure('races: runs', runs.length);
  return reports;
}

const applies = (count: number) => Array.from({ length: count }, () => () => world.apply(PATIENT));

test('applies that race for a new cluster make one of everything', { timeout: 600_000 }, async () => {
  const storageProfiles = { fast: { sku: 'PremiumV2_LRS' } };
  const nodePools = [{ name: 'system', vmSize: 'Standard_D8s_v5' }];
  await world.write({ 'cluster.yaml': clusterYaml({ nodePools, storageProfiles }), ...ledger.declare(db(1)) });
  // The empty disks are made while the cluster is, before there is a lock. Each run asks for the same ones.
  await race(applies(RIVALS), /\/persistentvolume(claim)?s\//);
  expect(await world.resources('managedClusters')).toHaveLength(1);
  expect(await world.resources('disks')).toHaveLength(4);
  expect(ledger.checkConverged(await look(world))).toEqual([]);
});

test('of applies that race for a move, one makes it', { timeout: 900_000 }, async () => {
  for (let round = 1; round <= ROUNDS; round += 1) {
    await world.write(ledger.declare(db((round % 3) + 1)));
    const reports = await race(applies(RIVALS));
    expect(reports.filter((report) => changesOf(report).length > 0)).toHaveLength(1);
    expect(ledger.checkConverged(await look(world))).toEqual([]);
  }
});

test('a move and maintain take turns on a full volume', { timeout: 900_000 }, async () => {
  const upkeep = { autoGrow: { limit: '1Ti' }, snapshots: { every: '24h', keep: 9 } };
  const spec = (zone) => ({ 'full.yaml': serviceYaml('full/db', { placement: { 0: zone } }, upkeep) });
  await world.converge(spec(1));
  for (let round = 1; round <= ROUNDS; round += 1) {
    const old = await diskOf(world, 'full/data-db-0');
    const size = Number(old.properties.diskSizeGB);
    await written(world, old);
    await world.control('PUT', `/disks/${old.name}/usage`, { usedGiB: size * 0.9 });
    await world.write(spec((round % 3) + 1));
    const upkeeper = async () => maintain(await world.tree(), { cloud: world.cloud, timeoutMs: PATIENT.timeoutMs });
    await race([upkeeper, ...applies(2), upkeeper]);
    // Whichever came first, the volume has grown once by the next maintain.
    expect(errorsOf(await upkeeper())).toEqual([]);
    expect((await expectMoved(world, 'full/data-db-0', old)).properties.diskSizeGB).toBe(size * 2);
    expect(changesOf(await world.plan())).toEqual([]);
  }
});

// It waits out a real Lease.
if (LONG) {
  test('a holder that is suspended past its Lease writes nothing when it wakes up', async () => {
    const spec = (profile) => ({ 'stall.yaml': serviceYaml('stall/db', {}, { profile }) });
    await world.converge(spec('database'));
    const old = await diskOf(world, 'stall/data-db-0');
    await written(world, old);
    await world.write(spec('fast'));

    // The copy does not end, so the holder stands right before its commit.
    await world.control('PUT', '/copies', { hold: true });
    const holder = spawn(process.execPath, [CLI, 'apply', '--yes', '--allow', 'downtime', '--json'], {
      cwd: world.specsDir,
      env: { PATH: process.env.PATH, ...world.sandbox.env },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    onTestFinished(() => void holder.kill('SIGKILL'));
    const [output, exit] = [text(holder.stdout), once(holder, 'exit')];
    await eventually(() => world.resource('disks', old.name.replace(/1$/, '2')));
    holder.kill('SIGSTOP');
    await world.control('PUT', '/copies', { hold: false });

    await world.converge({}, PATIENT);
    const history = () => world.kube().get('ConfigMap', 'berth-system/berth-history');
    const before = await history();
    expect(await world.writesOf(() => (holder.kill('SIGCONT'), exit))).toEqual([]);
    expect(errorsOf(JSON.parse(await output))).toMatchObject([{ code: 'lock-lost' }]);
    expect(await history()).toEqual(before);
    await expectMoved(world, 'stall/data-db-0', old);
    expect(changesOf(await world.plan())).toEqual([]);
    figure('races: suspended holders');
  });
}
