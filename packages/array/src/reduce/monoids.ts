/** The arithmetic of each reduction and scan, in OpenCL C. The schedules know only what a `Monoid` tells. */
import { formatOf, sizeOf, type DeviceInfo, type Dtype } from '@warpline/core';
import { isComplex, isInteger } from '../dtypes.js';
import { valueTypeOf } from '../elementwise/elements.js';

export type MonoidName =
  | 'sum'
  | 'prod'
  | 'min'
  | 'max'
  | 'mean'
  | 'longMean'
  | 'variance'
  | 'argmin'
  | 'argmax'
  | 'any'
  | 'all'
  | 'custom';

/** Plain data, so it may be part of a template's configuration. */
export interface Monoid {
  readonly name: MonoidName;
  readonly term: Dtype;
  readonly result: Dtype;
  /** The most that a `State` takes. */
  readonly stateBytes: number;
  /** The scalars that a `State` is made of, as in `total.value.x`. */
  readonly scalars: readonly string[];
  /** The type in OpenCL C of each field. */
  readonly fields: Readonly<Record<string, string>>;
  /** If most terms change nothing, a comparison of a term with `total.value` that holds only for those. */
  readonly yields: string | undefined;
  /** Kernel parameters, each with a comma before it. */
  readonly constants: string;
  /**
   * Defines `State`, `IDENTITY`, `lift(term, pivot, index)`, `merge(a, b)`, `append(a, b)`, `choose(condition, a, b)`
   * and `FINISH(total)`. The pivot is the first term of the reduction. `append` is `merge` for a `b` of later terms.
   */
  readonly code: string;
}

/** The bodies of those functions. `state(...)` makes a `State` of its fields. */
interface Definition {
  readonly fields: Readonly<Record<string, Dtype>>;
  readonly constants?: Readonly<Record<string, Dtype>>;
  readonly helpers?: string;
  readonly identity: string;
  readonly lift: string;
  readonly merge: string;
  readonly append?: string;
  readonly finish: string;
  readonly yields?: string;
}

/** What a device's floats get wrong. */
interface Quirks {
  /** A quotient may be two places off. */
  readonly dividesRoughly: boolean;
  /** Its compiler may take `!(a <= b)` for `a > b`. */
  readonly forgetsNaN: boolean;
}

type Define = (term: Dtype, result: Dtype, quirks: Quirks) => Definition;

export const hasDoubles = (dtype: Dtype): boolean => formatOf(dtype).component === 'f64';

/** What a mean or a variance is computed in, and its counterpart for terms that may be complex. */
function floatsFor(term: Dtype, result: Dtype): [real: Dtype, value: Dtype] {
  const [real, complex]: [Dtype, Dtype] = [term, result].some(hasDoubles) ? ['f64', 'c128'] : ['f32', 'c64'];
  return [real, isComplex(term) ? complex : real];
}

const partsOf = (dtype: Dtype, value: string): string[] =>
  isComplex(dtype) ? [`${value}.x`, `${value}.y`] : [value];

function cast(from: Dtype, to: Dtype, value: string): string {
  return `${isComplex(from) ? `convert_${valueTypeOf(to)}` : `(${valueTypeOf(to)})`}(${value})`;
}

/** A state of one value, which is also the result. */
function plain(term: Dtype, value: Dtype, identity: string, merged: string): Definition {
  return {
    fields: { value },
    identity: `(${valueTypeOf(value)})(${identity})`,
    lift: `return state(${cast(term, value, 'x')});`,
    merge: `return state(${merged});`,
    finish: 'return total.value;',
  };
}

/** Signed integers are added and multiplied as unsigned ones, whose overflow C defines. */
function wrapping(dtype: Dtype): Dtype {
  if (formatOf(dtype).category !== 'signed') return dtype;
  return sizeOf(dtype) === 8 ? 'u64' : 'u32';
}

function boundOf(dtype: Dtype, side: 'MIN' | 'MAX'): string {
  const { category } = formatOf(dtype);
  if (category === 'float') return side === 'MIN' ? '-INFINITY' : 'INFINITY';
  return category === 'unsigned' && side === 'MIN' ? '0' : `${valueTypeOf(dtype).toUpperCase()}_${side}`;
}

const OPPOSITE = { '<': '>=', '>': '<=' };

/** NaN beats every number, and nothing beats NaN. */
function beatsCode(term: Dtype, beats: '<' | '>', { forgetsNaN }: Quirks): string {
  const [ordered, unordered] = [`b ${beats} a`, `!(b ${OPPOSITE[beats]} a) && a == a`];
  const test = isInteger(term) ? ordered : forgetsNaN ? `((${ordered}) | isnan(b)) & !isnan(a)` : unordered;
  return `bool beats(${valueTypeOf(term)} b, ${valueTypeOf(term)} a) { return ${test}; }`;
}

function extreme(term: Dtype, beats: '<' | '>', quirks: Quirks): Definition {
  return {
    ...plain(term, term, boundOf(term, beats === '>' ? 'MIN' : 'MAX'), ''),
    helpers: beatsCode(term, beats, quirks),
    merge: 'return choose(beats(b.value, a.value), b, a);',
  };
}

