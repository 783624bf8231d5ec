import type { Change, Risk } from '../graph/change.ts';
import type { Problem } from '../model/problem.ts';
import type { StepReport } from './report.ts';

/** Each change counts once under its action and once under its risk. */
export function countChanges(changes: readonly Change[]): Record<Change['action'] | Risk, number> {
  const counts = { create: 0, update: 0, delete: 0, safe: 0, restart: 0, downtime: 0, 'data-loss': 0 };
  for (const { action, risk } of changes) {
    counts[action] += 1;
    counts[risk] += 1;
  }
  return counts;
}

export function countProblems(problems: readonly Problem[]): { errors: number; warnings: number } {
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  return { errors, warnings: problems.length - errors };
}

export function countSteps(steps: readonly StepReport[]): { changesDone: number; failed: number; notTried: number } {
  return {
    changesDone: steps.filter(({ result, changeId }) => result.status === 'done' && changeId !== null).length,
    failed: steps.filter(({ result }) => result.status === 'failed').length,
    notTried: steps.filter(({ result }) => result.status === 'not-tried').length,
  };
}
