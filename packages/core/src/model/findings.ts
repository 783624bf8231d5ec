import { error, MOST_PROBLEMS, warning, type FieldPath, type Origin, type Problem } from './problem.ts';

/** Collects the problems of one spec. */
export interface Findings {
  error(code: string, path: FieldPath, cause: string, fix: string): void;
  warning(code: string, path: FieldPath, cause: string, fix: string): void;
}

/** With a `service`, the errors refuse that service alone; without, they stop its cluster. */
export function findingsIn(problems: Problem[], origin: Origin, service?: string): Findings {
  function collector(make: typeof error): Findings['error'] {
    let room = MOST_PROBLEMS;
    return (code, path, cause, fix) => {
      if (room-- > 0) problems.push(make(code, { origin, path, service }, cause, fix));
    };
  }
  return { error: collector(error), warning: collector(warning) };
}

/** Each item whose key an earlier item has, with that earlier item. */
export function repeats<T>(items: Iterable<T>, keyOf: (item: T) => string): { item: T; first: T }[] {
  const firsts = new Map<string, T>();
  const found: { item: T; first: T }[] = [];
  for (const item of items) {
    const first = firsts.get(keyOf(item));
    if (first === undefined) firsts.set(keyOf(item), item);
    else found.push({ item, first });
  }
  return found;
}
