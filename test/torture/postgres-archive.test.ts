// A Postgres's archive while its store is down, when WAL is dropped, and after its region is lost. The tests run in order.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFailed, test, vi } from 'vitest';
import { maintain, render, type Report } from '../../packages/core/src/index.ts';
import {
  accessOf,
  archiveIn,
  asSuperuser,
  BACKUP,
  examine,
  nextSecond,
} from '../../packages/core/test/archive-world.ts';
import {
  describeWithPostgres,
  inMember,
  PATIENTLY,
  postgresYaml,
  primaryOf,
  sql,
  usePostgresWorld,
} from '../../packages/core/test/postgres-world.ts';
import { changesOf, clusterYaml, codesOf, errorsOf, outline, type World } from '../../packages/core/test/world.ts';
import { LONG } from './form.ts';

const SLOW = { timeout: 1_200_000 };
const DB = 'shop/db';
const ROWS = "SELECT string_agg(note, ' ' ORDER BY id) FROM notes";

function patiently<T>(check: () => Promise<T>) {
  return vi.waitFor(check, { timeout: 300_000, interval: 2000 });
}

function note(world: World, text: string) {
  return sql(world, DB, `INSERT INTO notes (note) VALUES ('${text}')`);
}

/** Each ends a WAL file of 16 MiB. */
function switchWal(world: World, times: number) {
  const once = ["SELECT pg_logical_emit_message(true, 'test', '')", 'SELECT pg_switch_wal()'];
  return asSuperuser(world, DB, ...Array.from({ length: times }, () => once).flat());
}

function examined(world: World, expected: object) {
  return patiently(async () => {
    const report = await examine(world);
    expect(archiveIn(report, DB)).toMatchObject(expected);
    return report;
  });
}

function uidsOf(world: World) {
  return world
    .kube()
    .pods('shop')
    .then((pods) => pods.map(({ uid }) => uid));
}

/** An apply that waits for a base backup cannot say what holds it up. */
async function showArchivists(world: World) {
  const kubectl = (...args: string[]) => world.kube().kubectl('-n', 'shop', ...args);
  console.log(await kubectl('get', 'configmap', 'db-archive-status', '-o', 'jsonpath={.data}'));
  for (const { name } of await world.kube().pods('shop'))
    console.log(await kubectl('logs', name, '--all-containers', '--prefix', '--tail=40'));
}

