import { appendFile } from 'node:fs/promises';
import type { Report } from '@aks-berth/core';
import { pagesOf } from './page.ts';
import { renderPage, type Run } from './render.ts';

/** GitHub drops a step's summary that is larger than 1 MiB. */
const MOST_BYTES = 1_040_000;

export async function writeSummary(run: Run, report: Report): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  const pages = pagesOf(report);
  const restIsIn = "the job's log, or the file that the output plan-file names";
  const whole = pages.map((page) => renderPage(run, page, { limit: MOST_BYTES, restIsIn }));
  const texts =
    Buffer.byteLength(whole.join('\n')) <= MOST_BYTES
      ? whole
      : pages.map((page) => renderPage(run, page, { limit: MOST_BYTES / pages.length, restIsIn }));
  await appendFile(file, texts.join('\n'));
}
