/** Functions from elements to an element, as OpenCL C, and the cache of those that users have written. */
import { formatOf, sizeOf, WarplineError, type Dtype } from '@warpline/core';
import { restateFunction } from '@warpline/core/kernel';
import { invalid, show } from '@warpline/kit';
import { isComplex, type RealDtype } from '../dtypes.js';
import { checkDtype, type ElementFunction } from './elements.js';
import type { Operands } from './operands.js';

type UserFunction = Parameters<typeof restateFunction>[0];

/** A tree with a level for each dtype of a call. */
class Signatures {
  found: ElementFunction | undefined = undefined;
  readonly #next = new Map<unknown, Signatures>();

  after(key: unknown): Signatures {
    let next = this.#next.get(key);
    if (!next) this.#next.set(key, (next = new Signatures()));
    return next;
  }
}

/** Between this many texts and twice as many are kept, with their kernels. */
const KEPT_TEXTS = 256;

/** By text, since an arrow in a loop is a new object on each turn. What is used again moves from `older` to `recent`. */
let recent = new Map<string, Signatures>();
let older = new Map<string, Signatures>();

function signaturesOf(name: string, fn: unknown): Signatures {
  if (typeof fn !== 'function') throw invalid(`${name} needs a function, but got ${show(fn)}.`);
  const text = Function.prototype.toString.call(fn);
  let signatures = recent.get(text);
  if (signatures) return signatures;
  if (Reflect.get(Math, fn.name) === fn) {
    const names = fn.length === 2 ? 'a, b' : 'x';
    const cure = `Write (${names}) => Math.${fn.name}(${names})`;
    throw new WarplineError('compile', `${name}: a built-in function has no text to compile. ${cure}.`);
  }
  signatures = older.get(text) ?? new Signatures();
  if (recent.size >= KEPT_TEXTS) [older, recent] = [recent, new Map<string, Signatures>()];
  recent.set(text, signatures);
  return signatures;
}

function realDtype(name: string, dtype: Dtype): RealDtype {
  checkDtype(name, dtype);
  if (!isComplex(dtype)) return dtype;
  throw invalid(
    `${name}: a function takes and gives real numbers, not ${dtype}. Use real(), imag() and complex().`,
  );
}

/** A user's function, for these dtypes. */
export function restated(
  name: string,
  fn: unknown,
  parameters: readonly Dtype[],
  dtype: Dtype,
): ElementFunction {
  let node = signaturesOf(name, fn).after(restated).after(dtype);
  for (const parameter of parameters) node = node.after(parameter);
  if (node.found) return node.found;
  const { source, ...facts } = restateFunction(fn as UserFunction, {
    name: 'apply',
    title: name,
    parameters: parameters.map((parameter) => realDtype(name, parameter)),
    returns: realDtype(name, dtype),
  });
  return (node.found = { ...facts, parameters: [...parameters], dtype, code: source });
}

/** Neither 16-bit float holds the other. */
function widerFloat(a: Dtype, b: Dtype): Dtype {
  if (a === b || sizeOf(a) > sizeOf(b)) return a;
  return sizeOf(a) < sizeOf(b) ? b : 'f32';
}

/** The float that holds the numbers of every array that is not of integers. */
export function widestFloatOf(arrays: Operands['arrays']): Dtype | undefined {
  const floats = arrays.map(({ dtype }) => formatOf(dtype)).filter(({ category }) => category === 'float');
  return floats.length > 0 ? floats.map(({ component }) => component).reduce(widerFloat) : undefined;
}

function inferred(name: string, fn: unknown, { list, arrays }: Operands, dtype?: Dtype): ElementFunction {
  const widest = widestFloatOf(arrays);
  const fraction = widest === 'f64' || dtype === 'f64' ? 'f64' : 'f32';
  const parameters = list.map((operand) => (typeof operand === 'number' ? fraction : operand.dtype));
  if (dtype !== undefined) return restated(name, fn, parameters, dtype);
  const asFloat = restated(name, fn, parameters, widest ?? fraction);
  if (asFloat.isBoolean) return restated(name, fn, parameters, 'u8');
  if (widest) return asFloat;
  const cure = `Give dtype: '${arrays[0]!.dtype}' to truncate and wrap it, or 'f32' for fractions`;
  throw invalid(`${name}: every array holds integers, so the result needs a dtype. ${cure}.`);
}

/** A user's function of some operands. By default it gives `u8` for a boolean, and else the widest float array's dtype. */
export function functionOver(name: string, fn: unknown, operands: Operands, dtype?: Dtype): ElementFunction {
  let node = signaturesOf(name, fn).after(dtype);
  for (const operand of operands.list) node = node.after(typeof operand === 'number' || operand.dtype);
  return (node.found ??= inferred(name, fn, operands, dtype));
}
