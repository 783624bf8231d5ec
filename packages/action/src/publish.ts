import type { Problem, Report } from '@aks-berth/core';
import { setOutputs } from './outputs.ts';
import type { Run } from './render.ts';
import { writeSummary } from './summary.ts';

export function withProblems(report: Report, more: Problem[]): Report {
  return { ...report, problems: [...report.problems, ...more] };
}

/** Puts a report in the summary and the outputs, and gives it back. */
export async function publish(run: Run, report: Report): Promise<Report> {
  await writeSummary(run, report);
  await setOutputs(report);
  return report;
}
