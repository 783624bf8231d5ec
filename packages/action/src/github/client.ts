import { setTimeout } from 'node:timers/promises';
import { getOctokit } from '@actions/github';
import { messageOf } from '@aks-berth/core/internal';
import type { Settings } from '../settings.ts';

export type GitHub = ReturnType<typeof getOctokit>;

/** Runs `work`, and again from its start when GitHub falters. So work that creates something looks for it first. */
export type Ask = <T>(work: (github: GitHub) => Promise<T>) => Promise<T>;

const WORKFLOW_TOKEN_LOGIN = 'github-actions[bot]';
const RETRY_DELAYS_MS = [1000, 4000, 10_000];
const LONGEST_DELAY_MS = 60_000;
const SILENCE_MS = 60_000;

class NoTokenError extends Error {}

export function connectToGitHub({ apiUrl, token }: Settings['github'], cancelled: AbortSignal): Ask {
  if (token === '') return () => Promise.reject(new NoTokenError());
  const github = getOctokit(token, { baseUrl: apiUrl });
  guardRequests(github);
  return async (work) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await work(github);
      } catch (error) {
        const delay = retryDelay(error, attempt);
        if (delay === undefined) throw error;
        // A cancelled job has seconds left, and none to wait.
        await setTimeout(delay, undefined, { signal: cancelled }).catch(() => Promise.reject(error));
      }
    }
  };
}

/** Octokit follows a page's link wherever it points, waits for ever, and reads a page that was cut as an empty one. */
function guardRequests(github: GitHub): void {
  const { origin } = new URL(github.request.endpoint.DEFAULTS.baseUrl);
  github.hook.wrap('request', async (request, options) => {
    const target = new URL(github.request.endpoint.parse(options).url).origin;
    if (target !== origin)
      throw new Error(`GitHub's answer pointed to ${target}. Berth sends its token only to ${origin}`);
    options.request = { signal: AbortSignal.timeout(SILENCE_MS), ...options.request };
    const response = await request(options);
    if (response.status === 200 && typeof response.data === 'string')
      throw Object.assign(new Error('The answer was cut short'), { status: 502 });
    return response;
  });
}

function retryDelay(error: unknown, attempt: number): number | undefined {
  const usual = RETRY_DELAYS_MS[attempt];
  if (usual === undefined || !mayPass(error)) return undefined;
  const asked = askedDelay(error);
  return asked > LONGEST_DELAY_MS ? undefined : Math.max(asked, usual);
}

/** By GitHub's rules for a rate limit, which may ban a client that asks sooner. */
function askedDelay(error: unknown): number {
  const { headers = {} } = (error as { response?: { headers?: Record<string, string | undefined> } }).response ?? {};
  if (headers['retry-after'] !== undefined) return Number(headers['retry-after']) * 1000 || 0;
  if (!isRateLimit(error)) return 0;
  const reset = headers['x-ratelimit-remaining'] === '0' ? Number(headers['x-ratelimit-reset']) : NaN;
  return Number.isNaN(reset) ? LONGEST_DELAY_MS : reset * 1000 - Date.now();
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'status' in error && typeof error.status === 'number' ? error.status : undefined;
}

/** GraphQL tells of its limit in a 200, whose error has no status. */
function isRateLimit(error: unknown): boolean {
  const status = statusOf(error) ?? 403;
  return status === 429 || (status === 403 && /rate limit/i.test(messageOf(error)));
}

function mayPass(error: unknown): boolean {
  return (statusOf(error) ?? 0) >= 500 || isRateLimit(error);
}

/** Why a request failed, as part of a sentence. `denied`: the job was not given the right, so it will fail again. */
export function explain(error: unknown, ...permissions: string[]): { cause: string; fix: string; denied: boolean } {
  if (error instanceof NoTokenError) {
    return { cause: 'the input github-token is empty', fix: 'Leave it at its default.', denied: true };
  }
  const cause = statusOf(error) === undefined ? messageOf(error) : `GitHub answered "${messageOf(error)}"`;
  if (isRateLimit(error)) {
    const minutes = Math.max(Math.ceil(askedDelay(error) / 60_000), 2);
    return { cause, fix: `That is GitHub's rate limit. Run the job again in ${minutes} minutes.`, denied: false };
  }
  if (statusOf(error) === 403) {
    return {
      cause,
      fix: `Give the job ${permissions.map((one) => `\`${one}\``).join(' and ')} in its permissions.`,
      denied: true,
    };
  }
  return {
    cause,
    fix: statusOf(error) === 401 ? 'Check the input github-token.' : 'Run the job again.',
    denied: false,
  };
}

const logins = new WeakMap<GitHub, string>();

/** Whom GitHub shows as the author of what this token writes. */
export async function tokenLogin(github: GitHub): Promise<string> {
  const login = logins.get(github) ?? (await askForLogin(github));
  logins.set(github, login);
  return login;
}

async function askForLogin(github: GitHub): Promise<string> {
  try {
    return (await github.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    if (statusOf(error) !== 403 || isRateLimit(error)) throw error;
  }
  // An app's token may not ask REST who it is. The workflow's own token is one, and by far the most usual.
  return github.graphql<{ viewer: { login: string } }>('{ viewer { login } }').then(
    ({ viewer }) => viewer.login,
    // A guess made during an outage would trust another account's comments.
    (error: unknown) => (mayPass(error) ? Promise.reject(error) : WORKFLOW_TOKEN_LOGIN),
  );
}
