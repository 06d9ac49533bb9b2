/**
 * A CPU's schedule for a loop of several axes. A group is a block of a plane that stays in the cache, and the work-items
 * along its rows become vectors. A view's access says how it moves along a row: `r` by one, `c` not at all, `s` by any
 * stride.
 */
import { templateRound, type Executor } from '@warpline/kit';
import type { ElementFunction } from './elements.js';
import { forEach, isView, namedTerms, openKernel, type Loop, type Named } from './loop.js';
import { planeCode, planeOf, planeParameters, planeSteps, withPlanes } from './planes.js';

const blockKernel = /* @__PURE__ */ templateRound<ElementFunction, { rank: number; accesses: string }>(
  'map_blocks',
  (fn, { rank, accesses }) => {
    const terms = namedTerms(fn, accesses);
    const [result, ...sources] = terms;
    const at = ({ name, access }: Named): string =>
      `${name}_data + (${name}_plane + b * ${name}_b${{ r: ' + a', s: ` + a * ${name}_a` }[access] ?? ''})`;
    const values = sources.map((x) => (x.access === 'v' ? x.name : `${x.name}_load(${at(x)})`));
    return `
    ${openKernel('map_blocks', fn, terms, planeParameters(rank), ({ name }) => ({ more: planeSteps(name, rank) }))}
      ${planeCode(rank)}
      ${forEach(terms, 'rcs', (x) => `uint ${x}_plane = ${planeOf(x, rank)};`)}
      uint first_a = get_group_id(0) * get_local_size(0), first_b = get_group_id(1) * get_local_size(1);
      uint across = get_local_id(0), down = get_local_id(1);
      // In this form the test ends a group's loops at the edge.
      if (across < length_a - first_a & down < length_b - first_b) {
        uint a = first_a + across, b = first_b + down;
        y_store(${at(result)}, apply(${values.join(', ')}));
      }
    }`;
  },
);

/** A transposing block reads long pieces of a few rows, which the processor fetches ahead. */
const BLOCKS = { along: [1024, 4], across: [8, 256] } as const;

/** With `crossing`, some source is fastest on the second axis. */
export function mapBlocks(executor: Executor, fn: ElementFunction, loop: Loop, crossing: boolean): void {
  const { lengths, terms, count } = loop;
  const [lengthA, lengthB] = lengths as [number, number];
  let accesses = '';
  for (const term of terms) accesses += isView(term) ? (['c', 'r'][term.strides[0]!] ?? 's') : 'v';
  const { maxWorkGroupSize, maxLocalSize } = executor.info.limits;
  const [wide, tall] = crossing && lengthB > 2 * BLOCKS.along[1] ? BLOCKS.across : BLOCKS.along;
  const sideA = Math.min(wide, maxWorkGroupSize, maxLocalSize[0]);
  const sideB = Math.min(tall, Math.floor(maxWorkGroupSize / sideA), maxLocalSize[1]);
  executor.launch(
    blockKernel(fn, { rank: lengths.length, accesses }),
    {
      groups: [Math.ceil(lengthA / sideA), Math.ceil(lengthB / sideB), count / (lengthA * lengthB)],
      local: [sideA, sideB, 1],
    },
    withPlanes([], loop),
  );
}
