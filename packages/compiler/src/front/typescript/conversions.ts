/** Where types meet, and how a value becomes another type. */
import type { Node } from 'acorn';
import type { Routine } from './routine.js';
import {
  computed,
  describe,
  enclose,
  I32,
  isFloat,
  isOperand,
  LARGE,
  nameOf,
  reachOf,
  scalar,
  SCALARS,
  SMALL,
  spell,
  unsigned,
  type ArrayValue,
  type Computed,
  type NumberType,
  type Operand,
  type Scalar,
  type Value,
} from './values.js';

export function operandOf(routine: Routine, value: Value, site: Node): Operand {
  return isOperand(value) ? value : routine.fail(site, `expected a number, but this is ${describe(value)}`);
}

export function scalarOf(routine: Routine, value: Value, site: Node): Operand {
  const operand = operandOf(routine, value, site);
  if (operand.kind === 'computed' && operand.type.lanes > 1)
    routine.fail(
      site,
      `expected a number, but this is a ${nameOf(operand.type)}. Use its lanes, or t.add, t.mul and the like`,
    );
  return operand;
}

/** None for a literal that no integer type holds. */
function ownType(operand: Operand): NumberType | undefined {
  if (operand.kind === 'computed') return operand.type;
  if (operand.value === operand.value >>> 0) return unsigned(operand.value < 2 ** 31 ? SMALL : LARGE);
  return operand.value === (operand.value | 0) ? I32 : undefined;
}

export function commonType(
  routine: Routine,
  operands: readonly Operand[],
  site: Node,
  least: Scalar = 'bool',
): NumberType {
  const types = operands.map(ownType);
  const vectors = types.filter((type) => type !== undefined).filter(({ lanes }) => lanes > 1);
  const stranger = vectors.find(({ lanes }) => lanes !== vectors[0]!.lanes);
  if (stranger) routine.fail(site, `a ${nameOf(vectors[0]!)} and a ${nameOf(stranger)} do not go together`);
  const widest = SCALARS.findLast((dtype) => dtype === least || types.some((type) => type?.dtype === dtype))!;
  const needsReal = types.includes(undefined) && !isFloat(scalar(widest));
  const dtype = needsReal ? routine.signature.real : widest;
  if (vectors[0]) return { dtype: dtype === 'mixed' ? 'i32' : dtype, lanes: vectors[0].lanes };
  if (isFloat(scalar(dtype))) return scalar(dtype);
  const reach = types.reduce((most, type) => Math.max(most, reachOf(type!)), SMALL);
  return { dtype: dtype === 'i32' && reach > SMALL ? 'mixed' : dtype, lanes: 1, reach };
}

/** The type that an operand has by itself, with a boolean as an integer. */
export function typeOf(routine: Routine, operand: Operand, site: Node): NumberType {
  return commonType(routine, [operand], site, 'u32');
}

export function floatType(routine: Routine, operands: readonly Operand[], site: Node): NumberType {
  const type = commonType(routine, operands, site);
  return isFloat(type) ? type : { ...type, dtype: routine.signature.real };
}

function literalCode(value: number, dtype: Scalar): string {
  if (dtype === 'bool') return `((bool)${Number(Boolean(value))})`;
  if (dtype === 'u32') return `${value >>> 0}u`;
  if (dtype === 'i32') return (value | 0) < 0 ? `((int)${value >>> 0}u)` : `${value | 0}`;
  if (dtype === 'mixed') return `(${value}L)`;
  const rounded = dtype === 'f32' ? Math.fround(value) : value;
  const sign = rounded < 0 || Object.is(rounded, -0) ? '-' : '';
  if (Number.isFinite(rounded))
    return `(${sign}${Math.abs(rounded).toExponential()}${dtype === 'f32' ? 'f' : ''})`;
  return `(${sign}(${spell(scalar(dtype))})as_float(${Number.isNaN(rounded) ? '0x7fc00000u' : '0x7f800000u'}))`;
}

/** Evaluates each operand once, in order, for code that uses it several times. */
export function share(
  routine: Routine,
  operands: readonly Operand[],
  use: (...shared: Operand[]) => Computed,
): Computed {
  const { declarations, held } = hold(routine, operands);
  return enclose(use(...held), (code) => (declarations ? `({ ${declarations} ${code}; })` : code));
}

export function hold<Each extends Operand>(
  routine: Routine,
  operands: readonly Each[],
): { declarations: string; held: Each[] } {
  let declarations = '';
  const held = operands.map((operand): Each => {
    if (operand.kind === 'literal' || operand.stable) return operand;
    const name = routine.freshName('held');
    declarations += `${spell(operand.type)} ${name} = ${operand.code};`;
    return { ...computed(operand.type, name), stable: true } as Each;
  });
  return { declarations, held };
}

/** A float becomes an integer by truncation, and a scalar fills every lane of a vector. */
export function convert(routine: Routine, operand: Operand, to: NumberType, site: Node): string {
  const from = operand.kind === 'computed' ? operand.type : undefined;
  if (from && from.lanes > 1) {
    if (from.lanes !== to.lanes)
      routine.fail(site, `expected a ${nameOf(to)}, but this is a ${nameOf(from)}`);
    return `convert_${spell(to)}(${(operand as Computed).code})`;
  }
  if (to.lanes > 1) return `((${spell(to)})(${convert(routine, operand, scalar(to.dtype), site)}))`;
  if (operand.kind === 'literal') return literalCode(operand.value, to.dtype);
  const { type, code, directly } = operand;
  if (type.dtype === to.dtype) return code;
  const direct = directly?.(to);
  if (direct) return direct;
  // NaN is false too.
  if (to.dtype === 'bool') return isFloat(type) ? `(fabs(${code}) > 0)` : `(${code} != 0)`;
  if (isFloat(to) || !isFloat(type)) return `((${spell(to)})${code})`;
  // JavaScript wraps all that lies between -2³¹ and 2³², of which each of C's casts takes only a part.
  return share(routine, [operand], (held) => {
    const { code } = held as Computed;
    return computed(to, `((${spell(to)})(${code} < 0 ? (uint)(int)${code} : (uint)${code}))`);
  }).code;
}

export function converted(routine: Routine, operand: Operand, to: NumberType, site: Node): Computed {
  return computed(to, convert(routine, operand, to, site));
}

/** A `mixed` whose low 32 bits can be had for less, as the `i32` code `bits`. */
export function withBits(routine: Routine, whole: Computed, bits: string, site: Node): Computed {
  return {
    ...whole,
    directly: (to) => (isFloat(to) ? undefined : convert(routine, computed(I32, bits), to, site)),
  };
}

/** The C expression for an array, with the indices that it has been given. */
export function arrayCode({ code, indices }: Pick<ArrayValue, 'code' | 'indices'>): string {
  return code + indices.map((index) => `[${index.code}]`).join('');
}

export function pointerOf(routine: Routine, value: Value, site: Node): ArrayValue {
  if (value.kind !== 'array') return routine.fail(site, `expected an array, but this is ${describe(value)}`);
  if (value.lengths.length > 1)
    routine.fail(site, 'only an array of one dimension can stand here. Index it first');
  return value;
}
