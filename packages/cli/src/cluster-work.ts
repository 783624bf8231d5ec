// How the commands that reach Azure call the core.
import { type ApplyEvent, type Cloud, loadTree, type Provenance, type Report, type Tree } from '@aks-berth/core';
import type { AccessFlags } from './access.ts';
import { cloudFor } from './cloud.ts';
import { withProgress } from './progress.ts';
import { provenanceOf } from './provenance.ts';
import type { Session } from './session.ts';

export interface ReadFlags extends AccessFlags {
  service?: string;
}

export interface WriteFlags extends ReadFlags {
  timeout?: number;
}

interface ReadOptions {
  cloud: Cloud;
  service: string | undefined;
  signal: AbortSignal;
}

interface WriteOptions extends ReadOptions {
  provenance: Provenance;
  timeoutMs: number | undefined;
  onEvent: (event: ApplyEvent) => void;
}

/** Runs `work` on the specs at `path`, until Ctrl-C. */
export async function readClusters(
  path: string,
  flags: ReadFlags,
  session: Session,
  work: (tree: Tree, options: ReadOptions) => Promise<Report>,
): Promise<Report> {
  const signal = session.interruption();
  const [tree, cloud] = await Promise.all([loadTree(path), cloudFor(path, flags)]);
  return work(tree, { cloud, service: flags.service, signal });
}

/** Also shows its steps, and tells the cluster's history who runs it. */
export function changeClusters(
  path: string,
  flags: WriteFlags,
  session: Session,
  work: (tree: Tree, options: WriteOptions) => Promise<Report>,
): Promise<Report> {
  return readClusters(path, flags, session, async (tree, options) => {
    const provenance = await provenanceOf(path);
    return withProgress(session, (onEvent) =>
      work(tree, { ...options, provenance, timeoutMs: flags.timeout, onEvent }),
    );
  });
}
