import type { Context } from 'hono';
import { Failure } from './failure.ts';

/** The request's JSON, or an empty object when it has no body. */
export async function readJson(c: Context): Promise<unknown> {
  const text = await c.req.text();
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    throw new Failure(400, 'Problems parsing JSON');
  }
}

export function isNameList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string' && item.trim() !== '');
}
