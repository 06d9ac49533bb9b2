/** Fits the planner's constants to collected times, by Levenberg and Marquardt's method on the logarithms of both. */
import type { BufferView } from '@warpline/core';
import { Matrix, solve } from 'ml-matrix';
import { dtypeOf } from '../gemm/problem.js';
import type { Times } from './collect.js';
import {
  Call,
  dtypesOf,
  everyPlan,
  nameOf,
  productOf,
  ratesOf,
  schedulesFor,
  withHost,
  type Executor,
  type Product,
  type Schedule,
} from './planner.js';

/** By table and by name. */
export type Constants = Record<string, Record<string, number>>;

/** The table that each kernel's estimate reads, beside `launch`. */
const TABLES: Readonly<Record<string, string>> = {
  'gemm-gpu': 'tiled',
  'gemm-direct': 'direct',
  'gemm-matrix-units': 'units',
  'gemm-hopper': 'hopper',
};

/** A plan that was timed, and its place among those of its schedule. */
interface Sample {
  readonly schedule: Schedule;
  readonly place: number;
  readonly launches: number;
  readonly measured: number;
  estimated: number;
}

interface Row {
  readonly call: Call;
  readonly product: Product;
  readonly samples: readonly Sample[];
}

/** Only the ranking counts: slow plans weigh less, and so does an error that all of a shape's plans share. */
const [WEIGHT_POWER, SHARED_FORGIVEN] = [0.6, 0.7];
/** An estimate that is too low gets its plan chosen. */
const HOPEFUL_WEIGHT = 1.6;
/** How firmly a constant is held near its present value. */
const PRIOR_WEIGHT = 0.35;
const [NUDGE, LONGEST_STEP, TRIES] = [0.05, 0.9, 5];

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function rowsOf({ info, type, rows }: Times): Row[] {
  // Planning needs no device.
  const call = new Call('gemm', dtypeOf(type), { info } as Executor);
  const buffers = dtypesOf(type).map((dtype) => ({ dtype, length: 1, byteOffset: 0 }) as BufferView);
  return rows.flatMap(({ shape, plans }) => {
    const times = new Map(Object.entries(plans));
    const product = productOf(shape, buffers);
    const samples = schedulesFor(call, type === 'tf32').flatMap((schedule) =>
      everyPlan(call, product, schedule).flatMap((plan, place) => {
        const measured = times.get(nameOf(plan));
        // A search may offer one plan twice.
        times.delete(nameOf(plan));
        return measured
          ? [{ schedule, place, launches: plan.launches, measured, estimated: plan.cycles }]
          : [];
      }),
    );
    return samples.length > 1 ? [{ call, product, samples }] : [];
  });
}

function errorsOf({ samples }: Row): number[] {
  const best = Math.min(...samples.map(({ measured }) => measured));
  const weights = samples.map(({ measured }) => (best / measured) ** WEIGHT_POWER);
  const errors = samples.map(({ estimated, measured }) => Math.log(estimated / measured));
  const shared = sum(errors.map((error, at) => error * weights[at]!)) / sum(weights);
  return errors
    .map((error) => error - SHARED_FORGIVEN * shared)
    .map((error, at) => weights[at]! * error * (error < 0 ? HOPEFUL_WEIGHT : 1));
}

export class Fit {
  readonly #rows: Row[];
  /** The planner's own, for each type, which are changed in place. */
  readonly #costs: Constants[];
  readonly #free: { readonly table: string; readonly name: string; readonly start: number }[];
  #damping = 0.05;

  /** The times are of one driver. */
  constructor(times: readonly Times[]) {
    this.#rows = times.flatMap(rowsOf);
    if (this.#rows.length === 0) throw new Error('The planner no longer offers the plans that were timed.');
    this.#costs = [...new Set(this.#rows.map(({ call }) => ratesOf(call).costs as unknown as Constants))];
    const kernels = this.#rows.flatMap(({ samples }) => samples.map(({ schedule }) => schedule.tunable.name));
    this.#free = ['launch', ...new Set(kernels.map((kernel) => TABLES[kernel]!))]
      .flatMap((table) =>
        Object.entries(this.constants[table]!).map(([name, start]) => ({ table, name, start })),
      )
      .filter(({ name }) => !(name in times[0]!.host));
    for (const name of ['firstOnHost', 'otherOnHost'] as const) {
      const mean = sum(times.map(({ host }) => host[name])) / times.length;
      for (const { launch } of this.#costs) launch![name] = mean;
    }
  }

  get constants(): Constants {
    return this.#costs[0]!;
  }

  /** For each shape: the time of the plan that the estimates choose, over that of the best that was timed. */
  regrets(): number[] {
    return this.#rows.map(({ call, samples }) => {
      const timesBy = (key: 'estimated' | 'measured'): number[] =>
        samples.map((sample) => withHost(ratesOf(call), sample[key], sample.launches));
      const [estimated, measured] = [timesBy('estimated'), timesBy('measured')];
      return measured[estimated.indexOf(Math.min(...estimated))]! / Math.min(...measured);
    });
  }

  /** Takes one step, and gives the root mean square of the errors that are left. */
  improve(): number {
    const logs = this.#free.map(({ table, name }) => Math.log(this.constants[table]![name]!));
    const before = this.#errorsAt(logs);
    const slopes = new Matrix(
      this.#free.map(({ table }, at) => {
        const isNewTable = table !== this.#free[at - 1]?.table;
        const nudged = this.#errorsAt(logs.with(at, logs[at]! + NUDGE), isNewTable ? 'launch' : table);
        return nudged.map((error, row) => (error - before[row]!) / NUDGE);
      }),
    );
    const [curvature, descent] = [
      slopes.mmul(slopes.transpose()),
      slopes.mmul(Matrix.columnVector(before)).neg(),
    ];
    const sizeOf = (errors: number[]): number =>
      Math.sqrt(sum(errors.map((each) => each * each)) / errors.length);
    for (let tries = 0; tries < TRIES; tries++, this.#damping *= 6) {
      const damping = Matrix.diag(curvature.diag().map((each) => this.#damping * (1 + each / 20)));
      const step = solve(damping.add(curvature), descent).to1DArray();
      const moved = logs.map((log, at) => log + Math.max(-LONGEST_STEP, Math.min(LONGEST_STEP, step[at]!)));
      const size = sizeOf(this.#errorsAt(moved));
      if (size >= sizeOf(before)) continue;
      this.#damping /= 2;
      return size;
    }
    return sizeOf(this.#errorsAt(logs));
  }

  /** Sets the constants, of which only those in the table `changed` differ from the last time. */
  #errorsAt(logs: readonly number[], changed = 'launch'): number[] {
    for (const [at, { table, name }] of this.#free.entries())
      for (const costs of this.#costs) costs[table]![name] = Math.exp(logs[at]!);
    for (const { call, product, samples } of this.#rows) {
      for (const schedule of new Set(samples.map((sample) => sample.schedule))) {
        if (changed !== 'launch' && changed !== TABLES[schedule.tunable.name]) continue;
        const plans = everyPlan(call, product, schedule);
        for (const sample of samples)
          if (sample.schedule === schedule) sample.estimated = plans[sample.place]!.cycles;
      }
    }
    const strays = this.#free.map(({ start }, at) => PRIOR_WEIGHT * (logs[at]! - Math.log(start)));
    return [...this.#rows.flatMap(errorsOf), ...strays];
  }
}
