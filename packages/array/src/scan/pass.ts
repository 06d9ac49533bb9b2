/** One launch of a scan: what both schedules' kernels are given. */
import type { BufferView } from '@warpline/core';
import type { ElementFunction } from '../elementwise/elements.js';
import { typesCode, type Job, type Types } from '../reduce/job.js';

/** Of a row-major array with three axes, which is scanned along the middle one. A row is `inner` elements. */
export interface Extents {
  readonly runs: number;
  readonly length: number;
  readonly inner: number;
}

/** Where a pass writes results, or else states. */
interface Target {
  readonly buffer: BufferView;
  readonly offset: number;
  readonly takesStates: boolean;
}

export interface Scan extends Extents {
  /** It has one array, which starts at `origin`. */
  readonly job: Job;
  readonly origin: number;
  readonly target: Target;
  readonly exclusive: boolean;
}

export interface Schedule {
  /** The rows in a part of a run. If a run has several parts, this is a multiple of 8. */
  readonly stretch: number;
  /** With several parts, `carries` has what comes before each, in the order of run, part and column. */
  launch(carries?: BufferView): void;
}

/** The part of a kernel's configuration that both schedules share. */
export interface Form extends Types {
  readonly exclusive: boolean;
  readonly carried: boolean;
  readonly hasColumns: boolean;
}

export function formOf({ job, target, exclusive, inner }: Scan, carries: BufferView | undefined): Form {
  const { monoid, inputs } = job;
  const writesStates = target.takesStates;
  return { monoid, inputs, writesStates, exclusive, carried: carries !== undefined, hasColumns: inner > 1 };
}

/** The arguments for the parameters that `kernelCode` declares. */
export function argumentsOf(scan: Scan, stretch: number, carries: BufferView | undefined): unknown[] {
  const { job, origin, target, runs, length, inner } = scan;
  const buffers = carries ? [job.operands[0], target.buffer, carries] : [job.operands[0], target.buffer];
  return [
    ...buffers,
    ...job.constants,
    origin,
    target.offset,
    runs,
    length,
    inner,
    stretch,
    Math.ceil(length / stretch),
  ];
}

interface Pieces {
  readonly name: string;
  readonly definitions: string;
  /** More of them, each with a comma before it. */
  readonly parameters: string;
  /** It has `READ(index)`, `WRITE(index, state)` and `CARRY(index)`. */
  readonly body: string;
}

/** A schedule's kernel. Each element is read by the work-item that later writes it, so it may work in place. */
export function kernelCode(
  fn: ElementFunction,
  form: Form,
  { name, definitions, parameters, body }: Pieces,
): string {
  const { monoid, exclusive, carried, hasColumns } = form;
  return `${typesCode(fn, form)}
    enum { EXCLUSIVE = ${+exclusive}, CARRIED = ${+carried}, HAS_COLUMNS = ${+hasColumns} };
    State state_at(global const x0_element *from) {
      Term term = term_of(x0_load(from));
      return STATE_OF(term, term, 0);
    }
    #define READ(index) state_at(from + (from_origin + (index)))
    #define WRITE(index, state) PUT(to + (to_origin + (index)), state)
    #define CARRY(index) ${carried ? 'carries[index]' : 'IDENTITY'}
    ${definitions}

    kernel void ${name}(
        global const x0_element *from, global Output *to${carried ? ', global const State *carries' : ''}${monoid.constants},
        uint from_origin, uint to_origin, uint runs, uint run_length, uint columns, uint stretch, uint stretches${parameters}) {
      uint inner = HAS_COLUMNS ? columns : 1, parts = CARRIED ? stretches : 1;
      ${body}
    }`;
}
