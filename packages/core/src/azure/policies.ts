import { setTimeout as sleep } from 'node:timers/promises';
import type { PipelinePolicy, PipelineResponse } from '@azure/core-rest-pipeline';
import { ARM_SCOPE, type Tokens } from './tokens.ts';

const MOST_RENEWALS = 2;

/** The SDKs follow `nextLink` and poll URLs wherever they point, token included. */
export function stayOn(endpoint: string): PipelinePolicy {
  const { origin } = new URL(endpoint);
  return {
    name: 'stayOnEndpoint',
    async sendRequest(request, next) {
      const target = new URL(request.url).origin;
      if (target !== origin)
        throw new Error(`Azure's answer pointed to ${target}. Berth sends its token only to ${origin}.`);
      return next(request);
    },
  };
}

/**
 * In place of the SDKs' policy. That one keeps a token that Azure has refused, and renews in the background, where a
 * failure ends the process.
 */
export function signWith(tokens: Tokens): PipelinePolicy {
  return {
    name: 'signWithToken',
    async sendRequest(request, next) {
      if (new URL(request.url).protocol !== 'https:') throw new Error('Berth sends its token only over HTTPS.');
      for (let renewals = 0; ; renewals += 1) {
        request.headers.set('authorization', `Bearer ${(await tokens.getToken(ARM_SCOPE)).token}`);
        const response = await next(request);
        if (response.status !== 401 || renewals === MOST_RENEWALS) return response;
        tokens.forget(ARM_SCOPE);
      }
    },
  };
}

const LONGEST_PAUSE_MS = 5000;

/** How long Azure asks to be left alone with an operation that it has just begun. */
export function firstPauseMs({ headers }: Pick<PipelineResponse, 'headers'>): number {
  return Math.min(Number(headers.get('retry-after')) * 1000 || 0, LONGEST_PAUSE_MS);
}

/**
 * The SDKs poll at one fixed interval, which is too slow for a disk or too fast for a cluster.
 * This spaces the polls of an operation by a twentieth of its age. `Retry-After` still comes on top. The SDKs ignore
 * it before the first poll, which then spends one of ARM's limited reads in vain.
 */
export function pacePolls(): PipelinePolicy {
  const operations = new Map<string, { started: number; polled: number; firstDue: number }>();
  return {
    name: 'pacePolls',
    async sendRequest(request, next) {
      const operation = request.method === 'GET' ? operations.get(new URL(request.url).pathname) : undefined;
      if (operation) {
        const pause = Math.min((Date.now() - operation.started) / 20, LONGEST_PAUSE_MS);
        const due = Math.max(operation.firstDue, operation.polled + pause);
        if (due > Date.now()) await sleep(due - Date.now());
        operation.polled = Date.now();
      }
      const response = await next(request);
      const pollUrl = response.headers.get('azure-asyncoperation') ?? response.headers.get('location');
      const path = request.method === 'GET' ? undefined : URL.parse(pollUrl ?? '')?.pathname;
      if (path) operations.set(path, { started: Date.now(), polled: 0, firstDue: Date.now() + firstPauseMs(response) });
      return response;
    },
  };
}
