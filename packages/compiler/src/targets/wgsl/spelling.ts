/** How WGSL spells types, literals and built-in functions. */
import type { IntrinsicName } from '../../ir/intrinsics.js';
import { F16, type NumericType, type ScalarType, type Type } from '../../ir/types.js';
import type { ArrayLayout } from '../../passes/wgsl/array-layout.js';

/** What WGSL computes as closely as OpenCL asks. `lowerIntrinsics` supplies the rest. */
export const BUILT_INS: Readonly<Partial<Record<IntrinsicName, string>>> = {
  ceil: 'ceil',
  clz: 'countLeadingZeros',
  decode_half: 'unpack2x16float',
  fabs: 'abs',
  floor: 'floor',
  mad: 'fma',
  max: 'max',
  min: 'min',
  native_cos: 'cos',
  native_exp: 'exp',
  native_exp2: 'exp2',
  native_log: 'log',
  native_log2: 'log2',
  native_powr: 'pow',
  native_rsqrt: 'inverseSqrt',
  native_sin: 'sin',
  native_sqrt: 'sqrt',
  native_tan: 'tan',
  popcount: 'countOneBits',
  rint: 'round',
  rsqrt: 'inverseSqrt',
  sqrt: 'sqrt',
  trunc: 'trunc',
};

export const COMPONENTS = 'xyzw';

function suffixOf(scalar: ScalarType): string {
  return scalar === F16 ? 'h' : scalar.name[0]!;
}

export function spellType(type: Type): string {
  const numeric = type as NumericType;
  return numeric.kind === 'scalar' ? numeric.name : `vec${numeric.length}${suffixOf(numeric.element)}`;
}

export function spellElement({ scalar, lanes, element }: ArrayLayout): string {
  switch (element) {
    case 'scalar':
      return scalar.name;
    case 'vector':
      return `vec${lanes}${scalar.name[0]}`;
    case 'array':
      return `array<${scalar.name}, ${lanes}>`;
    case 'atomic':
      return `atomic<${scalar.name}>`;
  }
}

/** The shortest decimal that reads back as the same finite `float`. */
function spellFloat(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  let digits = 1;
  const largest = 3.4028234663852886e38;
  const fits = (near: number): boolean => Math.fround(near) === value && Math.abs(near) <= largest;
  while (!fits(Number(value.toPrecision(digits)))) digits++;
  const text = String(Number(value.toPrecision(digits)));
  return /[.e]/.test(text) ? text : `${text}.0`;
}

export function spellLiteral(type: ScalarType, value: number): string {
  switch (type.category) {
    case 'bool':
      return value ? 'true' : 'false';
    case 'float':
      return `${spellFloat(value)}${suffixOf(type)}`;
    case 'unsigned':
      return value > 0xffffff ? `0x${value.toString(16)}u` : `${value}u`;
    case 'signed':
      // The minus is an operator, and 2147483648i is out of range.
      return value === -(2 ** 31) ? `i32(${value})` : `${value}i`;
  }
}
