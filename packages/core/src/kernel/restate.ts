import { NUMBER_NAMES, type NumberName } from '@warpline/compiler/unstable/formats';
import { restate } from '@warpline/compiler/unstable/typescript';
import type { Dtype } from '../dtype.js';
import { describe, invalidArgument } from '../errors.js';
import { callCompiler } from '../launch/variant.js';
import { checkOptions } from '../options.js';

function checkDtype(subject: string, dtype: unknown): NumberName {
  if (NUMBER_NAMES.includes(dtype as NumberName)) return dtype as NumberName;
  throw invalidArgument(
    `restateFunction: ${subject} is ${describe(dtype)}. Pass one of ${NUMBER_NAMES.join(', ')}.`,
  );
}

/**
 * A function of numbers as one in OpenCL C with the same meaning, to put in a program's source. Each dtype is passed as
 * its `formatOf(dtype).compute`. A fault in the function throws here, with its line.
 *
 * @example
 * const { source } = restateFunction((x: number) => x / 2, { name: 'halve', parameters: ['i32'], returns: 'f32' });
 * // float halve(int x) { ... }
 */
export function restateFunction(
  fn: (...operands: never[]) => number | boolean,
  signature: {
    /** Every other name that the source defines begins with this and an underscore. */
    readonly name: string;
    readonly parameters: readonly Exclude<Dtype, 'c64' | 'c128'>[];
    readonly returns: Exclude<Dtype, 'c64' | 'c128'>;
    /** What messages call the function, if not its `name`. */
    readonly title?: string;
  },
): {
  readonly source: string;
  /** Whether the function gives only booleans, which become 0 and 1. */
  readonly isBoolean: boolean;
  /** Whether it has arrays, and so must not go in an `unchecked` program. */
  readonly needsBoundsChecks: boolean;
} {
  if (typeof fn !== 'function')
    throw invalidArgument(`restateFunction: got ${describe(fn)}. Pass a function.`);
  checkOptions('restateFunction', signature ?? null, ['name', 'parameters', 'returns', 'title']);
  const { name, parameters, returns, title = name } = signature;
  if (typeof name !== 'string' || !/^[A-Za-z]\w*$/.test(name))
    throw invalidArgument(`restateFunction: the name is ${describe(name)}. Pass an identifier of C.`);
  if (!Array.isArray(parameters))
    throw invalidArgument(
      `restateFunction: the parameters are ${describe(parameters)}. Pass a list of dtypes.`,
    );
  const text = {
    text: Function.prototype.toString.call(fn),
    name,
    title: `${title}()`,
    parameters: Array.from(parameters, (dtype, at) => checkDtype(`parameter ${at + 1}`, dtype)),
    returns: checkDtype('returns', returns),
  };
  return callCompiler(() => restate(text));
}
