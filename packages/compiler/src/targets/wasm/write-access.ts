/** Moves values between the form they have in registers and the bytes they have in memory. */
import { BOOL, lanesOf, sizeOf, type ValueType, type VectorType } from '../../ir/types.js';
import type { FunctionWriter } from './binary.js';
import { laneTypeOf, scalarOf, shapeOf, signOf } from '../../passes/wasm/instructions.js';

/** An access's alignment is only a hint, and no engine takes it. */
export const ANY_ALIGNMENT = 0;

/** Rearranges the vector on the stack: byte `index` of the result is its byte `sourceOf(index)`. */
export function writeShuffle(code: FunctionWriter, sourceOf: (index: number) => number): void {
  const vector = code.newLocal('v128');
  const pattern = Array.from({ length: 16 }, (_, index) => sourceOf(index) % 16);
  code
    .write('local.tee', vector)
    .get(vector)
    .write('i8x16.shuffle', ...pattern);
}

function pack(code: FunctionWriter, { element: { size } }: VectorType): void {
  if (size < 4) writeShuffle(code, (index) => 4 * Math.floor(index / size) + (index % size));
}

function unpack(code: FunctionWriter, type: VectorType): void {
  if (type.element.size < 2) code.write(`i16x8.extend_low_i8x16_${signOf(type)}`);
  if (type.element.size < 4) code.write(`i32x4.extend_low_i16x8_${signOf(type)}`);
}

/** Extends the low bits of an 8- or 16-bit value over the rest of its 32. */
export function writeWrap(code: FunctionWriter, type: ValueType): void {
  const scalar = scalarOf(type);
  const bits = 8 * scalar.size;
  if (bits >= 32 || scalar === BOOL) return;
  if (type.kind === 'vector') {
    code.i32(32 - bits).write('i32x4.shl');
    code.i32(32 - bits).write(`i32x4.shr_${signOf(type)}`);
  } else if (signOf(type) === 's') {
    code.write(`i32.extend${bits}_s`);
  } else {
    code.i32(2 ** bits - 1).write('i32.and');
  }
}

export function writeBitcast(code: FunctionWriter, from: ValueType, to: ValueType): void {
  const lanes = (type: ValueType): string => `${laneTypeOf(type)}x${scalarOf(type).size === 8 ? 2 : 4}`;
  if (from.kind === to.kind && scalarOf(from).size === scalarOf(to).size) {
    if (to.kind !== 'vector' && shapeOf(from) !== shapeOf(to)) {
      code.write(`${shapeOf(to)}.reinterpret_${shapeOf(from)}`);
    }
    return writeWrap(code, to);
  }
  if (from.kind === 'vector') pack(code, from);
  else code.write(`${lanes(from)}.splat`);
  if (to.kind === 'vector') return unpack(code, to);
  writeWrap(code.write(`${lanes(to)}.extract_lane`, 0), to);
}

/** Loads from `offset` bytes past the address on the stack. */
export function writeLoad(code: FunctionWriter, type: ValueType, offset: number): void {
  const bits = 8 * sizeOf(type);
  if (type.kind === 'vector') {
    const part = bits === 128 ? '' : bits === 16 ? '16_splat' : `${bits}_zero`;
    unpack(code.write(`v128.load${part}`, ANY_ALIGNMENT, offset), type);
  } else {
    code.write(
      `${laneTypeOf(type)}.load${bits < 32 ? `${bits}_${signOf(type)}` : ''}`,
      ANY_ALIGNMENT,
      offset,
    );
  }
}

/** Stores the value on the stack at `offset` bytes past the address under it. */
export function writeStore(code: FunctionWriter, type: ValueType, offset: number): void {
  const { size } = scalarOf(type);
  const bits = 8 * size * lanesOf(type);
  if (type.kind !== 'vector') {
    code.write(`${laneTypeOf(type)}.store${bits < 32 ? bits : ''}`, ANY_ALIGNMENT, offset);
    return;
  }
  pack(code, type);
  if (bits === 128) {
    code.write('v128.store', ANY_ALIGNMENT, offset);
  } else if (type.length !== 3) {
    code.write(`v128.store${bits}_lane`, ANY_ALIGNMENT, offset, 0);
  } else {
    const [address, vector] = [code.newLocal('i32'), code.newLocal('v128')];
    code.set(vector).set(address);
    code
      .get(address)
      .get(vector)
      .write(`v128.store${16 * size}_lane`, ANY_ALIGNMENT, offset, 0);
    code
      .get(address)
      .get(vector)
      .write(`v128.store${8 * size}_lane`, ANY_ALIGNMENT, offset + 2 * size, 2);
  }
}
