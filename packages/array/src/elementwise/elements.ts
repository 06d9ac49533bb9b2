/** OpenCL C that moves the elements of any dtype between memory and the type that they are computed in. */
import { DTYPE_NAMES, formatOf, sizeOf, type Dtype } from '@warpline/core';
import { checkChoice, repeat, typeNameOf } from '@warpline/kit';
import { isComplex } from '../dtypes.js';

/** What a kernel does to each element. Equal ones are one object. */
export interface ElementFunction {
  readonly parameters: readonly Dtype[];
  readonly dtype: Dtype;
  readonly isBoolean: boolean;
  /** Defines `apply`, which takes and gives the `valueTypeOf` each dtype. Its other names begin with `apply_`. */
  readonly code: string;
  readonly needsBoundsChecks: boolean;
}

export function checkDtype(name: string, dtype: Dtype): void {
  if (!DTYPE_NAMES.includes(dtype)) checkChoice(`${name}: the dtype`, dtype, DTYPE_NAMES);
}

/** The type in which an element is computed with. */
export function valueTypeOf(dtype: Dtype): string {
  return typeNameOf(isComplex(dtype) ? dtype : formatOf(dtype).compute);
}

const vectorOf = (type: string, lanes: number): string => (lanes > 1 ? type + lanes : type);
const laneOf = (vector: string, lanes: number, lane: number): string =>
  lanes > 1 ? `${vector}.s${lane.toString(16)}` : vector;

/** How one access moves some elements: it is of `type`, and gives or takes `piece`. */
interface Access {
  readonly type: string;
  readonly load: string;
  /** The value of one of its elements. */
  unpack(index: number): string;
  store(values: readonly string[]): string;
}

function plainAccess(type: string, unpack: Access['unpack'], pack: Access['store']): Access {
  const store: Access['store'] = (values) => `((global ${type} *)to)[at] = (${type})(${pack(values)});`;
  return { type, load: `((global const ${type} *)from)[at]`, unpack, store };
}

/** A device may lack `half` itself. */
function halfAccess(count: number): Access {
  const [type, suffix] = [vectorOf('float', count), count > 1 ? `a_half${count}` : '_half'];
  return {
    type,
    load: `vload${suffix}(at, from)`,
    unpack: (index) => laneOf('piece', count, index),
    store: (values) => `vstore${suffix}((${type})(${values.join(', ')}), at, to);`,
  };
}

/** Shifts of whole words take fewer instructions than vectors of narrow elements, and WebGPU has nothing smaller. */
function wordAccess(dtype: Dtype, count: number): Access {
  const bits = 8 * sizeOf(dtype);
  const inWord = 32 / bits;
  const words = count / inWord;
  const unpack = (index: number): string => {
    const raised = `(${laneOf('piece', words, Math.floor(index / inWord))} << ${32 - bits * (1 + (index % inWord))})`;
    if (dtype === 'bf16') return `as_float(${raised} & 0xffff0000)`;
    return `(${valueTypeOf(dtype)})${raised} >> ${32 - bits}`;
  };
  const bitsOf = (value: string): string =>
    dtype === 'bf16' ? `(uint)as_ushort((bf16)${value})` : `((uint)${value} & ${2 ** bits - 1})`;
  const word = (values: readonly string[], at: number): string =>
    repeat(inWord, (part) => `${bitsOf(values[at * inWord + part]!)} << ${part * bits}`, ' | ');
  return plainAccess(vectorOf('uint', words), unpack, (values) =>
    repeat(words, (at) => word(values, at), ', '),
  );
}

function accessOf(dtype: Dtype, count: number): Access {
  if (dtype === 'f16') return halfAccess(count);
  const size = sizeOf(dtype);
  if (size < 4 && count * size >= 4) return wordAccess(dtype, count);
  const lanes = isComplex(dtype) ? 2 * count : count;
  return plainAccess(
    vectorOf(formatOf(dtype).typeName, lanes),
    (index) => (isComplex(dtype) ? `piece.s${2 * index}${2 * index + 1}` : laneOf('piece', lanes, index)),
    (values) => values.join(', '),
  );
}

/** Each access moves up to 16 bytes. */
function runCode(name: string, dtype: Dtype, width: number): string {
  const count = Math.min(width, 16 / sizeOf(dtype));
  const access = accessOf(dtype, count);
  const values = Array.from({ length: count }, (_, index) => `values[at * ${count} + ${index}]`);
  const eachPiece = (body: string): string =>
    repeat(width / count, (at) => `{ enum { at = ${at} }; ${body} }`);
  return `
  void ${name}_load_run(${name}_value *values, global const ${name}_element *from) {
    ${eachPiece(`${access.type} piece = ${access.load};
      ${repeat(count, (index) => `${values[index]} = ${access.unpack(index)};`)}`)}
  }
  void ${name}_store_run(global ${name}_element *to, const ${name}_value *values) {
    ${eachPiece(access.store(values))}
  }`;
}

/**
 * Defines the types `name_element` and `name_value`, `name_load` and `name_store` for one element, and `name_load_run`
 * and `name_store_run` for `width`, which is a power of two. A run is aligned to its own size, or to 16 bytes.
 */
export function elementCode(name: string, dtype: Dtype, width = 1): string {
  const isHalf = dtype === 'f16';
  return `
  typedef ${typeNameOf(dtype)} ${name}_element;
  typedef ${valueTypeOf(dtype)} ${name}_value;
  ${name}_value ${name}_load(global const ${name}_element *from) { return ${isHalf ? 'vload_half(0, from)' : '*from'}; }
  void ${name}_store(global ${name}_element *to, ${name}_value x) { ${isHalf ? 'vstore_half(x, 0, to)' : '*to = x'}; }
  ${runCode(name, dtype, width)}`;
}

/** One of our own functions, for any dtypes. `write` gives its code. */
export function builtIn(
  write: (parameters: readonly Dtype[], dtype: Dtype) => string,
): (parameters: readonly Dtype[], dtype: Dtype) => ElementFunction {
  const known = new Map<number, ElementFunction>();
  return (parameters, dtype) => {
    let key = DTYPE_NAMES.indexOf(dtype);
    for (const parameter of parameters) key = key * DTYPE_NAMES.length + DTYPE_NAMES.indexOf(parameter);
    let fn = known.get(key);
    if (!fn) {
      fn = { parameters, dtype, isBoolean: false, code: write(parameters, dtype), needsBoundsChecks: false };
      known.set(key, fn);
    }
    return fn;
  };
}
