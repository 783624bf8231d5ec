// A Postgres with real members. Each test goes on from the one before.
import { cp, rename, rm } from 'node:fs/promises';
import { expect, test } from 'vitest';
import {
  dataFolders,
  describeWithPostgres,
  inMember,
  PATIENTLY,
  postgresYaml,
  primaryOf,
  sql,
  uriOf,
  usePostgresWorld,
} from './postgres-world.ts';
import { clusterYaml, codesOf, eventually } from './world.ts';

const DB = 'shop/db';
const PARAMETERS = { max_connections: 50, statement_timeout: '10min', idle_session_timeout: '1h' };
const ODD_NAME = `o'"; DROP ROLE app; -- \\ é/?`;

const disk = (timeline: number, position: number, more = {}) => ({
  system: '1',
  restored: '',
  timeline,
  position,
  members: 3,
  ...more,
});

/** What the disks of the members that wait hold, who was told to lead, and who leads or why none does. */
const ELECTIONS: [disks: object, chosen: string[], outcome: string | RegExp][] = [
  [{ a: null, b: null, c: null }, [], 'a'],
  [{ a: disk(1, 5), b: disk(1, 9), c: disk(1, 7) }, [], 'b'],
  [{ a: disk(1, 99), b: disk(2, 8), c: disk(2, 9) }, [], 'c'],
  [{ a: disk(5, 99), b: disk(2, 8, { restored: '20270131140459' }), c: disk(5, 99) }, [], 'b'],
  [{ a: null, b: disk(1, 5), c: disk(1, 5) }, [], 'b'],
  [{ a: null, b: null }, [], /waits for c/],
  [{ a: disk(1, 5), b: disk(1, 5) }, [], /waits for c/],
  [{ a: disk(1, 5), b: disk(1, 5) }, ['b'], 'b'],
  [{ a: null, b: null, c: disk(1, 5) }, [], /only 1 of the 3 disks/],
  [{ a: null, b: null, c: disk(1, 5, { members: 1 }) }, [], 'c'],
  [{ a: disk(1, 5), b: disk(1, 5), c: disk(1, 5, { system: '2' }) }, [], /different databases/],
  [{ a: disk(1, 5, { members: 5 }), b: null, c: null }, [], /last ran with 5 members/],
];

