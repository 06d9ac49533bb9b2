/**
 * One pass of the radix sort, over eight bits. A row is cut into spans. The digits in each are counted, which tells where
 * its keys go, and then they are moved there.
 */
import type { BufferView } from '@warpline/core';
import { orderCode } from './ordering.js';

export const DIGIT_BITS = 8;
export const DIGITS = 2 ** DIGIT_BITS;

export interface Pass {
  /** The values of `PASS_PARAMETERS`. */
  readonly source: readonly unknown[];
  /** Those of `targetParameters`. */
  readonly target: readonly unknown[];
}

/** Runs passes over the same rows, and takes their keys as unsigned integers. */
export interface RadixSchedule {
  /** How many `u32` it needs for scratch. */
  readonly counts: number;
  run(pass: Pass, counts: BufferView): void;
}

export const PASS_PARAMETERS = 'Order order, uint shift, uint length, global const key *from';

/** Labels that are not read are the keys' places in their row. */
export const targetParameters = (labelled: boolean): string =>
  labelled
    ? 'global key *to, uint writes_keys, uint reads_labels, global const uint *from_labels, global uint *to_labels'
    : 'global key *to';

export function passCode(size: number): string {
  return `${orderCode(size)}
  enum { DIGITS = ${DIGITS} };
  uint digit_of(Order order, rank bits, uint shift) { return (uint)(rank_of(order, bits) >> shift) % DIGITS; }`;
}
