/** Takes the way of doing a product on a GPU that is estimated to be fastest, and remembers it. */
import { DTYPE_NAMES } from '@warpline/core';
import { everySetFor, startOf } from '@warpline/kit';
import type { Call } from '../../call.js';
import { DIRECT } from './direct/schedule.js';
import { withHost } from './estimate.js';
import { triangularOf } from './frame.js';
import { TILED } from './gpu-schedule.js';
import { HOPPER } from './hopper/schedule.js';
import type { Operand, Product } from './product.js';
import { ratesOf } from './rates.js';
import type { Schedule } from './schedule.js';
import { searchPlans, type Judge, type Plan } from './search.js';
import { IN_PIECES, MATRIX_UNITS } from './unit-schedule.js';

/** The direct schedule has the most ways to weigh, so it goes last, when a fast plan may have ruled them out. */
const SCHEDULES: readonly Schedule[] = [HOPPER, MATRIX_UNITS, IN_PIECES, TILED, DIRECT];

export function schedulesFor(call: Call, tf32: boolean): Schedule[] {
  const { info, precision, executor } = call;
  return SCHEDULES.filter(
    ({ tunable, roundsF32 }) =>
      tunable.serves!(info, precision) &&
      (tf32 || !roundsF32 || precision.dtype !== 'f32') &&
      // The tuner's products must not go to another schedule than the one that it tries.
      (!executor.trial || executor.trial(tunable)),
  );
}

function fastest(call: Call, product: Product, schedules: readonly Schedule[]): Plan | undefined {
  const rates = ratesOf(call);
  let best: Plan | undefined;
  const judge: Judge = {
    limit: Infinity,
    consider(plan) {
      best = plan;
      this.limit = withHost(rates, plan.cycles, plan.launches);
    },
  };
  for (const schedule of schedules)
    if (!best || best.schedule !== schedule.yieldsTo) searchPlans(call, product, schedule, judge);
  return best;
}

/** All that a plan depends on, but for the device, its parameters and the call's dtype. */
function keyOf(product: Product, tf32: boolean): number[] {
  const { a, b, c, batchCount, offsets, rounded, gate } = product;
  const key = [
    c.rows,
    c.cols,
    a.cols,
    batchCount,
    +!offsets,
    +!rounded,
    +!gate,
    +tf32,
    triangularOf(product)?.charCodeAt(0) ?? 0,
  ];
  for (const { storage, origin, rowStride, colStride, batchStride, padded } of [a, b, c] as Operand[])
    key.push(
      rowStride,
      colStride,
      batchStride,
      (startOf(storage) + origin) & 15,
      DTYPE_NAMES.indexOf(storage.dtype),
      +!padded,
    );
  return key;
}

/** Programs repeat their shapes, of which a factorisation has hundreds. A plan takes about a kilobyte. */
const REMEMBERED = 4096;

/** What is kept for a device and a dtype. The plans are found by a hash of their keys, and the oldest leaves first. */
interface Memory {
  readonly exact: readonly Schedule[];
  readonly rounding: readonly Schedule[];
  readonly plans: Map<number, { readonly key: readonly number[]; readonly plan: Plan }>;
  /** It lives as long as the map, since a new one would first pass every deleted entry. */
  readonly oldest: Iterator<number>;
}
const memories = new WeakMap<object, Memory>();

function memoryFor(call: Call): Memory {
  // The sets are of one device and dtype, and are replaced when any parameters change.
  const sets = everySetFor(call, TILED.tunable);
  let memory = memories.get(sets);
  if (memory) return memory;
  const plans: Memory['plans'] = new Map();
  memory = {
    exact: schedulesFor(call, false),
    rounding: schedulesFor(call, true),
    plans,
    oldest: plans.keys(),
  };
  memories.set(sets, memory);
  return memory;
}

export function planProduct(call: Call, product: Product, tf32: boolean): Plan {
  // Nothing is read then, which the plainest schedule does as well as any.
  if (product.a.cols === 0) return fastest(call, product, [TILED])!;
  if (call.executor.trial)
    return fastest(call, product, schedulesFor(call, tf32)) ?? fastest(call, product, [TILED])!;

  const { exact, rounding, plans, oldest } = memoryFor(call);
  const key = keyOf(product, tf32);
  const hash = key.reduce((mixed, part) => Math.imul(mixed ^ (mixed >>> 15) ^ part, 0x9e3779b1), 0) >>> 2;
  const known = plans.get(hash);
  if (known?.key.every((part, index) => part === key[index])) return known.plan;
  const plan = fastest(call, product, tf32 ? rounding : exact)!;
  if (plans.size === REMEMBERED) plans.delete(oldest.next().value as number);
  plans.set(hash, { key, plan });
  return plan;
}
