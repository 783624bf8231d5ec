// The change form and the plan agree, on a Postgres whose members really run.
import { beforeAll, expect, test } from 'vitest';
import { BACKUP, nextSecond } from '../../core/test/archive-world.ts';
import { describeWithPostgres, PATIENTLY, postgresYaml, usePostgresWorld } from '../../core/test/postgres-world.ts';
import { changesOf, clusterYaml, codesOf } from '../../core/test/world.ts';
import { formOf } from './change-plan.ts';

const LONG = { timeout: 900_000 };

describeWithPostgres('a Postgres', () => {
  const world = usePostgresWorld();
  let form: Awaited<ReturnType<typeof formOf>>;
  let at: string;

  beforeAll(async () => {
    await world.converge({ 'cluster.yaml': clusterYaml(BACKUP), 'db.yaml': postgresYaml('a/db') }, PATIENTLY);
    at = await nextSecond(world, 'a/db');
    form = await formOf(world);
  }, 900_000);

  test.each([
    [{ volumes: [{ name: 'data', size: '16Gi' }] }, 'safe'],
    [{ parameters: [{ name: 'statement_timeout', value: '30s' }] }, 'safe'],
    [{ parameters: [{ name: 'max_connections', value: '50' }] }, 'restart'],
    [{ resources: { memory: '512Mi' } }, 'restart'],
    [{ restart: 'now' }, 'restart'],
    [{ replicas: 1 }, 'downtime'],
    [{ backups: { keep: '30d' } }, 'safe'],
    [{ backups: { keep: '2d' } }, 'data-loss'],
    [{ remove: { confirm: 'db' } }, 'downtime'],
  ])('%j is %s', (change, risk) => form.expectAgreement('a/db', change, risk));

  test('a move of the primary, and of each standby', async () => {
    const { places } = form.judge('a/db', {}).current!;
    expect(places.filter(({ isPrimary }) => isPrimary)).toHaveLength(1);
    for (const [replica, { zone }] of places.entries())
      await form.expectAgreement('a/db', { move: { replica, zone: (zone! % 3) + 1 } }, 'downtime');
  });

  test('a restore and a clone of a moment, and one that the archive does not reach', async () => {
    await form.expectAgreement('a/db', { restore: { at } }, 'data-loss');
    await form.expectAgreement(
      'a/db',
      { clone: { namespace: 'b', name: 'copy', at, replicas: 1, share: true } },
      'safe',
    );
    const early = '2020-01-01T00:00:00Z';
    await form.expectRefusal(
      'a/db',
      { restore: { at: early } },
      'db.yaml',
      (text) => `${text}  restore: { at: ${early} }\n`,
    );
  });

  test('a moment that it has gone back to before is refused, as the plan would only warn', LONG, async () => {
    const [second, third] = [1, 2].map((ms) => new Date(Date.parse(at) - ms).toISOString());
    const restoredTo = (moment) => ({ 'db.yaml': postgresYaml('a/db', { restore: { at: moment } }) });
    for (const moment of [at, second]) await world.converge(restoredTo(moment), PATIENTLY);
    form = await formOf(world);
    expect(form.judge('a/db', { restore: { at } }).findings).toMatchObject([
      { severity: 'error', field: 'restore.at', message: expect.stringContaining('gone back to this moment before') },
    ]);
    await form.expectAgreement('a/db', { restore: { at: third } }, 'data-loss');
    await world.write(restoredTo(at));
    const plan = await world.plan();
    expect([codesOf(plan), changesOf(plan)]).toEqual([['restore-done'], []]);
  });
});
