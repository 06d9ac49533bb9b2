import leven from 'leven';
import { describe, invalidArgument } from './errors.js';

function nearest(name: string, known: readonly string[]): string {
  const distances = known.map((other) => leven(name.toLowerCase(), other.toLowerCase()));
  return known[distances.indexOf(Math.min(...distances))]!;
}

/**
 * Throws `invalid-argument`, with the nearest name, unless `options` is `undefined` or an object whose keys are
 * all in `known`. A key whose value is `undefined` asks for nothing, and passes.
 *
 * @example
 * checkOptions('mine', options, ['port', 'threads']);
 */
export function checkOptions(subject: string, options: unknown, known: readonly string[]): void {
  if (options === undefined) return;
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    const cure = `Pass an object, whose keys may be ${known.join(', ')}.`;
    throw invalidArgument(`${subject}: got ${describe(options)} in place of named arguments. ${cure}`);
  }
  for (const name in options) {
    if (known.includes(name) || (options as Record<string, unknown>)[name] === undefined) continue;
    const cure =
      known.length === 0
        ? 'It takes none.'
        : `The nearest is '${nearest(name.slice(0, 40), known)}', of ${known.join(', ')}.`;
    throw invalidArgument(`${subject}: there is no argument called ${describe(name)}. ${cure}`);
  }
}
