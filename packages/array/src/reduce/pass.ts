/** One launch of a reduction: what every schedule's kernel is given, and how it finds its terms. */
import type { Dims, Kernel } from '@warpline/core';
import { repeat } from '@warpline/kit';
import { valueTypeOf, type ElementFunction } from '../elementwise/elements.js';
import type { LoopAxis } from '../layout.js';
import { typesCode, type Task, type Types } from './job.js';
import { placesIn, type Walk } from './walk.js';

/** How the terms of each result are divided. A part is one stretch of each run in a sheaf of sheets. */
export interface Parts {
  readonly stretch: number;
  readonly stretches: number;
  readonly sheaf: number;
  readonly count: number;
  /** In the output. */
  readonly stride: number;
}

export interface Pass {
  readonly task: Task;
  readonly walk: Walk;
  readonly parts: Parts;
  /** Where the results start in their buffer. Without it, the pass writes states. */
  readonly offset?: number;
}

/** A pass that lacks only its function, its buffers and its constants. */
export interface Launch {
  kernelFor(fn: ElementFunction): Kernel;
  readonly dims: Dims;
  readonly sizes: readonly number[];
}

/** When a schedule wants parts. In a turn, a group reads one batch of terms from each of its runs. */
export interface Division {
  /** Up to this many turns, one launch ends sooner than two. */
  readonly turnsOfOneLaunch: number;
  /** A part with fewer costs more to start and end than its terms do. */
  readonly leastTurns: number;
  /** With this many blocks the device is busy without parts. With fewer, parts bring the groups to `wantedGroups`. */
  readonly enoughBlocks: number;
  readonly wantedGroups: number;
}

/** A way to run a walk. */
export interface Schedule extends Division {
  readonly batch: number;
  /** The groups that one part takes. */
  readonly blocks: number;
  plan(pass: Pass): Launch;
}

/** What a kernel knows of an array's stride: that it is 1, that it is 0, or nothing. */
export type Step = 'unit' | 'fixed' | 'any';

/** The part of a kernel's configuration that all schedules share. */
export interface Form extends Types {
  readonly keptRank: number;
  readonly sheetRank: number;
  /** The axis along which neighbouring terms are read together, and each array's step on it. */
  readonly along: 'run' | 'kept0';
  readonly steps: readonly Step[];
  /** The elements in one load from an array whose step is `unit`, which must then be aligned. */
  readonly width: number;
  /** Whether neighbouring results are neighbours in the output, which lets a CPU store vectors. */
  readonly isPacked: boolean;
}

export function stepsAlong({ strides }: LoopAxis, { origins }: Walk): Step[] {
  return origins.map((_, array) => (strides[array] === 1 ? 'unit' : strides[array] === 0 ? 'fixed' : 'any'));
}

export function formOf({ task, walk, offset }: Pass, along: Form['along'], steps: Step[], width = 1): Form {
  const { info, monoid, inputs } = task;
  const [keptRank, sheetRank] = [walk.kept.length, walk.sheets.length];
  const isPacked = info.kind === 'cpu' && walk.kept[0]!.strides.at(-2) === 1;
  return {
    isPacked,
    monoid,
    inputs,
    writesStates: offset === undefined,
    keptRank,
    sheetRank,
    along,
    steps,
    width,
  };
}

/** The arguments for the parameters that `kernelCode` declares after the constants. */
export function sizesOf({ walk, parts, offset = 0 }: Pass): number[] {
  const { origins, kept, run, sheets } = walk;
  const args = [...origins, offset];
  for (const { length, strides } of [run, ...kept, ...sheets]) {
    args.push(length);
    for (const stride of strides) args.push(stride >>> 0);
  }
  args.push(placesIn(kept), placesIn(sheets), parts.stretch, parts.stretches, parts.sheaf, parts.stride);
  return args;
}

/** Declares `place`, which is `from` moved to the one with a row-major `index` among some axes. */
export function locate(
  place: string,
  from: string,
  axes: 'kept' | 'sheet',
  rank: number,
  index: string,
): string {
  const inner = (axis: number): string => `
      ${place} = moved(${place}, ${axes}${axis}_step, rest % ${axes}${axis}_length);
      rest /= ${axes}${axis}_length;`;
  return `
    Place ${place} = ${from};
    {
      uint rest = ${index};${repeat(rank - 1, inner, '')}
      ${place} = moved(${place}, ${axes}${rank - 1}_step, rest);
    }`;
}

/** Runs `body` for each sheet of the group's part, with `sheet` as the way from the first sheet to that one. */
export function forEachSheet({ sheetRank }: Form, body: string): string {
  if (sheetRank === 0) return `Place sheet = nowhere; ${body}`;
  return `
    uint first_sheet = part / stretches * sheaf;
    for (uint number = first_sheet; number < min(first_sheet + sheaf, sheet_count); number++) {
      ${locate('sheet', 'nowhere', 'sheet', sheetRank, 'number')}
      ${body}
    }`;
}

