/** The map template: one statement applied to the corresponding elements of some vectors. */
import type { BufferView } from '@warpline/core';
import type { Job } from '../executor.js';
import { scalarArgument, scalarCode, type ScalarSource, type StoredScalar } from '../operands/scalar.js';
import {
  dividesIntoQuads,
  slice,
  stepsOf,
  VECTOR_CODE,
  type StoredVector,
} from '../operands/stored-vector.js';
import type { Precision } from '../precision.js';
import { parametersFor } from '../parameters/lookup.js';
import { groupFlaw, powersOfTwo, type Tunable } from '../parameters/tunable.js';
import { SHIPPED } from './shipped.js';
import { repeat } from './snippets.js';
import { template } from './template.js';

/** What a map does to each element. */
export interface MapOperation {
  /** The vectors by name, and whether each is read, written or both. */
  readonly vectors: Readonly<Record<string, 'in' | 'out' | 'inout'>>;
  /** Whether two outputs that are one element would get different results. */
  readonly distinct?: boolean;
  /** OpenCL C that runs first, and sees the scalars. It may return, or clear `wanted_NAME` to leave an input unread. */
  readonly setup?: string;
  /** OpenCL C that updates the values named for the vectors. */
  readonly body: string;
}

type MapParameters = {
  readonly groupSize: number;
  /** Elements for each work-item, where the vectors divide into aligned runs. */
  readonly width: number;
};

/** Its size is the number of elements. */
export const MAP: Tunable<MapParameters> = {
  name: 'map',
  shipped: SHIPPED,
  choices: { groupSize: powersOfTwo(32, 1024), width: [1, 4] },
  buckets: { small: 0, medium: 2 ** 14, large: 2 ** 22 },
  flaw: ({ groupSize }, info, precision) => groupFlaw(info, precision, groupSize, 0),
};

/** How a work-item moves its `WIDTH` elements of a vector, from the `i`th on, to and from a run of values. */
function quadAccess(precision: Precision): string {
  return `
    enum { WIDTH = 4 };
    void unpack(value *run, quad x) { ${repeat(4, (lane) => `run[${lane}] = ${precision.lane('x', lane)};`, ' ')} }
    void fetch(value *run, global const element *x, Steps steps, uint i) { unpack(run, get_quad(x, steps, i)); }
    void commit(const value *run, global result_element *x, Steps steps, uint i) {
      put_quad(x, steps, i, make_quad(run[0], run[1], run[2], run[3]));
    }`;
}

const singleAccess = (stride: string): string => `
  enum { WIDTH = 1 };
  Steps known(Steps steps) { return (Steps){ steps.origin, ${stride}, steps.conjugate }; }
  void fetch(value *run, global const element *x, Steps steps, uint i) { *run = get(x, known(steps), i); }
  void commit(const value *run, global result_element *x, Steps steps, uint i) { put(x, known(steps), i, *run); }`;

/** `in-order` is strided, and one work-item takes every element, first to last. */
type Access = 'quads' | 'contiguous' | 'strided' | 'in-order';

interface Configuration {
  readonly operation: MapOperation;
  readonly scalars: Readonly<Record<string, ScalarSource>>;
  readonly access: Access;
  readonly batched: boolean;
}

const mapKernel = template<Configuration>('map', (precision, { operation, scalars, access, batched }) => {
  const { vectors: roles, setup = '', body } = operation;
  const names = Object.keys(roles);
  const [inputs, outputs] = [names.filter((x) => roles[x] !== 'out'), names.filter((x) => roles[x] !== 'in')];
  const each = (list: string[], line: (x: string, index: number) => string): string =>
    list.map(line).join('\n');
  const codes = Object.entries(scalars).map(([name, source]) => scalarCode(name, source));
  const parameters = [
    ...codes.map(({ parameter }) => parameter),
    ...names.map(
      (x) => `global ${roles[x] === 'in' ? 'element' : 'result_element'} *${x}_data, Steps ${x}_steps`,
    ),
    ...(batched ? ['global const uint *offsets'] : []),
  ];
  const goToMember = (x: string, index: number): string =>
    `${x}_steps.origin += offsets[${names.length} * get_global_id(2) + ${index}];`;

  return `${VECTOR_CODE}
    ${access === 'quads' ? quadAccess(precision) : singleAccess(access === 'contiguous' ? '1' : 'steps.stride')}

    kernel void map(uint n, ${parameters.join(', ')}) {
      uint i = WIDTH * (uint)get_global_id(0);
      if (i >= n) return;
      ${codes.map(({ definition }) => definition).join('\n')}
      ${batched ? each(names, goToMember) : ''}
      ${each(inputs, (x) => `bool wanted_${x} = true;`)}
      ${setup}

      ${access === 'in-order' ? 'for (; i < n; i++)' : ''} {
        ${each(names, (x) => `value ${x}_run[WIDTH] = {0};`)}
        ${each(inputs, (x) => `if (wanted_${x}) fetch(${x}_run, ${x}_data, ${x}_steps, i);`)}
        #pragma unroll
        for (uint lane = 0; lane < WIDTH; lane++) {
          ${each(names, (x) => `value ${x} = ${x}_run[lane];`)}
          ${body}
          ${each(outputs, (x) => `${x}_run[lane] = ${x};`)}
        }
        ${each(outputs, (x) => `commit(${x}_run, ${x}_data, ${x}_steps, i);`)}
      }
    }`;
});

