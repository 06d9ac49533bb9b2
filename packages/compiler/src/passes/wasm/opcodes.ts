/** The instructions that this target uses, under their names in the WebAssembly text format. */

/** Runs of consecutive opcodes: the first one, the type that the names start with, and the names. */
type Runs = readonly (readonly [first: number, type: string, names: string])[];

const INTEGER_COMPARISONS = 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u';
const FLOAT_COMPARISONS = 'eq ne lt gt le ge';
const INTEGER_ARITHMETIC = 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u';
const FLOAT_ARITHMETIC = 'abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign';
const FLOAT_LANE_ARITHMETIC = 'sqrt add sub mul div min max pmin pmax';
const TRUNCATIONS = 'trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u';
const CONVERSIONS = 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u';

const PLAIN: Runs = [
  [0x00, '', 'unreachable nop block loop if else'],
  [0x0b, '', 'end br br_if br_table return call'],
  [0x1a, '', 'drop select'],
  [0x20, 'local', 'get set tee'],
  [0x28, '', 'i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u'],
  [0x36, '', 'i32.store i64.store f32.store f64.store i32.store8 i32.store16'],
  [0x41, '', 'i32.const i64.const f32.const f64.const'],
  [0x45, 'i32', `eqz ${INTEGER_COMPARISONS}`],
  [0x50, 'i64', `eqz ${INTEGER_COMPARISONS}`],
  [0x5b, 'f32', FLOAT_COMPARISONS],
  [0x61, 'f64', FLOAT_COMPARISONS],
  [0x67, 'i32', INTEGER_ARITHMETIC],
  [0x79, 'i64', INTEGER_ARITHMETIC],
  [0x8b, 'f32', FLOAT_ARITHMETIC],
  [0x99, 'f64', FLOAT_ARITHMETIC],
  [0xa7, 'i32', 'wrap_i64'],
  [0xac, 'i64', 'extend_i32_s extend_i32_u'],
  [0xb2, 'f32', `${CONVERSIONS} demote_f64`],
  [0xb7, 'f64', `${CONVERSIONS} promote_f32`],
  [0xbc, '', 'i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64'],
  [0xc0, 'i32', 'extend8_s extend16_s'],
];

const SATURATING: Runs = [
  [0, 'i32', TRUNCATIONS],
  [4, 'i64', TRUNCATIONS],
];

const VECTOR: Runs = [
  [0, 'v128', 'load'],
  [7, 'v128', 'load8_splat load16_splat load32_splat load64_splat store const'],
  [13, 'i8x16', 'shuffle'],
  [17, '', 'i32x4.splat i64x2.splat f32x4.splat f64x2.splat'],
  [27, 'i32x4', 'extract_lane replace_lane'],
  [29, 'i64x2', 'extract_lane replace_lane'],
  [31, 'f32x4', 'extract_lane replace_lane'],
  [33, 'f64x2', 'extract_lane replace_lane'],
  [55, 'i32x4', INTEGER_COMPARISONS],
  [65, 'f32x4', FLOAT_COMPARISONS],
  [71, 'f64x2', FLOAT_COMPARISONS],
  [77, 'v128', 'not and andnot or xor bitselect'],
  [84, 'v128', 'load8_lane load16_lane load32_lane load64_lane'],
  [88, 'v128', 'store8_lane store16_lane store32_lane store64_lane load32_zero load64_zero'],
  [94, '', 'f32x4.demote_f64x2_zero f64x2.promote_low_f32x4'],
  [103, 'f32x4', 'ceil floor trunc nearest'],
  [116, 'f64x2', 'ceil floor'],
  [122, 'f64x2', 'trunc'],
  [135, 'i16x8', 'extend_low_i8x16_s extend_high_i8x16_s extend_low_i8x16_u'],
  [148, 'f64x2', 'nearest'],
  [161, 'i32x4', 'neg'],
  [164, 'i32x4', 'bitmask'],
  [167, 'i32x4', 'extend_low_i16x8_s extend_high_i16x8_s extend_low_i16x8_u'],
  [171, 'i32x4', 'shl shr_s shr_u add'],
  [177, 'i32x4', 'sub'],
  [181, 'i32x4', 'mul min_s min_u max_s max_u'],
  [193, 'i64x2', 'neg'],
  [199, 'i64x2', 'extend_low_i32x4_s extend_high_i32x4_s extend_low_i32x4_u'],
  [203, 'i64x2', 'shl shr_s shr_u add'],
  [209, 'i64x2', 'sub'],
  [213, 'i64x2', 'mul eq ne lt_s gt_s le_s ge_s'],
  [224, 'f32x4', 'abs neg'],
  [227, 'f32x4', FLOAT_LANE_ARITHMETIC],
  [236, 'f64x2', 'abs neg'],
  [239, 'f64x2', FLOAT_LANE_ARITHMETIC],
  [248, 'i32x4', 'trunc_sat_f32x4_s trunc_sat_f32x4_u'],
  [250, 'f32x4', 'convert_i32x4_s convert_i32x4_u'],
  [252, 'i32x4', 'trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero'],
  [254, 'f64x2', 'convert_low_i32x4_s convert_low_i32x4_u'],
  [0x101, 'i32x4', 'relaxed_trunc_f32x4_s relaxed_trunc_f32x4_u'],
  [0x105, 'f32x4', 'relaxed_madd'],
  [0x107, 'f64x2', 'relaxed_madd'],
  [0x10b, '', 'i32x4.relaxed_laneselect i64x2.relaxed_laneselect'],
];

const ATOMIC: Runs = [
  [0x03, 'atomic', 'fence'],
  [0x1e, '', 'i32.atomic.rmw.add i64.atomic.rmw.add'],
  [0x25, '', 'i32.atomic.rmw.sub i64.atomic.rmw.sub'],
  [0x2c, '', 'i32.atomic.rmw.and i64.atomic.rmw.and'],
  [0x33, '', 'i32.atomic.rmw.or i64.atomic.rmw.or'],
  [0x3a, '', 'i32.atomic.rmw.xor i64.atomic.rmw.xor'],
  [0x41, '', 'i32.atomic.rmw.xchg i64.atomic.rmw.xchg'],
  [0x48, '', 'i32.atomic.rmw.cmpxchg i64.atomic.rmw.cmpxchg'],
];

export interface Opcode {
  readonly prefix: number | undefined;
  readonly code: number;
}

function named(prefix: number | undefined, runs: Runs): [string, Opcode][] {
  return runs.flatMap(([first, type, names]) =>
    names
      .split(' ')
      .map((name, index): [string, Opcode] => [
        type ? `${type}.${name}` : name,
        { prefix, code: first + index },
      ]),
  );
}

export const OPCODES: ReadonlyMap<string, Opcode> = new Map([
  ...named(undefined, PLAIN),
  ...named(0xfc, SATURATING),
  ...named(0xfd, VECTOR),
  ...named(0xfe, ATOMIC),
]);
