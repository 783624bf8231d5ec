// Runs a command and stops it dead at chosen writes.
//
// Services do not wait for each other, so one run serves many cases, each in a namespace of its own. A case's
// requests stall at its own write, and the process dies once every case has stalled, ended, or waits for one that has
// stalled. When a write of the cluster's own stalls, it dies at once.
import { needsConsent, RISKS } from '../../packages/core/src/graph/change.ts';
import * as berth from '../../packages/core/src/index.ts';
import { errorsOf, type World } from '../../packages/core/test/world.ts';
import { PATIENCE_MS } from './form.ts';
import { caseOf, caseOfProblem, CLUSTER } from './namespaces.ts';
import { Wire, type Sent, type Verdict } from './wire.ts';

export interface CrashPoint {
  /** Counts from 1. With 0, none of the case's writes leaves. */
  write: number;
  /** If not, the run gets the answer and goes on until it is about to write again. */
  answerLost: boolean;
}

export type Command = (world: World, options) => Promise<berth.Report>;

export const apply: Command = (world, options) => world.apply(options);

export interface Outcome {
  crashed: boolean;
  writes: string[];
  /** What the run showed for consent. */
  changes: berth.Change[];
  warnings: string[];
  errors: string[];
}

export interface CrashOptions {
  points?: Map<string, CrashPoint>;
  /** Names that do not show whose they are, with their namespace. */
  aliases?: Map<string, string>;
  /** For a run that cannot end: it dies once it has written nothing for this long. */
  idleMs?: number;
  timeoutMs?: number;
}

export function describePoint({ write, answerLost }: CrashPoint): string {
  return `${answerLost ? 'at' : 'after'} write ${write}`;
}

async function runOnce(
  world: World,
  command: Command,
  { points = new Map(), aliases, idleMs, timeoutMs = PATIENCE_MS }: CrashOptions = {},
): Promise<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>();
  function outcomeOf(name: string): Outcome {
    if (!outcomes.has(name)) outcomes.set(name, { crashed: false, writes: [], changes: [], warnings: [], errors: [] });
    return outcomes.get(name)!;
  }
  const steps = new Set<berth.Step['key']>();
  const running = new Set<berth.Step['key']>();
  const owners = new Map<berth.Step['key'], string>();
  const death = Promise.withResolvers<undefined>();
  let idle: NodeJS.Timeout | undefined;

  let isDead = false;

  function ownerOf(text: string): string {
    return text.split(/[^\w.-]+/).reduce((found, word) => aliases?.get(word) ?? found, caseOf(text));
  }

  function die(): void {
    isDead = true;
    death.resolve(wire.cut().then(() => undefined));
  }

  const isStalled = (key: berth.Step['key']): boolean => outcomeOf(owners.get(key)!).crashed;

  function dieIfDue(): void {
    const isOver = [...steps].every(isStalled);
    if (outcomeOf(CLUSTER).crashed || (isOver && [...outcomes.values()].some(({ crashed }) => crashed))) die();
    else setImmediate(dieIfStuck);
  }

  /** A profile's class waits for every disk that may be of that profile, also for one of a case that has stalled. */
  function dieIfStuck(): void {
    if (isDead || running.size === 0 || ![...running].every(isStalled)) return;
    for (const key of steps) outcomeOf(owners.get(key)!).crashed = true;
    die();
  }

  function decide({ method, path, isWrite }: Sent): Verdict {
    const name = ownerOf(path);
    const [outcome, point] = [outcomeOf(name), points.get(name)];
    if (outcome.crashed || outcomeOf(CLUSTER).crashed) return 'hold';
    if (!isWrite) return 'send';
    idle?.refresh();
    const isPast = outcome.writes.length === point?.write;
    if (!isPast) outcome.writes.push(`${method} ${path}`);
    outcome.crashed = isPast || (outcome.writes.length === point?.write && point.answerLost);
    if (!outcome.crashed) return 'send';
    queueMicrotask(dieIfDue);
    return isPast ? 'hold' : 'lose-answer';
  }

  function noteProblems(problems: berth.Problem[]): void {
    for (const problem of problems) {
      const { errors, warnings } = outcomeOf(caseOfProblem(problem));
      (problem.severity === 'error' ? errors : warnings).push(`${problem.code}: ${problem.message}`);
    }
  }

  function review({ changes }: berth.ClusterReport, problems: berth.Problem[] = []) {
    for (const change of changes) outcomeOf(ownerOf(change.service ?? change.name)).changes.push(change);
    noteProblems(problems);
    return { allows: () => true, howToAllow: '' };
  }

  function onEvent(event: berth.ApplyEvent): void {
    if (isDead) return;
    if (event.type === 'planned') {
      for (const { key, service } of event.steps) owners.set(key, ownerOf(service ?? key));
      for (const { key } of event.steps) steps.add(key);
      if (idleMs) idle = setTimeout(die, idleMs);
    }
    if (event.type === 'started') running.add(event.step.key);
    if (event.type !== 'finished') return;
    const { step, result } = event;
    const outcome = outcomeOf(owners.get(step.key)!);
    if (result.status !== 'done' && !outcome.crashed) outcome.errors.push(`${step.title}: ${result.reason}`);
    steps.delete(step.key);
    running.delete(step.key);
    dieIfDue();
  }

  const wire = new Wire(decide);
  const stopped = new AbortController();
  const confirm = (plan: berth.ClusterReport): boolean => review(plan).allows();
  const options = { cloud: world.cloud, timeoutMs, signal: stopped.signal, review, confirm, onEvent };
  const ended = await Promise.race([wire.carry(() => command(world, options)), death.promise]);
  const report = isDead ? await death.promise : ended;
  clearTimeout(idle);
  // Only so that a dead run stops using the processor. It can send nothing.
  stopped.abort();
  if (report) noteProblems(report.problems);
  const result = structuredClone(outcomes);
  if (!report) await freeLock(world);
  return result;
}