/** Repeats a map with each vector's origin moved by its column of `offsets`. */
export interface MapBatch {
  readonly count: number;
  readonly offsets: BufferView;
  /** Whether every offset is a multiple of four. */
  readonly aligned: boolean;
}

type Scalars = Readonly<Record<string, StoredScalar>>;

function launch(
  { precision, executor }: Job,
  operation: MapOperation,
  scalars: Scalars,
  vectors: readonly StoredVector[],
  access: Access,
  groupSize: number,
  batch?: MapBatch,
): void {
  const { length } = vectors[0]!;
  const args: unknown[] = [length];
  const sources: Record<string, ScalarSource> = {};
  for (const name in scalars) {
    sources[name] = scalars[name]!.source;
    args.push(scalarArgument(precision, scalars[name]!));
  }
  for (const vector of vectors) args.push(vector.storage, stepsOf(vector));
  if (batch) args.push(batch.offsets);
  const kernel = mapKernel(precision, { operation, scalars: sources, access, batched: batch !== undefined });
  const groups = access === 'in-order' ? 1 : Math.ceil(length / (access === 'quads' ? 4 : 1) / groupSize);
  executor.launch(
    kernel,
    batch ? { groups: [groups, 1, batch.count], local: [groupSize, 1, 1] } : { groups, local: groupSize },
    args,
  );
}

function slices(vectors: readonly StoredVector[], first: number, length: number): readonly StoredVector[] {
  return length === vectors[0]!.length ? vectors : vectors.map((vector) => slice(vector, first, length));
}

/** `vectors` are in the operation's order, and of one length. Those that are written have the precision's result dtype. */
export function map(
  job: Job,
  operation: MapOperation,
  scalars: Scalars,
  vectors: readonly StoredVector[],
  batch?: MapBatch,
): void {
  const { length } = vectors[0]!;
  const { groupSize, width } = parametersFor(job, MAP, length * (batch?.count ?? 1));
  const isAligned = width === 4 && (batch?.aligned ?? true) && vectors.every(dividesIntoQuads);
  // A short vector is not worth a second launch for its last few elements.
  const inQuads =
    isAligned && (length % 4 === 0 || length >= MAP.buckets.medium!) ? length - (length % 4) : 0;
  if (inQuads > 0) launch(job, operation, scalars, slices(vectors, 0, inQuads), 'quads', groupSize, batch);
  if (inQuads === length) return;
  const access = vectors.every(({ stride }) => stride === 1) ? 'contiguous' : 'strided';
  launch(job, operation, scalars, slices(vectors, inQuads, length - inQuads), access, groupSize, batch);
}

/** Elements for each launch, so that none runs long enough for a GPU's watchdog to end it. */
const IN_ORDER_STEPS = 2 ** 14;

/** `map` for steps that depend on each other, as when an output has a stride of 0. */
export function mapInOrder(
  job: Job,
  operation: MapOperation,
  scalars: Scalars,
  vectors: readonly StoredVector[],
): void {
  const { length } = vectors[0]!;
  for (let first = 0; first < length; first += IN_ORDER_STEPS)
    launch(
      job,
      operation,
      scalars,
      slices(vectors, first, Math.min(IN_ORDER_STEPS, length - first)),
      'in-order',
      1,
    );
}