describeWithPostgres('a Postgres', { timeout: 900_000 }, () => {
  const world = usePostgresWorld();
  const asSuperuser = async (statement: string) =>
    inMember(world, await primaryOf(world, DB), 'psql', '-XAtc', statement);
  const connect = (uri: string) => inMember(world, `${DB}-0`, 'psql', uri, '-XAtwc', 'SELECT pg_is_in_recovery()');

  test("takes the Secret's uri as soon as the apply has ended, in a restricted namespace", async () => {
    await world.converge({ 'cluster.yaml': clusterYaml() });
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await world.kube().create('Namespace', { metadata: { name: 'shop', labels } });
    await world.converge({ 'db.yaml': postgresYaml(DB, { parameters: PARAMETERS }) }, PATIENTLY);

    expect(await sql(world, DB, 'CREATE TABLE kept (n int); SELECT current_user')).toEqual(['app']);
    expect(Object.keys((await world.kube().get('Secret', DB)).data ?? {})).toEqual(['password', 'uri', 'username']);
    expect(new Set((await world.kube().pods('shop')).map(({ zone }) => zone)).size).toBe(3);
    expect(await connect((await uriOf(world, DB)).replace('@db.', '@db-replicas.'))).toBe('t');
  });

  test('is secure and tuned as it comes', async () => {
    const shown = ['data_checksums', 'shared_buffers', 'max_connections'].map((name) => `current_setting('${name}')`);
    expect(await asSuperuser(`SELECT ${shown.join()}, current_setting('synchronous_standby_names') <> ''`)).toBe(
      'on|64MB|50|t',
    );
    expect(await asSuperuser("SELECT rolname, rolsuper FROM pg_authid WHERE rolpassword ^@ 'SCRAM' ORDER BY 1")).toBe(
      'app|f\npostgres|t\nstandby|f',
    );
    const uri = await uriOf(world, DB);
    const authority = (await world.kube().get('ConfigMap', `${DB}-ca`)).data?.['ca.crt'] ?? '';
    await inMember(world, `${DB}-0`, 'sh', '-c', 'echo "$0" >/tmp/ca.crt', authority);
    expect(await connect(uri.replace('require', 'verify-full&sslrootcert=/tmp/ca.crt'))).toBe('f');
    await expect(connect(uri.replace('require', 'disable'))).rejects.toThrow('no encryption');
    await expect(connect(uri.replace('//app', '//postgres'))).rejects.toThrow('password authentication failed');

    const restart = ['-ks', '-XPOST', '-o/dev/null', '-w%{http_code}', 'https://localhost:8008/restart'];
    expect(await inMember(world, `${DB}-0`, 'curl', ...restart)).toBe('401');
  });

  test.each([
    ['patch', 'endpoints/db-sync', 'yes'],
    ['patch', 'endpoints/other-sync', 'no'],
    ['create', 'endpoints/other-sync', 'no'],
    ['create', 'endpoints', 'no'],
    ['patch', 'pods/other-0', 'no'],
    ['get', 'secrets/db', 'no'],
  ])('may its account %s %s? %s', async (verb, object, answer) => {
    const asked = world.kube().kubectl('auth', 'can-i', verb, object, '-nshop', '--as=system:serviceaccount:shop:db');
    expect((await asked.catch(({ stdout }) => stdout)).split(/\s/)[0]).toBe(answer);
  });

  test('elects the member with the newest data, or none', async () => {
    const program = `import json, sys
sys.path.append('/etc/berth/settings')
from election import elect
print(json.dumps([elect('db', 'shop', list('abc'), disks, chosen, False) for disks, chosen, _ in json.loads(sys.argv[1])]))`;
    const outcomes = JSON.parse(await inMember(world, `${DB}-0`, 'python3', '-c', program, JSON.stringify(ELECTIONS)));
    expect(outcomes.map((outcome) => outcome.cause ?? outcome)).toEqual(
      ELECTIONS.map(([, , outcome]) => (typeof outcome === 'string' ? outcome : expect.stringMatching(outcome))),
    );
  });

  test('finds the end of WAL that fills its last file', async () => {
    const program = `import shutil, sys
from pathlib import Path
sys.path.append('/etc/berth/settings')
import follow, start
control = start.control_file()
file = follow.psql("-cSELECT pg_logical_emit_message(true, '', '')", '-cSELECT pg_walfile_name(pg_switch_wal() - 1)').stdout.split()[-1]
shutil.copytree(start.DATA / 'pg_wal', '/tmp/disk/pg_wal', ignore=lambda _, names: [name for name in names if name > file])
start.DATA = Path('/tmp/disk')
print(start.end_of_wal(control)[1] - (int(file[-8:], 16) + 1) * 2**24)`;
    expect(await inMember(world, await primaryOf(world, DB), 'python3', '-c', program)).toBe('0');
  });

  test('runs pgBackRest without the time limits of the applications', async () => {
    const program = `import os, sys
from collections import defaultdict
sys.path.append('/etc/berth/settings')
from repository import Repository
os.mkdir('/tmp/bin')
with open(os.open('/tmp/bin/pgbackrest', os.O_WRONLY | os.O_CREAT, 0o700), 'w') as file:
    print('#!/bin/sh', 'psql -XAt -c "SHOW statement_timeout" -c "SHOW idle_session_timeout"', sep=os.linesep, file=file)
os.environ['PATH'] = '/tmp/bin:' + os.environ['PATH']
print(*Repository(defaultdict(str, account='a')).run().decode().split())`;
    expect(await inMember(world, `${DB}-0`, 'python3', '-c', program)).toBe('0 0');
  });

  test('finds the timeline of WAL that follows a restore to before a failover', async () => {
    const program = `import sys
sys.path.append('/etc/berth/settings')
from window import History
class Archive:
    listed = lambda *_: {'15-1/00000004.history': {'type': 'file', 'time': 0}}
    run = lambda *_: b'1\\t0/90\\tfailover\\n\\n2\\t0/20\\trestore\\n\\n3\\t0/30\\tpromotion\\n'
history = History(Archive(), {'name': 'restored', 'backup': []}, {})
print(*map(history.timeline_at, [0x10, 0x20, 0x30, 0x90]))`;
    expect(await inMember(world, `${DB}-0`, 'python3', '-c', program)).toBe('1 3 4 4');
  });

  test.each([
    ['waits for WAL that a standby has overtaken', 3, 'current'],
    ['reports WAL that never comes', 1000, 'some of the WAL since the new base backup is not in the archive'],
  ])('after a base backup, %s', async (_, surveys, expected) => {
    const program = `import sys
sys.path.append('/etc/berth/settings')
import archivist
archivist.read_access = lambda name: {'keepSeconds': 1}
archivist.time.sleep = lambda seconds: None
answers = iter([None] * ${surveys} + ['current'])
class Stubbed(archivist.Archivist):
    catch_up = back_up = expire_earlier = lambda *_: None
    def survey(self, repository):
        self.found = next(answers)
        return [], self.found
one = Stubbed()
try:
    one.look_after()
    print(one.found)
except archivist.Failure as failure:
    print(failure)`;
    expect(await inMember(world, `${DB}-0`, 'python3', '-c', program)).toBe(expected);
  });

  test('remembers all its members while a scale-down has only changed the settings', async () => {
    const followed = async () => (await world.kube().get('Pod', `${DB}-0`)).metadata?.annotations?.['berth/followed'];
    async function ask(members: string) {
      const before = await followed();
      const patch = JSON.stringify({ data: { members } });
      await world
        .kube()
        .kubectl('patch', 'configmap', 'db-berth-postgres', '-nshop', '--field-manager=berth', '-p', patch);
      await eventually(async () => expect(await followed()).not.toBe(before));
      return inMember(world, `${DB}-0`, 'cat', '/var/lib/pgsql/data/members');
    }
    expect([await ask('1'), await ask('3')]).toEqual(['3', '3']);
  });

  test("corrects a member's report that a late write has replaced", async () => {
    const reports = async () =>
      (await world.kube().list('Pod', 'shop'))
        .filter(({ metadata }) => /^db-\d$/.test(metadata?.name ?? ''))
        .map(({ metadata }) => metadata?.annotations?.['berth/followed']);
    await world.converge();
    const right = await reports();
    expect(right).toHaveLength(3);
    await world
      .kube()
      .kubectl('annotate', 'pod', '-nshop', '--overwrite', 'db-0', 'db-1', 'db-2', 'berth/followed=old');
    await eventually(async () => {
      const now = await reports();
      expect(now.filter((report) => report?.startsWith('primary:'))).toHaveLength(1);
      expect(new Set(now.map((report) => report?.replace('primary:', '')))).toEqual(
        new Set([right[2]?.replace('primary:', '')]),
      );
    });
  });

  test('gains a database of any name, drops none, and takes new passwords, all without a restart', async () => {
    const pods = await world.kube().pods('shop');
    const old = await uriOf(world, DB);
    for (const name of [DB, `${DB}-system`]) await world.kube().delete('Secret', name);
    const spec = { parameters: PARAMETERS, databases: [ODD_NAME] };
    const report = await world.converge({ 'db.yaml': postgresYaml(DB, spec) }, PATIENTLY);

    expect(codesOf(report)).toEqual(expect.arrayContaining(['database-is-kept', 'secret-made-anew']));
    // The standbys must connect anew, with the new password and the new authority, before this can commit.
    await asSuperuser('SELECT pg_terminate_backend(pid) FROM pg_stat_replication');
    expect(await sql(world, DB, 'CREATE TABLE kept (n int); SELECT current_database()')).toEqual([ODD_NAME]);
    expect(await asSuperuser("SELECT count(*) FROM pg_database WHERE datname = 'app'")).toBe('1');
    await expect(connect(old)).rejects.toThrow('password authentication failed');
    expect((await world.kube().pods('shop')).map(({ uid }) => uid)).toEqual(pods.map(({ uid }) => uid));
  });

  test('keeps the disk of a standby that has rewound, and copies the primary anew if the rewind stops halfway', async () => {
    const standby = (await primaryOf(world, DB)) === `${DB}-0` ? `${DB}-1` : `${DB}-0`;
    const inStandby = (script: string) => inMember(world, standby, 'sh', '-ec', `cd $PGDATA; ${script}`);
    // A rewind leaves this file alone, and a copy writes it anew.
    const madeAt = () => inStandby('stat -c %y PG_VERSION');
    async function rejoins(table: string) {
      await sql(world, DB, `CREATE TABLE ${table} AS SELECT 7 AS n`);
      const read = () => inMember(world, standby, 'psql', '-XAt', '-d', ODD_NAME, '-c', `SELECT n FROM ${table}`);
      await eventually(async () => expect(await read()).toBe('7'));
    }
    const before = await madeAt();

    await expect(inStandby('/run/postgresql/pg_rewind -D . --source-server host=/nowhere')).rejects.toThrow('nowhere');
    // This source never answers, and the rewind is stopped as Patroni stops it.
    const stopped = `
import signal, socket, subprocess, time
source = socket.create_server(('127.0.0.1', 0))
rewind = subprocess.Popen(['/run/postgresql/pg_rewind', '-D.', f'--source-server=host=127.0.0.1 port={source.getsockname()[1]}'])
connection, _ = source.accept()
catches = lambda: int(open(f'/proc/{rewind.pid}/status').read().split('SigCgt:')[1].split()[0], 16)
while not catches() & 1 << signal.SIGTERM - 1: time.sleep(0.01)
rewind.terminate()
rewind.wait()
while connection.recv(99): pass`;
    await inMember(world, standby, 'python3', '-c', stopped);
    expect(await inStandby('ls ..')).not.toContain('rewinding');
    await inStandby('echo connected to server > ../rewinding; pg_ctl promote');
    await rejoins('after_a_rewind');
    expect(await madeAt()).toBe(before);

    // pg_rewind has emptied other files when it finds that it may not write this one.
    await inStandby('chmod 400 postgresql.base.conf; pg_ctl promote');
    await rejoins('after_half_a_rewind');
    const copied = await madeAt();
    expect(copied).not.toBe(before);

    // This is what a loss of power in a rewind leaves.
    await inStandby('echo need to copy 1 MB > ../rewinding');
    await eventually(async () => expect(await madeAt()).not.toBe(copied));
    await rejoins('after_a_loss_of_power');
    await world.converge({}, PATIENTLY);
  });

  test('comes back from a deleted namespace, led by the one member that has the last commit', async () => {
    const folders = await dataFolders(world, 'db');
    const primary = folders[Number((await primaryOf(world, DB)).at(-1))] ?? '';
    // These are the disks after a loss of power: one checkpoint, and more or fewer commits after it.
    await asSuperuser('CHECKPOINT');
    for (const [member, folder] of folders.entries()) {
      await sql(world, DB, `INSERT INTO kept VALUES (${member})`);
      await cp(primary, `${folder}.then`, { recursive: true });
    }
    await world.kube().kubectl('delete', 'namespace', 'shop');
    for (const folder of folders) {
      await rm(folder, { recursive: true });
      await rename(`${folder}.then`, folder);
    }

    expect(codesOf(await world.converge({}, PATIENTLY))).toContain('secret-is-new');
    expect(await primaryOf(world, DB)).toBe(`${DB}-2`);
    expect(await sql(world, DB, 'INSERT INTO kept VALUES (3); SELECT n FROM kept')).toEqual(['0', '1', '2', '3']);
  });
});
