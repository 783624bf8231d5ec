import type { FieldPath } from '../model/problem.ts';
import type { Evidence } from './evidence.ts';
import type { Replica } from './replica.ts';

export interface Finding {
  code: string;
  /** A clause that follows the pod's name and a colon. Replicas with the same one share a message. */
  cause: string;
  fix: string;
  /** The field of the service's spec that it is about. */
  path?: FieldPath;
  /** It stops nothing yet, and so does not explain a pod that is down. */
  isWarning?: boolean;
  /** For the problem's `log`. */
  log?: string[];
}

/** A pure look at one replica. */
export type Cause = (replica: Replica, evidence: Evidence) => Finding[];

/** "a, b, c and 4 more". */
export function some(names: (string | undefined)[], most = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Kubernetes's own words, to stand inside a sentence. Their quotes become single ones, which need no backslash. */
export function quoted(message: string | undefined): string {
  return JSON.stringify((message ?? '').trim().slice(0, 600).replaceAll('"', "'"));
}
