import type { Parameters, Tunable } from '../parameters/tunable.js';

const MAX_STEPS = 3;

/**
 * Every other set of allowed values within a few steps of `centre`, the nearest first. Steps in several
 * parameters at once matter, because one alone often breaks a rule that ties it to another.
 */
export function* neighbours({ choices }: Tunable, centre: Parameters): Generator<Parameters> {
  const names = Object.keys(choices);
  function* vary(from: number, steps: number, set: Parameters): Generator<Parameters> {
    const name = names[from];
    if (name === undefined) {
      if (steps === 0) yield set;
      return;
    }
    const home = choices[name]!.indexOf(centre[name]!);
    for (const [index, value] of choices[name]!.entries()) {
      const distance = Math.abs(index - home);
      if (distance <= steps) yield* vary(from + 1, steps - distance, { ...set, [name]: value });
    }
  }
  for (let steps = 1; steps <= MAX_STEPS; steps++) yield* vary(0, steps, centre);
}
