/** The map template: one statement applied to the corresponding elements of up to three vectors. */
import type { BufferView } from '@warpline/core';
import type { Job } from '../executor.js';
import { scalarArgument, scalarCode, type ScalarSource, type StoredScalar } from '../operands/scalar.js';
import {
  dividesIntoQuads,
  slice,
  VECTOR_CODE,
  vectorArguments,
  type StoredVector,
} from '../operands/stored-vector.js';
import type { Precision } from '../precision.js';
import { parametersFor } from '../parameters/lookup.js';
import { groupFlaw, powersOfTwo, type Tunable } from '../parameters/tunable.js';
import { SHIPPED } from './shipped.js';
import { quadOf, repeat } from './snippets.js';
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

interface Configuration {
  readonly operation: MapOperation;
  readonly scalars: Readonly<Record<string, ScalarSource>>;
  readonly access: 'quads' | 'contiguous' | 'strided' | 'in-order';
  readonly batched: boolean;
}

function elementwise(precision: Precision, { vectors, body }: MapOperation, quads: boolean): string {
  const names = Object.keys(vectors);
  const [inputs, outputs] = [
    names.filter((name) => vectors[name] !== 'out'),
    names.filter((name) => vectors[name] !== 'in'),
  ];
  const each = (list: string[], text: (name: string) => string): string => list.map(text).join('\n');
  const [type, suffix] = quads ? ['quad', '_quad'] : ['value', ''];
  const result = (name: string): string =>
    quads ? quadOf((lane) => `new_${name}[${lane}]`) : `new_${name}[0]`;
  return `
    ${each(names, (name) => `${type} old_${name} = 0; value new_${name}[4];`)}
    ${each(inputs, (name) => `if (wanted_${name}) old_${name} = get${suffix}(${name}_data, ${name}_steps, i);`)}
    ${repeat(
      quads ? 4 : 1,
      (lane) => `{
      ${each(names, (name) => `value ${name} = ${quads ? precision.lane(`old_${name}`, lane) : `old_${name}`};`)}
      ${body}
      ${each(outputs, (name) => `new_${name}[${lane}] = ${name};`)}
    }`,
    )}
    ${each(outputs, (name) => `put${suffix}(${name}_data, ${name}_steps, i, ${result(name)});`)}`;
}

const mapKernel = template<Configuration>('map', (precision, { operation, scalars, access, batched }) => {
  const names = Object.keys(operation.vectors);
  const scalarCodes = Object.entries(scalars).map(([name, source]) => scalarCode(name, source));
  const parameters = [
    ...scalarCodes.map(({ parameter }) => parameter),
    ...names.map((name) => `global element *${name}_data, Steps ${name}_steps`),
    ...(batched ? ['global const uint *offsets'] : []),
  ];
  const prepare = (name: string, index: number): string => `
    bool wanted_${name} = true;
    ${access === 'contiguous' ? `${name}_steps.stride = 1;` : ''}
    ${batched ? `${name}_steps.origin += offsets[${names.length} * get_global_id(2) + ${index}];` : ''}`;

  return `${VECTOR_CODE}
    kernel void map(uint n, ${parameters.join(', ')}) {
      uint i = ${access === 'quads' ? 4 : 1} * (uint)get_global_id(0);
      if (i >= n) return;
      ${scalarCodes.map(({ definition }) => definition).join('\n')}
      ${names.map(prepare).join('\n')}
      ${operation.setup ?? ''}
      ${access === 'in-order' ? `for (; i < n; i++) { ${elementwise(precision, operation, false)} }` : elementwise(precision, operation, access === 'quads')}
    }`;
});

function sourcesOf(scalars: Readonly<Record<string, StoredScalar>>): Configuration['scalars'] {
  return Object.fromEntries(Object.entries(scalars).map(([name, { source }]) => [name, source]));
}

/** Elements for each launch, so that none runs long enough for a GPU's watchdog to end it. */
const IN_ORDER_STEPS = 2 ** 14;

/** One work-item takes the elements first to last. */
export function mapInOrder(
  { precision, executor }: Job,
  operation: MapOperation,
  scalars: Readonly<Record<string, StoredScalar>>,
  vectors: readonly StoredVector[],
): void {
  const kernel = mapKernel(precision, {
    operation,
    scalars: sourcesOf(scalars),
    access: 'in-order',
    batched: false,
  });
  const { length } = vectors[0]!;
  for (let first = 0; first < length; first += IN_ORDER_STEPS) {
    const n = Math.min(IN_ORDER_STEPS, length - first);
    executor.launch(kernel, { global: 1 }, [
      n,
      ...Object.values(scalars).map((scalar) => scalarArgument(precision, scalar)),
      ...vectors.flatMap((vector) => vectorArguments(slice(vector, first, n))),
    ]);
  }
}

/** Repeats a map with each vector's origin moved by its column of `offsets`. */
export interface MapBatch {
  readonly count: number;
  readonly offsets: BufferView;
  /** Whether every offset is a multiple of four. */
  readonly aligned: boolean;
}

/** `vectors` are in the operation's order, and of one length. */
export function map(
  job: Job,
  operation: MapOperation,
  scalars: Readonly<Record<string, StoredScalar>>,
  vectors: readonly StoredVector[],
  batch?: MapBatch,
): void {
  const { precision, executor } = job;
  const { length } = vectors[0]!;
  const count = batch?.count ?? 1;
  const { groupSize, width } = parametersFor(job, MAP, length * count);
  const sources = sourcesOf(scalars);

  const launch = (access: Configuration['access'], first: number, n: number): void => {
    if (n === 0) return;
    const kernel = mapKernel(precision, {
      operation,
      scalars: sources,
      access,
      batched: batch !== undefined,
    });
    const groups = Math.ceil(n / (access === 'quads' ? 4 : 1) / groupSize);
    executor.launch(kernel, { groups: [groups, 1, count], local: [groupSize, 1, 1] }, [
      n,
      ...Object.values(scalars).map((scalar) => scalarArgument(precision, scalar)),
      ...vectors.flatMap((vector) => vectorArguments(slice(vector, first, n))),
      ...(batch ? [batch.offsets] : []),
    ]);
  };

  const inQuads =
    width === 4 && (batch?.aligned ?? true) && vectors.every(dividesIntoQuads) ? length - (length % 4) : 0;
  launch('quads', 0, inQuads);
  launch(vectors.every(({ stride }) => stride === 1) ? 'contiguous' : 'strided', inQuads, length - inQuads);
}
