// Random sequences of edits, reverts, crashes, outages and other people's changes, checked against the ledger.
// The histories of a batch advance in step, each in its namespace, and share the outages.
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { createAzure } from '../../packages/core/src/azure/clients.ts';
import type { Change } from '../../packages/core/src/index.ts';
import { snapshotByHand } from '../../packages/core/test/journals.ts';
import { SUBSCRIPTION, useWorld } from '../../packages/core/test/world.ts';
import { apply, CLUSTER, newConsent, newNamespace, runAndCrash, type CrashOptions } from './crash-run.ts';
import { figure, LONG, SEED } from './form.ts';
import { edited, histories, specOf, type Step, type Wish } from './history-steps.ts';
import { Ledger } from './ledger.ts';
import { FOREIGN_TAG, meddle } from './meddling.ts';
import { look, ROOMY_CLUSTER, sweep } from './view.ts';

const [BATCHES, SIDE_BY_SIDE, STEPS] = LONG ? [17, 12, 4] : [1, 6, 4];
const world = useWorld();

interface History {
  ledger: Ledger;
  wishes: Wish[];
  steps: Step[];
  /** What has happened, for a failure's message. */
  story: string[];
  faults: string[];
  /** What an interrupted apply showed for consent, while its goal stands. */
  reviewed?: Change[];
  isTagged?: boolean;
}

const batches = await fc.sample(
  fc.record({
    all: fc.array(histories(STEPS), { minLength: SIDE_BY_SIDE, maxLength: SIDE_BY_SIDE }),
    outage: fc.noBias(fc.record({ step: fc.nat(STEPS - 1), zone: fc.constantFrom(1, 2, 3) })),
  }),
  { seed: SEED, numRuns: BATCHES },
);

async function takeSnapshot({ ledger }: History, replica: number): Promise<string | undefined> {
  const { namespace, snapshots } = ledger;
  const disk = (await look(world, { plan: false }))
    .disks(namespace)
    .find(
      ({ tags, properties }) =>
        tags?.['berth-volume'] === 'data' &&
        tags['berth-replica'] === String(replica) &&
        properties.diskState === 'Attached',
    );
  if (!disk) return undefined;
  await world.expectJournalGoesOn(disk, []).catch(() => {});
  const name = `${namespace}-backup-${snapshots.size}`;
  snapshots.set(name, await snapshotByHand(world, disk, name));
  return name;
}

async function advance(history: History, { meddling, edit }: Step): Promise<void> {
  const { ledger, wishes, story } = history;
  const snapshot = edit.type === 'restore' ? await takeSnapshot(history, edit.replica) : undefined;
  if (meddling && (await meddle(world, createAzure(world.cloud, SUBSCRIPTION), ledger, meddling))) {
    story.push(`someone: ${meddling}`);
    figure("histories: other people's changes");
    history.reviewed = undefined;
  }
  const wish = edited(wishes, edit, snapshot);
  if (wish === wishes.at(-1)) return;
  wishes.push(wish);
  story.push(JSON.stringify(edit));
  figure(edit.type === 'revert' ? 'histories: reverts' : 'histories: edits');
  history.reviewed = undefined;
  await world.write(ledger.declare(specOf(wish)));
}

/** In an outage an apply may fail or never end, so only what holds at every moment is checked. */
async function applyAll(all: History[], options: CrashOptions = {}): Promise<void> {
  const isOutage = options.idleMs !== undefined;
  const outcomeOf = await runAndCrash(world, apply, options);
  if (!isOutage) expect(outcomeOf(CLUSTER).errors).toEqual([]);
  const view = await look(world, { plan: !isOutage });
  for (const history of all.filter(({ faults }) => faults.length === 0)) {
    const { ledger, faults, story, reviewed } = history;
    const { crashed, errors, changes, writes } = outcomeOf(ledger.namespace);
    // Edits that piled up behind crashes can be too much for one change.
    const isRefused = errors.some((error) => error.startsWith('needs-two-changes'));
    const isWhole = !crashed && !isOutage && !isRefused;
    story.push(
      `apply${isOutage ? ' in an outage' : ''}${crashed ? `, dead after ${writes.length}: ${writes.at(-1)?.split('/').slice(-2).join('/')} (${writes.at(-1)?.split(' ')[0]})` : ''}`,
    );
    if (crashed) figure('histories: crashes');
    if (!isOutage && !isRefused) faults.push(...errors);
    if (reviewed) faults.push(...newConsent(reviewed, changes));
    history.reviewed = isWhole || isRefused ? undefined : (reviewed ?? changes);
    faults.push(...(isWhole ? ledger.checkConverged(view) : ledger.checkNothingLost(view)));

    const disks = view.disks(ledger.namespace).filter(({ tags }) => tags?.[FOREIGN_TAG]);
    if (history.isTagged && disks.length === 0) faults.push("someone else's tag is gone");
    history.isTagged = disks.length > 0;
  }
}

beforeAll(() => world.converge({ 'cluster.yaml': ROOMY_CLUSTER }));

test.each(batches.map((batch, index) => ({ ...batch, number: index + 1 })))(
  'batch $number keeps every line where the model says',
  { timeout: 1_800_000 },
  async ({ all: drawn, outage }) => {
    const all: History[] = drawn.map(({ start, steps }) => ({
      ledger: new Ledger(newNamespace()),
      wishes: [start],
      steps,
      story: [JSON.stringify(start)],
      faults: [],
    }));
    try {
      for (const { ledger, wishes } of all) await world.write(ledger.declare(specOf(wishes[0])));
      await applyAll(all);
      for (let step = 0; step < STEPS; step += 1) {
        const sound = all.filter(({ faults }) => faults.length === 0);
        await Promise.all(sound.map((history) => advance(history, history.steps[step])));
        const points = new Map(
          sound.flatMap(({ ledger, steps }) =>
            steps[step].crash ? [[ledger.namespace, steps[step].crash] as const] : [],
          ),
        );
        if (step !== outage.step) await applyAll(all, { points });
        else {
          await world.control('POST', `/zones/${outage.zone}/down`);
          await applyAll(all, { points, idleMs: 2000 }).finally(() =>
            world.control('POST', `/zones/${outage.zone}/up`),
          );
          figure('histories: zone outages');
        }
        if (all.some(({ faults }) => faults.length > 0)) break;
      }
      if (all.every(({ faults }) => faults.length === 0)) await applyAll(all);

      figure('histories: histories', all.length);
      for (const { ledger } of all) figure('histories: journal lines checked', ledger.lineCount);
      const failed = all.filter(({ faults }) => faults.length > 0);
      const told = failed.map(({ faults, story }) => [...story, ...new Set(faults)].join('\n  '));
      if (told.length > 0) expect.fail(told.join('\n'));
    } finally {
      await sweep(
        world,
        all.map(({ ledger }) => ledger.namespace),
      );
    }
  },
);
