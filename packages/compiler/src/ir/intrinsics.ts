/**
 * The built-ins that survive into the IR, under their OpenCL C names and with OpenCL's meaning and error
 * bounds. All work lane by lane, and every operand has the lanes of the result. The front end expands every
 * other built-in into plain nodes.
 */

/** Operands and result share one float type, but for the `i32` in `ilogb`, `ldexp`, `pown` and `rootn`. */
export const FLOAT_INTRINSICS = [
  'acos',
  'acosh',
  'acospi',
  'asin',
  'asinh',
  'asinpi',
  'atan',
  'atan2',
  'atan2pi',
  'atanh',
  'atanpi',
  'cbrt',
  'ceil',
  'copysign',
  'cos',
  'cosh',
  'cospi',
  'erf',
  'erfc',
  'exp',
  'exp10',
  'exp2',
  'expm1',
  'fabs',
  'fdim',
  'floor',
  'fma',
  'fmax',
  'fmin',
  'fmod',
  'hypot',
  'ilogb',
  'ldexp',
  'lgamma',
  'log',
  'log10',
  'log1p',
  'log2',
  'logb',
  'mad',
  'nextafter',
  'pow',
  'pown',
  'powr',
  'remainder',
  'rint',
  'rootn',
  'round',
  'rsqrt',
  'sin',
  'sinh',
  'sinpi',
  'sqrt',
  'tan',
  'tanh',
  'tanpi',
  'tgamma',
  'trunc',
] as const;

/** `f32` only, at the hardware's accuracy. */
export const NATIVE_INTRINSICS = [
  'native_cos',
  'native_divide',
  'native_exp',
  'native_exp10',
  'native_exp2',
  'native_log',
  'native_log10',
  'native_log2',
  'native_powr',
  'native_recip',
  'native_rsqrt',
  'native_sin',
  'native_sqrt',
  'native_tan',
] as const;

/** Operands and result share one integer type. */
export const INTEGER_INTRINSICS = ['clz', 'mul_hi', 'popcount'] as const;

/** Operands and result share one type. On floats the result is unspecified when an operand is NaN. */
export const ORDER_INTRINSICS = ['max', 'min'] as const;

/** `decode_half` is the `f32` that the low 16 bits of a `u32` encode. Only a target that has it brings it in. */
export type IntrinsicName =
  | 'decode_half'
  | (typeof FLOAT_INTRINSICS)[number]
  | (typeof NATIVE_INTRINSICS)[number]
  | (typeof INTEGER_INTRINSICS)[number]
  | (typeof ORDER_INTRINSICS)[number];

const BINARY =
  /^(atan2|atan2pi|copysign|fdim|f?max|f?min|fmod|hypot|ldexp|mul_hi|nextafter|pow[nr]?|remainder|rootn|native_divide|native_powr)$/;

export function arityOf(name: IntrinsicName): number {
  return name === 'fma' || name === 'mad' ? 3 : BINARY.test(name) ? 2 : 1;
}