function indexOfExtreme(term: Dtype, beats: '<' | '>', quirks: Quirks): Definition {
  return {
    fields: { value: term, index: 'u32' },
    helpers: beatsCode(term, beats, quirks),
    // It wins only if every term equals it, and then 0 is the answer.
    identity: `${boundOf(term, beats === '>' ? 'MIN' : 'MAX')}, 0`,
    lift: 'return state(x, index);',
    merge: `
      bool wins = beats(b.value, a.value), loses = beats(a.value, b.value), is_earlier = b.index < a.index;
      return choose(wins || (is_earlier && !loses), b, a);`,
    append: 'return choose(beats(b.value, a.value), b, a);',
    finish: 'return total.index;',
    yields: OPPOSITE[beats],
  };
}

function logical(term: Dtype, identity: string, operator: '|' | '&'): Definition {
  const parts = partsOf(term, 'x');
  const tests = parts.map((part) => `(${part} != 0)${isInteger(term) ? '' : ` | isnan(${part})`}`);
  const lift = `return state(${tests.join(' | ')});`;
  return { ...plain('u32', 'u32', identity, `a.value ${operator} b.value`), lift };
}

/** A GPU's division may be two places off, and the mean of equal numbers should be that number. */
function quotientCode(real: Dtype, dividesRoughly: boolean): string {
  const refined = 'isfinite(rough) ? rough + mad(-rough, divisor, sum) / divisor : rough';
  return `
    typedef ${valueTypeOf(real)} real;
    real quotient(real sum, real divisor) {
      real rough = sum / divisor;
      return ${dividesRoughly && real === 'f32' ? refined : 'rough'};
    }`;
}

const floatMean: Define = (term, result, { dividesRoughly }) => {
  const [real, value] = floatsFor(term, result);
  const parts = partsOf(term, 'total.value');
  return {
    ...plain(term, value, '0', 'a.value + b.value'),
    constants: { divisor: real, term_count: 'i64' },
    helpers: quotientCode(real, dividesRoughly),
    finish: `return (${valueTypeOf(result)})(${parts.map((part) => `quotient(${part}, divisor)`).join(', ')});`,
  };
};

/** Integers are summed exactly, here in 64 bits. */
const integerMean: Define = (term, result, { dividesRoughly }) => {
  const [real] = floatsFor(term, result);
  return {
    ...plain(term, 'i64', '0', 'a.value + b.value'),
    constants: { divisor: real, term_count: 'i64' },
    helpers: `${quotientCode(real, dividesRoughly)}
      real mean_of(long sum, real divisor, long count) {
        real rough = quotient((real)sum, divisor);
        if (abs(sum) >> ${formatOf(real).fractionBits + 1} == 0) return rough;
        // The sum was rounded, so what is left over is taken in integers.
        long whole = convert_long_sat(rough);
        return (real)whole + (real)(long)((ulong)sum - (ulong)whole * (ulong)count) / divisor;
      }`,
    finish: 'return mean_of(total.value, divisor, term_count);',
  };
};

/** The same in 128 bits. */
const longMean: Define = (term, ...rest) => ({
  ...integerMean(term, ...rest),
  fields: { low: 'u64', high: 'i64' },
  identity: '0, 0',
  lift: `return state((ulong)x, ${formatOf(term).category === 'signed' ? '-(x < 0)' : '0'});`,
  merge: 'ulong low = a.low + b.low; return state(low, a.high + b.high + (low < b.low));',
  finish: `
    long high = total.high + (long)(total.low >> 63), low = (long)total.low;
    return high == 0 ? mean_of(low, divisor, term_count) : ((real)high * 0x1p64f + (real)low) / divisor;`,
});

/**
 * Chan's update, of distances from the pivot. Without that shift, the means of data far from 0 would be rounded by
 * as much as the data varies.
 */
const variance: Define = (term, result, { dividesRoughly }) => {
  const [real, value] = floatsFor(term, result);
  // The squares of 64-bit integers would soon overflow a float's sum.
  const unit = isInteger(term) && sizeOf(term) === 8 ? 32 : 0;
  const shifted = isInteger(term)
    ? `(x < pivot ? -0x1p-${unit}f : 0x1p-${unit}f) * (real)abs_diff(x, pivot)`
    : `${cast(term, value, 'x')} - ${cast(term, value, 'pivot')}`;
  return {
    fields: { mean: value, count: real, squares: real },
    constants: { divisor: real },
    helpers: quotientCode(real, dividesRoughly),
    identity: `(${valueTypeOf(value)})(0), 0, 0`,
    lift: `return state(${shifted}, 1, 0);`,
    merge: `
      real count = a.count + b.count, share = b.count / max(count, (real)1), weight = a.count * share;
      ${valueTypeOf(value)} gap = b.mean - a.mean;
      real between = ${partsOf(term, 'gap')
        .map((part) => `${part} * weight * ${part}`)
        .join(' + ')};
      return state(a.mean + gap * share, count, a.squares + b.squares + between);`,
    // An infinite term makes it NaN, wherever that term comes.
    finish: `return quotient(total.squares + 0 * (${partsOf(term, 'total.mean').join(' + ')}), divisor) * 0x1p${2 * unit}f;`,
  };
};

