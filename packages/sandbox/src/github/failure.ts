import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** A request that is answered with an error status, in the shape of GitHub's error bodies. */
export class Failure extends Error {
  readonly status: ContentfulStatusCode;
  readonly errors: object[] | undefined;

  constructor(status: ContentfulStatusCode, message: string, errors?: object[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export function notFound(): Failure {
  return new Failure(404, 'Not Found');
}

/** `error` names the field, or says what is wrong. */
export function validationFailed(
  resource: string,
  error: { code?: string; field?: string; message?: string },
): Failure {
  return new Failure(422, 'Validation Failed', [{ resource, code: 'invalid', ...error }]);
}

export function answerFailure(error: Error, c: Context): Response {
  const { status, message, errors } = error instanceof Failure ? error : new Failure(500, error.message);
  return c.json({ message, errors, status: String(status) }, status);
}
