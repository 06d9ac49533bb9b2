/** A kernel holds `true` as 1, so it refuses an `===` that would have to tell them apart. Assumes kinds and ranges. */
import { fail } from '../c/errors.js';
import type { Flow } from './flow.js';
import { isCarrier, Kind, sourcesOf, type Term } from './graph.js';

/** The operations whose results `term` may hold. */
export function originsOf(term: Term): Term[] {
  const reached = new Set([term]);
  for (const each of reached) if (isCarrier(each)) for (const source of sourcesOf(each)) reached.add(source);
  return [...reached].filter((each) => !isCarrier(each));
}

export function checkEqualities({ strictEqualities, unset }: Flow): void {
  const mayConfuse = (truths: Term[], numbers: Term[]): boolean =>
    truths.some(
      ({ kind, range }) =>
        kind === Kind.boolean &&
        numbers.some(
          (each) => each.kind !== kind && each.range.min <= range.max && each.range.max >= range.min,
        ),
    );
  for (const { sides, span } of strictEqualities) {
    const [a, b] = sides.map((side) => originsOf(side).filter((each) => each !== unset)) as [Term[], Term[]];
    if (mayConfuse(a, b) || mayConfuse(b, a))
      fail('this may compare a boolean with a number, which are never strictly equal. Write == or !=', span);
  }
}