const product: Define = (term, result) => {
  if (!isComplex(result)) return plain(term, wrapping(result), '1', 'a.value * b.value');
  const parts =
    'a.value.x * b.value.x - a.value.y * b.value.y, a.value.x * b.value.y + a.value.y * b.value.x';
  return plain(term, result, '1, 0', `(${valueTypeOf(result)})(${parts})`);
};

const DEFINITIONS: Readonly<Record<MonoidName, Define>> = {
  sum: (term, result) => plain(term, wrapping(result), '0', 'a.value + b.value'),
  prod: product,
  min: (term, _, quirks) => extreme(term, '<', quirks),
  max: (term, _, quirks) => extreme(term, '>', quirks),
  mean: (term, ...rest) =>
    (!isInteger(term) ? floatMean : sizeOf(term) < 8 ? integerMean : longMean)(term, ...rest),
  longMean,
  variance,
  argmin: (term, _, quirks) => indexOfExtreme(term, '<', quirks),
  argmax: (term, _, quirks) => indexOfExtreme(term, '>', quirks),
  any: (term) => logical(term, '0', '|'),
  all: (term) => logical(term, '1', '&'),
  custom: (term, result) => ({
    ...plain(term, result, 'neutral', 'apply(a.value, b.value)'),
    constants: { neutral: result },
  }),
};

function build(name: MonoidName, term: Dtype, result: Dtype, definition: Definition): Monoid {
  const { helpers = '', identity, lift, merge, append = 'return merge(a, b);', finish, yields } = definition;
  const fields = Object.entries(definition.fields);
  const constants = Object.entries(definition.constants ?? {});
  const declare = ([field, dtype]: [string, Dtype]): string => `${valueTypeOf(dtype)} ${field}`;
  const parameters = constants.map((each) => `, ${declare(each)}`).join('');
  const sizes = fields.map(([, dtype]) => Math.max(sizeOf(dtype), 4));
  // The largest field comes first, so only the end is padded.
  const stateBytes = Math.ceil(sizes.reduce((sum, size) => sum + size) / sizes[0]!) * sizes[0]!;
  const scalars = fields.flatMap(([field, dtype]) => partsOf(dtype, field));
  const code = `
    typedef struct { ${fields.map(declare).join('; ')}; } State;
    State state(${fields.map(declare).join(', ')}) {
      State made = { ${fields.map(([field]) => field).join(', ')} };
      return made;
    }
    // The fields are read first, or each choice would be a branch.
    State choose(bool condition, State a, State b) {
      ${fields.map(([field, dtype]) => `${valueTypeOf(dtype)} a_${field} = a.${field}, b_${field} = b.${field};`).join('\n')}
      return state(${fields.map(([field]) => `condition ? a_${field} : b_${field}`).join(', ')});
    }
    ${helpers}
    State lift(${valueTypeOf(term)} x, ${valueTypeOf(term)} pivot, uint index) { ${lift} }
    State merge(State a, State b) { ${merge} }
    State append(State a, State b) { ${append} }
    ${valueTypeOf(result)} finish(State total${parameters}) { ${finish} }
    #define IDENTITY state(${identity})
    #define FINISH(total) finish(total${constants.map(([constant]) => `, ${constant}`).join('')})
    `;
  const types = Object.fromEntries(fields.map(([field, dtype]) => [field, valueTypeOf(dtype)]));
  return { name, term, result, stateBytes, scalars, fields: types, yields, constants: parameters, code };
}

const known = new Map<string, Monoid>();

/** Equal ones are one object. A `custom` one calls `apply`. */
export function monoidOf(info: DeviceInfo, name: MonoidName, term: Dtype, result: Dtype): Monoid {
  const quirks = { dividesRoughly: info.kind === 'gpu', forgetsNaN: info.driver === 'webgpu' };
  const key = `${name} ${term} ${result} ${quirks.dividesRoughly} ${quirks.forgetsNaN}`;
  let monoid = known.get(key);
  if (!monoid) known.set(key, (monoid = build(name, term, result, DEFINITIONS[name](term, result, quirks))));
  return monoid;
}

/** Declares `count` states in local memory, with an array for each field so that neighbours fill a vector. */
export function localStates({ fields }: Monoid, name: string, count: string): string {
  const names = Object.keys(fields);
  return `
    ${names.map((field) => `local ${fields[field]} ${name}_${field}[${count}];`).join('\n')}
    #define get_${name}(at) state(${names.map((field) => `${name}_${field}[at]`).join(', ')})
    #define set_${name}(at, to) { State next = to; ${names.map((field) => `${name}_${field}[at] = next.${field};`).join(' ')} }
    `;
}

/** A user's function need not. */
export function commutes({ name }: Monoid): boolean {
  return name !== 'custom';
}
