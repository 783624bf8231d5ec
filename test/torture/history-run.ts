// Plays histories against a cluster. Those of a batch advance in step, each in its namespace, and share what happens to
// the cluster.
import { isDeepStrictEqual } from 'node:util';
import type { Change, Problem } from '../../packages/core/src/index.ts';
import { errorsOf } from '../../packages/core/test/world.ts';
import { Case } from './case.ts';
import { makeLegacyDisk, takeSnapshot } from './copies.ts';
import { apply, newConsent, type CrashOptions, type Outcome } from './crash-run.ts';
import { figure, PATIENCE_MS } from './form.ts';
import { declarationOf, edited, START, type Edit, type History, type Step, type Wish } from './history-steps.ts';
import { claimOf } from './ledger.ts';
import { meddle } from './meddling.ts';
import { modeOf } from './modes.ts';
import { ROOMY, type Stage } from './stage.ts';
import { look, planOnly } from './view.ts';

/** Kubernetes waits two minutes on an attach that began while an outage held up the detach before it. */
const AFTER_OUTAGE_MS = 120_000;

export interface Batch {
  histories: History[];
  /** A zone is down while this step is applied. */
  outage?: { step: number; zone: number };
  /** The pool gets this size before this step. */
  resize?: { step: number; count: number };
}

export class Played extends Case {
  readonly history: History;
  readonly wishes: Wish[];
  /** What has happened, for a failure's message. */
  readonly story: string[] = [];
  /** How many of its steps were begun. */
  length = 0;
  /** What an interrupted apply showed for consent, while its goal stands. */
  reviewed: Change[] | undefined;
  /** Disks that it was to keep for the sake of someone's profile, which has since stopped retaining. */
  released: string[] = [];

  constructor(history: History) {
    super(history.flavour);
    this.history = history;
    this.wishes = [{ ...START, ...history.start }];
  }

  /** A static disk counts for every profile of its SKU, so another case's edit can change what becomes of it. */
  release(): void {
    this.released = (this.reviewed ?? [])
      .filter(({ fields }) => fields?.some(({ path, to }) => path === 'tags.berth-reclaim' && to === 'Retain'))
      .map(({ name }) => name);
  }
}

/** Each refusal that a history can earn, and where. Any other is a fault, or a plan could pass by refusing all. */
const REFUSALS: Record<string, (one: Played, stage: Stage, message: string) => boolean> = {
  'needs-static': ({ flavour }) => flavour.startsWith('dynamic'),
  'provisioning-is-fixed': ({ flavour }) => flavour.startsWith('dynamic'),
  'needs-delivery-berth': (_, { setting }) => setting === 'GitOps',
  'source-in-use': (_, { setting }) => setting === 'GitOps',
  // A controller that is behind can make the PV of a disk that has since been deleted with consent.
  'disk-missing': ({ ledger }, { setting }, message) =>
    setting === 'GitOps' && ledger.deletedDisks.some((name) => message.includes(name)),
  'zone-has-no-nodes': (_, { nodeCount }) => nodeCount < 3,
  'needs-two-changes': () => true,
  'file-system-is-fixed': ({ history }) => JSON.stringify(history).includes('"xfs"'),
  'source-missing': ({ history }) => /"(rename|clone)"/.test(JSON.stringify(history)),
  'copy-outdated': ({ history }) => /"(rename|clone)"/.test(JSON.stringify(history)),
};

export class Player {
  readonly #stage: Stage;
  readonly #all: Played[];
  #timeoutMs = PATIENCE_MS;

  constructor(stage: Stage, histories: History[]) {
    this.#stage = stage;
    this.#all = histories.map((history) => new Played(history));
  }

