/** The last step of a matrix-vector product: `y = alpha * sum + beta * y`. */
import type { BufferView } from '@warpline/core';
import {
  loopInRuns,
  scalarArgument,
  scalarCode,
  template,
  VECTOR_CODE,
  stepsOf,
  vectorParameters,
  type ScalarSource,
  type StoredScalar,
  type StoredVector,
} from '@warpline/kit';
import type { Call } from '../call.js';

export interface VectorUpdate {
  readonly y: StoredVector;
  readonly alpha: StoredScalar;
  readonly beta: StoredScalar;
}

export interface Scalars {
  readonly alpha: ScalarSource;
  readonly beta: ScalarSource;
}

export function scalarsOf({ alpha, beta }: VectorUpdate): Scalars {
  return { alpha: alpha.source, beta: beta.source };
}

/** The statements update element `i` from `sum`. */
export function updateCode({ alpha, beta }: Scalars): { parameters: string; statements: string } {
  const codes = [scalarCode('alpha', alpha), scalarCode('beta', beta)];
  return {
    parameters: `${codes.map(({ parameter }) => parameter).join(', ')}, ${vectorParameters('y')}`,
    statements: `
      ${codes.map(({ definition }) => definition).join('\n')}
      value result = is_zero(alpha) ? from_real(0) : add_scaled(alpha, sum, from_real(0));
      if (!is_zero(beta)) result = add_scaled(beta, get(y, y_steps, i), result);
      put(y, y_steps, i, result);`,
  };
}

/** Appends the arguments for the parameters of `updateCode`. */
export function addUpdateArguments(
  args: unknown[],
  { precision }: Call,
  { y, alpha, beta }: VectorUpdate,
): unknown[] {
  args.push(scalarArgument(precision, alpha), scalarArgument(precision, beta), y.storage, stepsOf(y));
  return args;
}

/** Fixed, so that one compiled form serves every length. */
const FINISH_GROUP_SIZE = 64;

const finishKernel = template<Scalars>('matrix_vector_finish', (_, scalars) => {
  const update = updateCode(scalars);
  return `${VECTOR_CODE}
    enum { UNROLL = 8 };
    typedef value State;
    State merge(State a, State b) { return a + b; }
    kernel void matrix_vector_finish(global const value *parts, uint count, uint rows, ${update.parameters}) {
      uint i = get_global_id(0);
      if (i >= rows) return;
      value total = 0;
      ${loopInRuns('part', { begin: '0', end: 'count', step: '1' }, 'total += parts[part * rows + i];')}
      value sum = total;
      ${update.statements}
    }`;
});

/** `fill` leaves `count` vectors as long as `y`, one after another. They are added in that order. */
export function updateFromParts(
  call: Call,
  update: VectorUpdate,
  count: number,
  fill: (parts: BufferView) => void,
): void {
  const { precision, executor } = call;
  const { length } = update.y;
  executor.withScratch(precision.valueDtype, count * length, (parts) => {
    fill(parts);
    const kernel = finishKernel(precision, scalarsOf(update));
    const dims = { groups: Math.ceil(length / FINISH_GROUP_SIZE), local: FINISH_GROUP_SIZE };
    executor.launch(kernel, dims, addUpdateArguments([parts, count, length], call, update));
  });
}