describe.runIf(LONG)('long form', () => {
  describeWithPostgres('three members', () => {
    const world = usePostgresWorld();
    // A quarter of this disk is 16 WAL files.
    const db = (spec: object = {}) => postgresYaml(DB, { size: '1Gi', ...spec });
    const moments = { duringOutage: '', inGap: '', afterGap: '' };

    test('backup is turned on under a running database', SLOW, async () => {
      await world.converge({ 'cluster.yaml': clusterYaml(), 'db.yaml': db() }, PATIENTLY);
      await sql(world, DB, "CREATE TABLE notes (id serial, note text); INSERT INTO notes (note) VALUES ('first')");

      await world.converge({ 'cluster.yaml': clusterYaml(BACKUP) }, PATIENTLY);

      const report = await examine(world);
      expect(archiveIn(report, DB)).toMatchObject({ state: 'current', window: [{ to: null }] });
      expect(codesOf(report).filter((code) => code.startsWith('archive'))).toEqual([]);
    });

    test('while the store is silent, commits go on, and a lost primary rejoins and leaves no gap', SLOW, async () => {
      await world.control('POST', '/storage/down', { how: 'silent' });
      await note(world, 'outage');
      await switchWal(world, 2);
      moments.duringOutage = await nextSecond(world, DB);
      expect(codesOf(await examined(world, { state: 'failing' }))).toContain('archive-failing');

      const old = await primaryOf(world, DB);
      const zone = (await world.kube().pods('shop')).find(({ name }) => `shop/${name}` === old)?.zone?.at(-1);
      await world.control('POST', `/zones/${zone}/down`, { how: 'kill', noticeSeconds: 0 });
      await patiently(async () => {
        const other = `shop/db-${old.endsWith('0') ? 1 : 0}`;
        const leader = JSON.parse(await inMember(world, other, 'patronictl', 'list', '-f', 'json'));
        expect(leader.filter(({ Role, Member }) => Role === 'Leader' && `shop/${Member}` !== old)).toHaveLength(1);
      });
      await world.control('POST', `/zones/${zone}/up`);
      await patiently(async () => {
        expect(await asSuperuser(world, DB, "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'")).toBe(
          '2',
        );
      });
      await note(world, 'failover');

      const pods = await uidsOf(world);
      await world.write({ 'db.yaml': db({ restore: { at: moments.duringOutage } }) });
      expect(errorsOf(await world.apply(PATIENTLY))).toMatchObject([
        { message: expect.stringContaining('Nothing was stopped') },
      ]);
      expect(await uidsOf(world)).toEqual(pods);
      await world.write({ 'db.yaml': db() });

      await world.control('POST', '/storage/up');
      await examined(world, { state: 'current', window: [{ to: null }], gaps: [] });
    });

    test('WAL beyond a quarter of the disk is dropped, and the gap is shown and refused', SLOW, async () => {
      await world.control('POST', '/storage/down');
      await switchWal(world, 2);
      await note(world, 'dropped');
      moments.inGap = await nextSecond(world, DB);
      await switchWal(world, 30);
      await examined(world, { state: 'failing', gaps: [{ to: null }] });
      await patiently(async () => {
        const waiting = "SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'";
        expect(Number(await asSuperuser(world, DB, waiting))).toBeLessThanOrEqual(17);
      });

      await world.control('POST', '/storage/up');
      const report = await examined(world, { state: 'current', gaps: [{ to: expect.any(String) }] });
      expect(codesOf(report)).toContain('archive-has-gap');
      await note(world, 'after');
      moments.afterGap = await nextSecond(world, DB);
      await note(world, 'last');

      await world.write({ 'db.yaml': db({ restore: { at: moments.inGap } }) });
      expect(errorsOf(await world.plan())).toMatchObject([{ message: expect.stringContaining('is in a gap') }]);
    });

    test('a restore that is interrupted is finished, and a second one goes forward again', SLOW, async () => {
      onTestFailed(() => showArchivists(world));
      await world.write({ 'db.yaml': db({ restore: { at: moments.duringOutage } }) });
      const consented = changesOf(await world.plan()).map(({ id }) => id);
      const stop = new AbortController();
      const onEvent = (event) => event.type === 'progress' && event.message.endsWith('is stopping') && stop.abort();
      expect(codesOf(await world.apply({ ...PATIENTLY, signal: stop.signal, onEvent }))).toContain('cancelled');
      expect(
        changesOf(await world.plan()).filter(({ id, risk }) => risk !== 'safe' && !consented.includes(id)),
      ).toEqual([]);
      await world.converge({}, PATIENTLY);
      expect(await sql(world, DB, ROWS)).toEqual(['first outage']);

      await world.converge({ 'db.yaml': db({ restore: { at: moments.afterGap } }) }, PATIENTLY);

      expect(await sql(world, DB, ROWS)).toEqual(['first outage failover dropped after']);
      expect(await world.disks('db')).toHaveLength(9);
    });
  });

  describeWithPostgres('one member', () => {
    const world = usePostgresWorld();
    const db = (spec: object = {}) => postgresYaml(DB, { replicas: 1, ...spec });
    const backUp = () => inMemberArchive('python3', '/etc/berth/settings/seal.py');

    function inMemberArchive(...command: string[]) {
      return world.kube().kubectl('exec', '-n', 'shop', 'db-0', '-c', 'archive', '--', ...command);
    }

    test('after a new key, maintain gives the running member a new signature', SLOW, async () => {
      await world.converge({ 'cluster.yaml': clusterYaml(BACKUP), 'db.yaml': db() }, PATIENTLY);
      await sql(world, DB, "CREATE TABLE notes (id serial, note text); INSERT INTO notes (note) VALUES ('first')");
      const pods = await uidsOf(world);
      const { token } = (await world.cloud.credential.getToken('https://management.azure.com/.default'))!;
      const url = `${world.cloud.endpoint}${(await world.resource('storageAccounts')).id}/regenerateKey?api-version=2025-01-01`;
      await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{"keyName":"key1"}' });
      await switchWal(world, 1);
      const report: Report = await examined(world, { state: 'failing' });
      expect(JSON.stringify(report)).not.toContain(
        new URLSearchParams((await accessOf(world, DB)).own?.signature).get('sig')?.slice(0, 8),
      );

      expect(errorsOf(await maintain(await world.tree(), { cloud: world.cloud }))).toEqual([]);

      await examined(world, { state: 'current', gaps: [] });
      expect(await uidsOf(world)).toEqual(pods);
    });

    test('a new cluster recovers from the archive of a lost region, and writes nothing to it', SLOW, async () => {
      const leftOver = { restore: { at: await nextSecond(world, DB) } };
      await note(world, 'newest');
      const archived = await backUp();
      const { own } = await accessOf(world, DB);
      await world.control('POST', '/regions/westeurope/down');
      const recovering = { location: 'northeurope', recoverFrom: { resourceGroup: 'prod-backup-rg' } };
      await world.write({
        'cluster.yaml': clusterYaml({ ...recovering, backup: { location: 'swedencentral' } }, 'rescue'),
        'db.yaml': db(leftOver),
      });
      expect(outline(await world.plan())).toContain('create Recovery safe');

      const writes = await world.writesOf(() => world.converge({}, { timeoutMs: PATIENTLY.timeoutMs }));

      const kubectl = (...args: string[]) => world.kube('rescue').kubectl('exec', '-n', 'shop', 'db-0', ...args);
      const uri = atob((await world.kube('rescue').get('Secret', DB)).data?.uri ?? '');
      expect(await kubectl('-c', 'postgres', '--', 'psql', uri, '-XAtc', ROWS)).toContain('first newest');
      expect(writes.filter((write) => /prod-backup-rg/i.test(write) && !write.endsWith('listServiceSas'))).toEqual([]);
      const ranges = `import json, sys; sys.path.insert(0, '/etc/berth/settings'); from repository import Repository; from window import *
print(json.dumps([described(one) for one in ranges_of(read_histories(Repository(json.loads(sys.argv[1])), {}))]))`;
      const now = await kubectl('-c', 'archive', '--', 'python3', '-c', ranges, JSON.stringify(own));
      expect(JSON.parse(now)).toEqual(JSON.parse(archived));
    });
  });

  describeWithPostgres('other modes', () => {
    const world = usePostgresWorld();
    const db = (spec: object = {}) => postgresYaml(DB, { replicas: 1, ...spec });
    const byCommand = () => ({ ...PATIENTLY, cloud: { ...world.cloud, access: { route: 'run-command' as const } } });
    const existing = { ...BACKUP, existing: { resourceGroup: 'prod-rg', name: 'prod' } };

    test('through run command, on an existing cluster, a database archives and is restored', SLOW, async () => {
      await world.converge({ 'cluster.yaml': clusterYaml() });
      await world.converge({ 'cluster.yaml': clusterYaml(existing), 'db.yaml': db() }, byCommand());
      await sql(world, DB, "CREATE TABLE notes (id serial, note text); INSERT INTO notes (note) VALUES ('first')");
      const at = await nextSecond(world, DB);
      await note(world, 'lost');

      await world.converge({ 'db.yaml': db({ restore: { at } }) }, byCommand());

      expect(await sql(world, DB, ROWS)).toEqual(['first']);
      expect(archiveIn(await world.status(), DB)?.window).toHaveLength(2);
    });

    test('with GitOps, a copy of the latest state is made, and the next apply ends its access', SLOW, async () => {
      await world.write({
        'cluster.yaml': clusterYaml({ ...existing, delivery: 'gitops' }),
        'db.yaml': db({ backups: { keep: '1s' } }),
        'copy.yaml': postgresYaml('shop/copy', { replicas: 1, source: { service: 'db' } }),
      });
      await note(world, 'newest');
      expect(errorsOf(await world.apply(PATIENTLY))).toEqual([]);
      const { rendering } = await render(await world.tree(), { cloud: world.cloud });
      const file = join(world.sandbox.dir, 'rendered.yaml');
      await writeFile(file, rendering?.files.map(({ text }) => text).join('---\n') ?? '');
      await world.kube().kubectl('apply', '--server-side', '--force-conflicts', '-f', file);

      await patiently(async () => expect(archiveIn(await world.status(), 'shop/copy')?.state).toBe('current'));
      expect(await sql(world, 'shop/copy', ROWS)).toEqual(['first newest']);
      await world.converge({}, PATIENTLY);
      expect(Object.keys(await accessOf(world, 'shop/copy'))).toEqual(['own']);
    });

    test('what came before the restore expires with the lower keep', SLOW, async () => {
      await examined(world, { state: 'current', window: [{ to: null }] });
    });

    test('a full backup is due after half of keep or a week, and a differential one after a day', async () => {
      // Each case has the days to keep, and the ages in days of a full backup and of a later differential one.
      const cases = [
        [14, 0.5, 0.5],
        [14, 3, 0.5],
        [14, 3, 1.1],
        [35, 7.1, 0.5],
        [4, 2.1, 0.5],
      ];
      const script = `import json, sys, time; sys.path.insert(0, '/etc/berth/settings'); from archivist import due_backup
taken = lambda kind, days: {'type': kind, 'timestamp': {'stop': time.time() - days * 86400}}
print(json.dumps([due_backup({'backups': [taken('full', full), taken('diff', diff)]}, keep * 86400) for keep, full, diff in ${JSON.stringify(cases)}]))`;

      const due = await inMember(world, `${DB}-0`, 'python3', '-c', script);

      expect(JSON.parse(due)).toEqual([null, null, 'diff', 'full', 'full']);
    });
  });
});