/** An expression that appends `count` states in pairs, for accuracy and so that the merges can overlap. */
export function tree(count: number, state: (index: number) => string, first = 0): string {
  const half = count / 2;
  return count === 1
    ? state(first)
    : `append(${tree(half, state, first)}, ${tree(half, state, first + half)})`;
}

/** Defines `Place`, `moved`, `TERM_AT(place)`, and `TERMS_AT(terms, place)` for `WIDTH` neighbours. */
function termsCode(fn: ElementFunction, { inputs, steps, along, width }: Form, fields: string[]): string {
  let arrays = 0;
  const operands = inputs.map((input, index) =>
    input === 'number'
      ? { name: `number${index}`, type: `${valueTypeOf(fn.parameters[index]!)} `, step: undefined }
      : { name: `x${arrays}`, type: `global const x${arrays}_element *`, step: steps[arrays++] },
  );
  const one = operands.map(({ name, step }) => (step ? `${name}_load(${name} + at.${name})` : name));
  const runs = operands.filter(({ step }) => step === 'unit');
  const several = `
    void terms_at(OPERANDS, Term *terms, Place at, Place step) {
      ${runs.map(({ name: x }) => `${x}_value ${x}_run[WIDTH]; ${x}_load_run(${x}_run, ${x} + at.${x});`).join('\n')}
      #pragma unroll
      for (uint i = 0; i < WIDTH; i++, at = moved(at, step, 1))
        terms[i] = term_of(${operands.map(({ name, step }, i) => (step === 'unit' ? `${name}_run[i]` : one[i])).join(', ')});
    }`;
  const names = operands.map(({ name }) => name).join(', ');
  return `
    enum { WIDTH = ${width} };
    typedef struct { uint ${fields.join(', ')}; } Place;
    Place moved(Place from, Place step, uint count) {
      Place to = { ${fields.map((field) => `from.${field} + step.${field} * count`).join(', ')} };
      return to;
    }

    #define OPERANDS ${operands.map(({ type, name }) => type + name).join(', ')}
    Term term_at(OPERANDS, Place at) { return term_of(${one.join(', ')}); }
    State state_at(OPERANDS, Place at, Term pivot) { return STATE_OF(term_at(${names}, at), pivot, at.index); }
    ${width > 1 ? several : ''}
    #define TERM_AT(at) term_at(${names}, at)
    #define STATE_AT(at, pivot) state_at(${names}, at, pivot)
    #define TERMS_AT(terms, at) terms_at(${names}, terms, at, ${along}_step)
    // Only a variance looks at it, and states may be none.
    #define PIVOT_AT(at) ${inputs[0] === 'state' ? 'IDENTITY' : 'TERM_AT(at)'}
    `;
}

interface Pieces {
  readonly name: string;
  readonly definitions: string;
  /** More of them, each with a comma before it. */
  readonly parameters: string;
  /** It reads the terms from `begin` to `end` of each run, and puts a total at its place's `out + part_offset`. */
  readonly body: string;
}

/** A schedule's kernel. The second axis of its grid counts the parts. */
export function kernelCode(
  fn: ElementFunction,
  form: Form,
  { name, definitions, parameters, body }: Pieces,
): string {
  const { monoid, steps, keptRank, sheetRank } = form;
  const arrays = steps.map((_, array) => `x${array}`);
  const fields = [...arrays, 'out', 'index'];
  const numbered = (kind: string, rank: number): string[] =>
    Array.from({ length: rank }, (_, axis) => kind + axis);
  const axes = ['run', ...numbered('kept', keptRank), ...numbered('sheet', sheetRank)];
  const starts = [...arrays, 'out'].map((field) => `${field}_origin`);
  const sizes = axes.flatMap((axis) => ['length', ...fields].map((field) => `${axis}_${field}`));
  const stepOf = (axis: string): string[] =>
    fields.map((field, array) => {
      if (field === (axis.startsWith('kept') ? 'index' : 'out')) return '0';
      if (form.isPacked && axis === 'kept0' && field === 'out') return '1';
      const step = axis === form.along ? steps[array] : 'any';
      return step === 'unit' ? '1' : step === 'fixed' ? '0' : `${axis}_${field}`;
    });
  return `${typesCode(fn, form, form.width)}
    ${termsCode(fn, form, fields)}
    ${definitions}

    kernel void ${name}(
        OPERANDS, global Output *to${monoid.constants}, ${[...starts, ...sizes].map((each) => `uint ${each}`).join(', ')},
        uint kept_count, uint sheet_count, uint stretch, uint stretches, uint sheaf, uint part_stride${parameters}) {
      Place nowhere = { ${fields.map(() => 0).join(', ')} }, origin = { ${starts.join(', ')}, 0 };
      ${axes.map((axis) => `Place ${axis}_step = { ${stepOf(axis).join(', ')} };`).join('\n')}
      uint part = get_group_id(1), part_offset = part * part_stride;
      uint begin = ${sheetRank > 0 ? 'part % stretches' : 'part'} * stretch, end = min(begin + stretch, run_length);
      ${body}
    }`;
}
