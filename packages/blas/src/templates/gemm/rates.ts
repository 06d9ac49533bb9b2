/** How fast a GPU is in a call's precision, and how many groups it holds, for ranking the ways of doing a product. */
import type { DeviceInfo, Dtype } from '@warpline/core';
import { ratesOf as peaksOf } from '@warpline/kit';
import type { Call } from '../../call.js';
import { costsOn, type Costs } from './costs.js';

export interface Rates {
  readonly units: number;
  /** In a clock cycle of one unit: without matrix units, and with them. */
  readonly multiplyAdds: number;
  readonly matrixMultiplyAdds: number;
  /** What the whole device moves in a cycle. */
  readonly bytes: number;
  readonly costs: Costs;
}

const known = new WeakMap<DeviceInfo, Map<Dtype, Rates>>();

/** Always the same object for one device and dtype. */
export function ratesOf({ info, precision: { dtype, realDtype, complex } }: Call): Rates {
  let byDtype = known.get(info);
  if (!byDtype) known.set(info, (byDtype = new Map<Dtype, Rates>()));
  let rates = byDtype.get(dtype);
  if (rates) return rates;
  const { units, f32, f64, matrix, bytes } = peaksOf(info);
  // Integers are multiplied at half the rate of floats.
  const multiplyAdds = { f32, f64, i32: f32 / 2 }[realDtype] / (complex ? 4 : 1);
  // WGSL's matrices take bytes no faster than halves.
  const input = dtype === 'f32' ? 'tf32' : info.driver === 'webgpu' && matrix.f16 ? 'f16' : dtype;
  const matrixMultiplyAdds = matrix[input] ?? matrix.f16 ?? multiplyAdds;
  rates = { units, multiplyAdds, matrixMultiplyAdds, bytes, costs: costsOn(info.driver) };
  byDtype.set(dtype, rates);
  return rates;
}

const [REGISTERS, WORK_ITEMS, GROUPS] = [2 ** 16, 2048, 32];
/** Devices tell what one group may take, which may be far less than what a unit has. */
const LOCAL_BYTES = 200 * 1024;

/** How many groups a unit holds at once, given the 32-bit registers of each work-item. */
export function residentGroups(items: number, registers: number, localBytes: number): number {
  const byRegisters = REGISTERS / (items * Math.min(registers, 256));
  return Math.max(1, Math.floor(Math.min(byRegisters, WORK_ITEMS / items, LOCAL_BYTES / localBytes, GROUPS)));
}
