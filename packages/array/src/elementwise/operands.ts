/** The arrays and numbers that a user's function is applied to. */
import type { Device } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { checkArray, checkSameDevice } from '../call.js';
import type { RealDtype } from '../dtypes.js';
import { broadcastShapes, sameShape, type Shape } from '../layout.js';
import { NdArray } from '../nd-array.js';

/** What a function is applied to. A number is a fraction, and the same for every element. */
export type Operand = NdArray<RealDtype> | number;

export interface Operands {
  readonly list: readonly (NdArray | number)[];
  /** Those that are not numbers. They are live, and there is at least one. */
  readonly arrays: readonly NdArray[];
  readonly device: Device;
  /** What they broadcast to. */
  readonly shape: Shape;
}

/** Checks an array, or a list of arrays and numbers. */
export function operandsOf(name: string, given: unknown): Operands {
  const list: unknown = given instanceof NdArray ? [given] : given;
  if (typeof given === 'function') {
    throw invalid(`${name}: got a function in place of the arrays. Check the order of the arguments.`);
  }
  if (!Array.isArray(list))
    throw invalid(`${name} takes an array, or a list of arrays and numbers, but got ${show(given)}.`);
  const arrays: NdArray[] = [];
  let areAlike = true;
  for (let at = 0; at < list.length; at++) {
    const operand: unknown = list[at];
    if (typeof operand === 'number') continue;
    if (!(operand instanceof NdArray))
      throw invalid(`${name}: operand ${at + 1} must be an array or a number, but is ${show(operand)}.`);
    if (operand.buffer.disposed) checkArray(`${name}: operand ${at + 1}`, operand);
    arrays.push(operand as NdArray);
    const { device, shape } = arrays[0]!;
    if (operand.device !== device) checkSameDevice(`${name}: operand ${at + 1}`, operand, device);
    areAlike &&= sameShape(operand.shape, shape);
  }
  const first = arrays[0];
  if (!first)
    throw invalid(`${name}: no operand is an array, so there is no device or shape. Make one with array().`);
  const shape = areAlike
    ? first.shape
    : broadcastShapes(
        name,
        arrays.map((each) => each.shape),
      );
  return { list: list as Operands['list'], arrays, device: first.device, shape };
}
