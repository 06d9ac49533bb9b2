/**
 * The kernel of every reduction on a GPU. A group has `seats`, each for `LANES` results, and at each seat a `team` of
 * work-items shares the runs. Both are arguments, so one kernel serves many shapes.
 *
 * Along rows, a team is a power of two of neighbouring work-items. Across columns, the seats are the neighbours.
 */
import { templateRound } from '@warpline/kit';
import type { ElementFunction } from '../elementwise/elements.js';
import { commutes } from './monoids.js';
import { forEachSheet, kernelCode, locate, tree, type Form } from './pass.js';

export interface Tiling {
  readonly groupSize: number;
  readonly lanes: number;
  /** The loads that each lane has in flight. */
  readonly unroll: number;
  /** The work-items that can exchange states in registers, which is 1 across columns. */
  readonly subgroupSize: number;
  /** The array whose alignment decides where a row's vectors begin. */
  readonly lead: number;
}

const forEach = (index: string, count: string, body: string): string => `
  #pragma unroll
  for (uint ${index} = 0; ${index} < ${count}; ${index}++) {${body}
  }`;

const forEachLane = (body: string): string => forEach('lane', 'LANES', body);

/** Sets `states[lane][turn]` from load `i` of each lane's stretch. */
function loadCode({ width, along }: Form): string {
  if (width === 1) {
    return forEachLane(`
      states[lane][turn] = STATE_AT(moved(firsts[lane], run_step, i), pivots[lane]);`);
  }
  const terms = `
    Place here = moved(firsts[0], run_step, ${along === 'run' ? 'i * WIDTH' : 'i'});
    Term terms[WIDTH];
    TERMS_AT(terms, here);`;
  const neighbours = tree(
    width,
    (n) => `STATE_OF(terms[${n}], pivots[0], here.index + ${n} * run_step.index)`,
  );
  return along === 'run'
    ? `${terms} states[0][turn] = ${neighbours};`
    : terms + forEachLane('states[lane][turn] = STATE_OF(terms[lane], pivots[lane], here.index);');
}

/** A last batch reads a term again in place of each that is missing, since a branch would put the loads in a queue. */
function batchCode(form: Form, { unroll }: Tiling, isLast: boolean): string {
  const load = `
    uint wanted = at + own_offset + turn * step, i = ${isLast ? 'min(wanted, stop - 1)' : 'wanted'};
    ${loadCode(form)}
    ${isLast ? forEachLane('states[lane][turn] = choose(wanted < stop, states[lane][turn], IDENTITY);') : ''}`;
  return `
    State states[LANES][UNROLL];
    ${forEach('turn', 'UNROLL', load)}
    ${forEachLane(`own[lane] = append(own[lane], ${tree(unroll, (turn) => `states[lane][${turn}]`)});`)}`;
}

/** Merges a work-item's share of one sheet into `totals`. */
function runCode(form: Form, tiling: Tiling): string {
  const hasVectors = form.width > 1 && form.along === 'run';
  const hasEdges = hasVectors && commutes(form.monoid);
  // A team has a work-item for each element before a row's first whole vector and after its last, if there are any.
  const edges = `
    uint head = min(-(firsts[0].x${tiling.lead} + skew) % WIDTH, count), edges = head + (count - head) % WIDTH;
    State edge = IDENTITY;
    if (rank < edges)
      edge = STATE_AT(moved(firsts[0], run_step, rank < head ? rank : count - edges + rank), pivots[0]);
    firsts[0] = moved(firsts[0], run_step, head);
    count -= edges;`;
  const interleaved = 'uint at = 0, stop = loads, step = team, own_offset = min(rank, team - 1);';
  const inBlocks = `
    uint share = (loads + team - 1) / team;
    uint at = min(min(rank, team) * share, loads), stop = min(at + share, loads), step = 1, own_offset = 0;`;
  return `
    Place firsts[LANES];
    State own[LANES];
    ${forEachLane(`
      firsts[lane] = moved(moved(starts[lane], sheet, 1), run_step, begin);
      own[lane] = IDENTITY;`)}
    uint count = end - begin;
    ${hasEdges ? edges : ''}
    uint loads = ${hasVectors ? 'count / WIDTH' : 'count'};
    ${commutes(form.monoid) ? interleaved : inBlocks}
    #pragma unroll 1
    for (; at + UNROLL * step <= stop; at += UNROLL * step) {${batchCode(form, tiling, false)}
    }
    if (at < stop) {${batchCode(form, tiling, true)}
    }
    ${hasEdges ? 'own[0] = merge(own[0], edge);' : ''}
    ${forEachLane(`totals[lane] = ${form.sheetRank > 0 ? 'merge(totals[lane], own[lane])' : 'own[lane]'};`)}`;
}

