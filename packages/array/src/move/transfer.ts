/** The kernel that copies between two blocks, with work-items that depend on no other. A route says from where to where. */
import { precisionOf, template, type Executor } from '@warpline/kit';
import type { Layout } from '../layout.js';
import { blockArgument, extentsOf, inWords, layoutsOf, placesCode, rankOf, type Block } from './places.js';

/** OpenCL C, of which `definitions` may use `placesCode`. */
export interface Route {
  readonly definitions: string;
  readonly parameters: string;
  /** From the number `at.middle`, it defines `source` and `target` along the middle axes, and `is_routed`. */
  readonly statements: string;
  /** The block whose every element has a turn. If that is `to`, an element that is not routed becomes zero. */
  readonly covers: 'from' | 'to';
}

/** Elements for each work-item of a GPU, whose loads are then in flight together. */
const GPU_TURNS = 4;

const transferKernel = template<{ route: Route; word: string; rank: number; turns: number }>(
  'transfer',
  (_, { route, word, rank, turns }) => `${placesCode(rank)}
  ${route.definitions}
  typedef ${word} word;
  enum { TURNS = ${turns} };

  kernel void transfer(
      uint count, Extents extents, Block from_block, Block to_block, global const void *from, global void *to,
      ${route.parameters}) {
    uint first = get_global_id(0), step = get_global_size(0), from_places[TURNS], to_places[TURNS];
    bool are_routed[TURNS];
    Extents elements[TURNS];
    word words[TURNS];
    #pragma unroll
    for (uint turn = 0; turn < TURNS; turn++) elements[turn] = split(extents, min(first + turn * step, count - 1));
    #pragma unroll
    for (uint turn = 0; turn < TURNS; turn++) {
      Extents at = elements[turn];
      ${route.statements}
      are_routed[turn] = is_routed;
      from_places[turn] = place_in(from_block, at.outer, source, at.inner);
      to_places[turn] = place_in(to_block, at.outer, target, at.inner);
    }
    #pragma unroll
    for (uint turn = 0; turn < TURNS; turn++)
      words[turn] = are_routed[turn] ? ((global const word *)from)[from_places[turn]] : (word)(0);
    #pragma unroll
    for (uint turn = 0; turn < TURNS; turn++) {
      if (first + turn * step < count${route.covers === 'from' ? ' && are_routed[turn]' : ''})
        ((global word *)to)[to_places[turn]] = words[turn];
    }
  }`,
);

/** `others` are the layouts that the route reads, and `argumentsFor` gives its arguments. */
export function transfer(
  executor: Executor,
  route: Route,
  blocks: { readonly from: Block; readonly to: Block },
  others: readonly Layout[],
  argumentsFor: (rank: number) => readonly unknown[],
): void {
  const { word, from, to } = inWords(blocks.from, blocks.to);
  const rank = rankOf([...layoutsOf(from), ...layoutsOf(to), ...others]);
  const extents = extentsOf(route.covers === 'from' ? from : to);
  const count = extents.outer * extents.middle * extents.inner;
  const turns = executor.info.kind === 'cpu' ? 1 : GPU_TURNS;
  executor.launch(
    transferKernel(precisionOf('u32'), { route, word, rank, turns }),
    { global: Math.ceil(count / turns) },
    [
      count,
      extents,
      blockArgument(from, rank),
      blockArgument(to, rank),
      from.buffer,
      to.buffer,
      ...argumentsFor(rank),
    ],
  );
}
