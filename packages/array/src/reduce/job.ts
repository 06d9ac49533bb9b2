/** What reductions and scans read, combine and write. Both work in passes, of which all but the first read states. */
import type { BufferView, DeviceInfo, Dtype } from '@warpline/core';
import type { Executor } from '@warpline/kit';
import { conversion, conversionCode } from '../elementwise/conversions.js';
import { elementCode, valueTypeOf, type ElementFunction } from '../elementwise/elements.js';
import { hasDoubles, type Monoid } from './monoids.js';

/** The dtype of an array, a number, or an array of an earlier pass's states. */
export type Input = Dtype | 'number' | 'state';

/** All that a plan depends on, besides the layouts. */
export interface Task {
  readonly info: DeviceInfo;
  readonly monoid: Monoid;
  readonly inputs: readonly Input[];
}

export interface Job extends Task {
  readonly executor: Executor;
  /** The arguments for the monoid's constants. */
  readonly constants: readonly unknown[];
  /** What makes a term of the inputs. For a `custom` monoid it is what merges. */
  readonly fn: ElementFunction;
  /** An argument for each input. */
  readonly operands: readonly (BufferView | number)[];
}

/** The part of a kernel's configuration that tells what it reads, combines and writes. */
export interface Types {
  readonly monoid: Monoid;
  readonly inputs: readonly Input[];
  readonly writesStates: boolean;
}

export const STATES: readonly Input[] = ['state'];

/** Lends `use` memory for `count` states, and the job that reads them. */
export function withStates(job: Job, count: number, use: (states: BufferView, next: Job) => void): void {
  const { info, executor, monoid, constants } = job;
  // Without the user's `of`, so that one kernel serves them all.
  const fn = monoid.name === 'custom' ? job.fn : conversion('u32', 'u32');
  executor.withScratch('u32', (count * monoid.stateBytes) / 4, (states) =>
    use(states, { info, monoid, inputs: STATES, executor, constants, fn, operands: [states] }),
  );
}

/** Arithmetic on emulated doubles is bound by its instructions, and each copy of it is slow to compile. */
export function isEmulated({ info, monoid, inputs }: Task): boolean {
  if (info.features.includes('f64')) return false;
  return hasDoubles(monoid.term) || hasDoubles(monoid.result) || inputs.includes('f64');
}

/**
 * Defines the monoid's names and these:
 *
 * - `x0_element`, `x0_value` and `x0_load` for each array among the inputs, and `x0_load_run` for `width` elements.
 * - `Term`, which `term_of` makes of the inputs' values, and `STATE_OF(term, pivot, index)`.
 * - `Output`, and `PUT(pointer, state)`.
 */
export function typesCode(fn: ElementFunction, { monoid, inputs, writesStates }: Types, width = 1): string {
  const arrays = inputs.filter((input) => input !== 'number') as Dtype[];
  const readsStates = inputs[0] === 'state';
  const states = `
    typedef State Term, x0_element, x0_value;
    State x0_load(global const State *from) { return *from; }
    #define term_of(state) state
    #define STATE_OF(term, pivot, index) term
    // Parts follow the order of memory, so a later one may hold earlier terms.
    #define append merge`;
  const elements = (): string => `
    typedef ${valueTypeOf(monoid.term)} Term;
    ${arrays.map((dtype, array) => elementCode(`x${array}`, dtype, width)).join('\n')}
    ${monoid.name === 'custom' ? conversionCode('term_of', arrays[0]!, monoid.term) : '#define term_of apply'}
    #define STATE_OF lift`;
  const output = writesStates
    ? `typedef State Output;
       #define PUT(to, state) *(to) = state`
    : `${elementCode('result', monoid.result)}
       typedef result_element Output;
       #define PUT(to, state) result_store(to, FINISH(state))`;
  return `${fn.code}
    ${monoid.code}
    ${readsStates ? states : elements()}
    ${output}
    `;
}