/** Answers each case's outcome. On a machine so busy that a run cannot renew its Lease, it stops, and is run again. */
export async function runAndCrash(
  world: World,
  command: Command,
  options?: CrashOptions,
): Promise<(name: string) => Outcome> {
  const attempts: Map<string, Outcome>[] = [];
  const isStarved = (outcomes: Map<string, Outcome>): boolean =>
    [...outcomes.values()].some(({ errors }) => errors.some((error) => /^lock-lost|The run was cancelled/.test(error)));
  do attempts.push(await runOnce(world, command, options));
  while (attempts.length < 3 && isStarved(attempts.at(-1)!));
  return (name) => ({
    ...(attempts.at(-1)!.get(name) ?? { crashed: false, writes: [], errors: [] }),
    changes: attempts.flatMap((outcomes) => outcomes.get(name)?.changes ?? []),
    warnings: attempts.flatMap((outcomes) => outcomes.get(name)?.warnings ?? []),
  });
}

/** As `berth unlock` does, in place of waiting for the Lease to end. It fails where there is no way in yet. */
async function freeLock(world: World): Promise<void> {
  const failures = errorsOf(await berth.unlock(await world.tree(), { cloud: world.cloud, confirm: () => true }));
  if (failures.some(({ code }) => code !== 'read-failed')) throw new Error(JSON.stringify(failures));
}

/** The changes that need a consent which the earlier ones did not. */
export function newConsent(earlier: berth.Change[], later: berth.Change[]): string[] {
  const covers = (given: berth.Change, { id, risk }: berth.Change): boolean =>
    given.id === id && RISKS.indexOf(given.risk) >= RISKS.indexOf(risk);
  return later
    .filter((change) => needsConsent(change) && !earlier.some((given) => covers(given, change)))
    .map(({ action, kind, name, risk }) => `new consent is needed to ${action} ${kind} ${name} (${risk})`);
}