/** Gives a team's total to its first work-item. Neighbours merge first, which keeps the order. */
function teamCode({ monoid, along }: Form, { subgroupSize }: Tiling): string {
  const shuffles = monoid.scalars.map(
    (scalar) => `next.${scalar} = sub_group_shuffle_xor(next.${scalar}, reach);`,
  );
  const inRegisters = `
    for (uint reach = 1; reach < min(team, (uint)SUBGROUP_SIZE); reach *= 2) {${forEachLane(`
      State next = totals[lane];
      ${shuffles.join('\n')}
      totals[lane] = merge(totals[lane], next);`)}
    }`;
  const partner = `id + reach${along === 'run' ? '' : ' * seats'}`;
  return `${subgroupSize > 1 ? inRegisters : ''}
    for (uint reach = SUBGROUP_SIZE; reach < team; reach *= 2) {
      uint within = rank & (2 * reach - 1);
      if (within == reach) {${forEachLane('shared[lane][id] = totals[lane];')}}
      barrier(CLK_LOCAL_MEM_FENCE);
      if (within == 0 && rank + reach < team) {${forEachLane(`
        totals[lane] = merge(totals[lane], shared[lane][${partner}]);`)}
      }
    }`;
}

export const gpuKernel = templateRound<ElementFunction, { form: Form; tiling: Tiling }>(
  'reduce',
  (fn, { form, tiling }) => {
    const { groupSize, lanes, unroll, subgroupSize } = tiling;
    const lanesAreNeighbours = form.width > 1 && form.along === 'kept0';
    const ranks =
      form.along === 'run'
        ? 'rank = id & (team - 1), seat = id >> (31 - clz(team))'
        : 'rank = id / seats, seat = id - rank * seats';
    const [first, laneStep] = lanesAreNeighbours ? ['seat * LANES', '1'] : ['seat', 'seats'];
    // Seats past the last result repeat its work, and write nothing.
    const starts = lanesAreNeighbours
      ? `${locate('start', 'origin', 'kept', form.keptRank, 'min(result, kept_count - LANES)')}
       ${forEachLane('starts[lane] = moved(start, kept0_step, lane);')}`
      : forEachLane(`${locate('start', 'origin', 'kept', form.keptRank, 'min(result + lane * seats, kept_count - 1)')}
       starts[lane] = start;`);
    const body = `
    local State shared[LANES][GROUP_SIZE];
    uint id = get_local_id(0), ${ranks};
    uint result = get_group_id(0) * seats * LANES + ${first};
    Place starts[LANES];
    ${starts}
    Term pivots[LANES];
    State totals[LANES];
    ${forEachLane(`
      pivots[lane] = PIVOT_AT(starts[lane]);
      totals[lane] = IDENTITY;`)}
    ${forEachSheet(form, runCode(form, tiling))}
    ${teamCode(form, tiling)}
    ${forEachLane(`
      if (rank == 0 && result + lane * ${laneStep} < kept_count)
        PUT(to + (starts[lane].out + part_offset), totals[lane]);`)}`;
    return kernelCode(fn, form, {
      name: 'reduce',
      definitions: `enum { GROUP_SIZE = ${groupSize}, LANES = ${lanes}, UNROLL = ${unroll}, SUBGROUP_SIZE = ${subgroupSize} };`,
      parameters: ', uint seats, uint team, uint skew',
      body,
    });
  },
);