  get #sound(): Played[] {
    return this.#all.filter(({ isSound }) => isSound);
  }

  #count(one: Played, what: string, count = 1): void {
    figure(`histories: ${what}`, count, modeOf(this.#stage.setting, one.flavour));
  }

  /** Answers the histories that showed a fault. */
  async play({ outage, resize }: Omit<Batch, 'histories'>): Promise<Played[]> {
    const stage = this.#stage;
    try {
      await this.#propose(new Map(this.#all.map((one) => [one, one.wishes.pop()!])));
      await this.#apply(() => undefined);
      for (let index = 0; this.#sound.some(({ history }) => history.steps[index]); index += 1) {
        const stepOf = ({ history }: Played): Step | undefined => history.steps[index];
        if (index === resize?.step) await this.#resize(resize.count);
        const wishes = await Promise.all(this.#sound.map((one) => this.#prepare(one, stepOf(one))));
        await this.#propose(new Map(wishes.flat()));
        await (index === outage?.step ? this.#applyInOutage(stepOf, outage.zone) : this.#apply(stepOf));
      }
      if (this.#sound.length > 0) await this.#apply(() => undefined);
      for (const one of this.#all) {
        this.#count(one, 'histories');
        this.#count(one, 'journal lines checked', one.ledger.lineCount);
      }
      return this.#all.filter(({ isSound }) => !isSound);
    } finally {
      await stage.clear();
    }
  }

  /** The snapshot or the disk that an edit names. */
  async #make(one: Played, wish: Wish, edit: Edit): Promise<string | undefined> {
    const { world } = this.#stage;
    const { ledger, namespace } = one;
    if (edit.type === 'import') return makeLegacyDisk(world, ledger);
    if (edit.type !== 'restore') return undefined;
    const view = await look(world, { plan: false });
    const disk = ledger
      .disks(view)
      .findLast(
        (other) =>
          claimOf(other) === `data-${wish.name}-${edit.replica}` && other.tags?.['berth-state'] !== 'candidate',
      );
    if (!disk || view.journal(disk).length === 0) return undefined;
    const name = `${namespace}-backup-${edit.replica}-${edit.isNameUsed ? 1 : one.length}`;
    await takeSnapshot(world, ledger, disk, name);
    one.reviewed = undefined;
    return name;
  }

  async #prepare(one: Played, step: Step | undefined): Promise<[Played, Wish][]> {
    if (!step) return [];
    one.length += 1;
    let wish = one.wishes.at(-1)!;
    for (const edit of step.edits) wish = edited(wish, one.wishes.at(-2), edit, await this.#make(one, wish, edit));
    if (step.meddling && (await meddle(this.#stage, one, step.meddling))) {
      one.story.push(`someone: ${step.meddling}`);
      this.#count(one, "other people's changes");
      one.reviewed = undefined;
    }
    if (isDeepStrictEqual(wish, one.wishes.at(-1))) return [];
    one.story.push(JSON.stringify(step.edits));
    return [[one, wish]];
  }

  async #propose(wishes: Map<Played, Wish>): Promise<void> {
    const declarations = new Map([...wishes].map(([one, wish]) => [one, declarationOf(wish, one.flavour)]));
    const refused = await this.#stage.propose(declarations);
    for (const [one, wish] of wishes) {
      const errors = refused.get(one);
      if (one.length > 0) this.#count(one, errors ? 'edits refused' : 'edits merged');
      if (errors) this.#judgeRefusal(one, errors);
      else {
        if (one.wishes.at(-1)?.retained && !wish.retained) for (const other of this.#all) other.release();
        one.wishes.push(wish);
        one.reviewed = undefined;
      }
    }
  }

  #judgeRefusal(one: Played, errors: Problem[]): void {
    one.story.push(`refused: ${errors.map(({ code }) => code).join()}`);
    if (one.length > 0 && errors.some(({ code, message }) => REFUSALS[code]?.(one, this.#stage, message))) return;
    one.faults.push(...errors.map(({ code, message }) => `it was refused for no known reason: ${code}: ${message}`));
  }

  /** A size that would strand a disk must be refused. Any other must leave every pod running. */
  async #resize(count: number): Promise<void> {
    const stage = this.#stage;
    await this.#apply(() => undefined);
    stage.nodeCount = count;
    await stage.writeCluster();
    const isRefused = errorsOf(await planOnly(stage.world)).length > 0;
    figure(`histories: pool sizes ${isRefused ? 'refused' : 'applied'}`);
    for (const one of this.#sound) {
      one.story.push(`the pool goes from ${ROOMY} nodes to ${count}${isRefused ? ': refused' : ''}`);
      if (isRefused && count >= 3) one.faults.push('a pool with a node in each zone was refused');
      if (!isRefused) one.disturbed();
    }
    if (isRefused) stage.nodeCount = ROOMY;
    await stage.writeCluster();
    if (!isRefused) await this.#apply(() => undefined);
  }

  async #applyInOutage(stepOf: (one: Played) => Step | undefined, zone: number): Promise<void> {
    const { world } = this.#stage;
    for (const one of this.#sound) one.disturbed();
    await world.control('POST', `/zones/${zone}/down`);
    await this.#run(stepOf, { idleMs: 2000 }).finally(() => world.control('POST', `/zones/${zone}/up`));
    this.#timeoutMs = PATIENCE_MS + AFTER_OUTAGE_MS;
    figure('histories: zone outages');
    await this.#stage.dropFaulty();
  }

  async #apply(stepOf: (one: Played) => Step | undefined): Promise<void> {
    const stage = this.#stage;
    const whole = await this.#run(stepOf, { timeoutMs: this.#timeoutMs });
    const isLate = (one: Played): boolean => stage.setting === 'GitOps' && stepOf(one)?.isLate === true;
    for (const one of this.#sound.filter(isLate)) one.story.push('the controller is late');
    await stage.dropFaulty();
    await stage.commit(whole.filter((one) => one.isSound && isLate(one)));
    await stage.catchUp(this.#sound.filter((one) => !isLate(one) && !whole.includes(one)));
    await stage.settle(whole.filter((one) => !isLate(one)));
    await stage.dropFaulty();
  }

  /** Answers the histories whose apply did all that there was to do. */
  async #run(stepOf: (one: Played) => Step | undefined, options: CrashOptions): Promise<Played[]> {
    const sound = this.#sound;
    const points = new Map(sound.flatMap((one) => (stepOf(one)?.crash ? [[one.namespace, stepOf(one)!.crash!]] : [])));
    const outcomeOf = await this.#stage.run(apply, { ...options, points });
    const whole = sound.filter((one) => this.#judgeRun(one, outcomeOf(one), options.idleMs !== undefined));
    for (const one of sound.filter(({ lostSecret }) => lostSecret)) {
      if (one.isSound)
        await this.#stage.admin.send('POST', `/api/v1/namespaces/${one.namespace}/secrets`, one.lostSecret);
      one.lostSecret = undefined;
    }
    return whole;
  }

  /** In an outage an apply may fail or never end, so only what holds at every moment is checked. */
  #judgeRun(one: Played, { crashed, errors, warnings, changes, writes }: Outcome, isOutage: boolean): boolean {
    const last = writes.at(-1)?.replace(/ .*\/([^/]+\/[^/]+)$/, ' $1');
    one.story.push(`apply${isOutage ? ' in an outage' : ''}${crashed ? `, dead after ${writes.length}: ${last}` : ''}`);
    if (crashed) this.#count(one, 'crashes');
    const { lostSecret, ledger, reviewed } = one;
    const missesSecret = ledger.services.some(({ name }) => name === lostSecret?.metadata.name);
    if (missesSecret && !crashed && !isOutage && ![...errors, ...warnings].some((text) => text.includes('Secret')))
      one.faults.push('nothing reported the deleted Secret');
    // Edits that piled up behind crashes can be too much for one change, and a zone that is down stops a move.
    const isStopped =
      missesSecret ||
      errors.some((error) => error.startsWith('needs-two-changes') || (isOutage && error.startsWith('zone-down')));
    if (!isOutage && !isStopped) one.faults.push(...errors);
    const standing = changes.filter(({ name }) => !one.released.includes(name));
    if (reviewed) one.faults.push(...newConsent(reviewed, standing));
    else one.released = [];
    const isWhole = !crashed && !isOutage && !isStopped;
    one.reviewed = isWhole || isStopped ? undefined : (reviewed ?? changes);
    return isWhole;
  }
}
