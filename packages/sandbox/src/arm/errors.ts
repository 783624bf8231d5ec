import { z } from 'zod';
import { messageOf } from '../values.ts';

interface Extras {
  details?: { code: string; message: string }[];
  headers?: Record<string, string>;
}

/** A refusal, as ARM words it. */
export class ArmError extends Error {
  readonly status: number;
  readonly code: string;
  readonly detail: { code: string; message: string; details?: Extras['details'] };
  readonly headers: Record<string, string>;

  constructor(status: number, code: string, message: string, { details, headers = {} }: Extras = {}) {
    super(`${code}: ${message}`);
    this.status = status;
    this.code = code;
    this.detail = { code, message, details };
    this.headers = headers;
  }

  body(): object {
    return { error: this.detail };
  }
}

/** AKS's own errors come without the `error` wrapper. */
export class AksError extends ArmError {
  override body(): object {
    return { ...this.detail, details: this.detail.details ?? null, subcode: '' };
  }
}

/** Anything else that is thrown is a fault of the sandbox, and so is logged too. */
export function asArmError(error: unknown): ArmError {
  if (error instanceof ArmError) return error;
  console.error(error);
  return new ArmError(500, 'InternalServerError', messageOf(error));
}

export function parseContent<T>(schema: z.ZodType<T>, content: unknown): T {
  const result = schema.safeParse(content);
  if (result.success) return result.data;
  throw new ArmError(400, 'InvalidRequestContent', `The request content is invalid. ${z.prettifyError(result.error)}`);
}

/** Refuses a field that is sent with another value than it has. Leaving it out changes nothing. */
export function forbidChanges(fields: Record<string, [sent: unknown, live: unknown]>, Refusal = ArmError): void {
  for (const [path, [sent, live]] of Object.entries(fields)) {
    if (sent === undefined || live === undefined || comparable(sent) === comparable(live)) continue;
    const status = Refusal === AksError ? 400 : 409;
    throw new Refusal(status, 'PropertyChangeNotAllowed', `Changing property '${path}' is not allowed.`);
  }
}

function comparable(value: unknown): string {
  return JSON.stringify(Array.isArray(value) ? value.map(comparable).sort() : value).toLowerCase();
}
