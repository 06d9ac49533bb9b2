/** A loop as planes of its first two axes, `a` and `b`, with one plane for each group along the grid's third. */
import {
  divisorParameters,
  isView,
  placeCode,
  pushDivisors,
  pushSteps,
  splitCode,
  stepParameters,
  type Loop,
} from './loop.js';

export function planeParameters(rank: number): string[] {
  return ['uint length_a, uint length_b', ...divisorParameters(rank - 2)];
}

export function planeSteps(name: string, rank: number): string[] {
  return [`uint ${name}_a, uint ${name}_b`, ...stepParameters(name, rank - 2)];
}

/** Comes before any `planeOf`. */
export function planeCode(rank: number): string {
  return rank > 2 ? splitCode('plane', 'get_group_id(2)', rank - 2) : '';
}

/** Where the group's plane starts in a view. */
export function planeOf(name: string, rank: number): string {
  return placeCode(name, 'plane', rank - 2);
}

/** Adds the arguments for `planeParameters`, and those of each term. */
export function withPlanes(args: unknown[], { lengths, terms }: Loop): unknown[] {
  args.push(lengths[0], lengths[1]);
  pushDivisors(args, lengths, 2);
  for (const term of terms) {
    if (!isView(term)) args.push(term);
    else {
      args.push(term.buffer, term.offset, term.strides[0]! >>> 0, term.strides[1]! >>> 0);
      pushSteps(args, term, lengths, 2);
    }
  }
  return args;
}
