/** Times several likely plans of each shape by the device's clock, and launches by the host's. */
import { createBlas, matrix } from '@warpline/blas';
import { sizeOf, type BufferView, type Device, type DeviceInfo } from '@warpline/core';
import { createProblems, dtypeOf, type GemmType, type Shape } from '../gemm/problem.js';
import { square } from '../gemm/shapes.js';
import { measure } from '../measure.js';
import {
  Call,
  dtypesOf,
  everyPlan,
  Executor,
  followPlan,
  nameOf,
  productOf,
  ratesOf,
  schedulesFor,
  setNameOf,
  withHost,
  type Plan,
  type Product,
} from './planner.js';

/** All are in clock cycles. */
export interface Times {
  readonly info: DeviceInfo;
  readonly type: GemmType;
  readonly host: Readonly<Record<'firstOnHost' | 'otherOnHost', number>>;
  readonly rows: readonly { readonly shape: Shape; readonly plans: Readonly<Record<string, number>> }[];
}

export interface Job {
  readonly shape: Shape;
  readonly plans: readonly Plan[];
}

const BUFFER_BYTES = 2 ** 30;
/** A short plan is repeated for about this long, beside which an event takes little. */
const [SAMPLE_CYCLES, MOST_REPEATS, ROUNDS] = [300_000, 12, 3];
/** The host enqueues about this many launches while the device fills a buffer. */
const LAUNCHES_PER_FILL = 16;
/** A plan seems this much slower for each of its set that has been taken, so that every set is tried. */
const SAMENESS = 0.15;
/** So small that the host bounds it, and so deep that it can be done in parts. */
const TINY: Shape = { ...square(16), k: 256 };

export class Collector {
  readonly #device: Device;
  readonly #type: GemmType;
  readonly #megahertz: number;
  readonly #call: Call;
  readonly #buffers: BufferView[];

  constructor(device: Device, type: GemmType, megahertz: number, bytes = BUFFER_BYTES) {
    this.#device = device;
    this.#type = type;
    this.#megahertz = megahertz;
    this.#call = new Call('gemm', dtypeOf(type), new Executor(device.stream));
    this.#buffers = dtypesOf(type).map((dtype) => device.alloc(dtype, bytes / sizeOf(dtypeOf(type))));
    // A GPU runs faster on zeros than on real data.
    const noise: BufferView = device.upload(createProblems(type, [square(512)])[0]!.a, dtypeOf(type));
    for (const buffer of this.#buffers.slice(0, 2)) {
      for (let start = 0; start + noise.length <= buffer.length; start += noise.length)
        device.stream.copy({ from: noise, to: buffer.subarray(start, start + noise.length) });
    }
  }

  /** The `count` plans that are most worth timing. */
  jobFor(shape: Shape, count: number): Job {
    const rates = ratesOf(this.#call);
    const timeOf = ({ cycles, launches }: Plan): number => cycles + withHost(rates, cycles, launches);
    const taken = new Map<string, number>();
    const ranked = this.#plansOf(shape)
      .sort((a, b) => timeOf(a) - timeOf(b))
      .map((plan) => {
        const earlier = taken.get(setNameOf(plan)) ?? 0;
        taken.set(setNameOf(plan), earlier + 1);
        return { plan, rank: timeOf(plan) * (1 + SAMENESS * earlier) };
      })
      .sort((a, b) => a.rank - b.rank);
    const distinct = new Map(ranked.map(({ plan }) => [nameOf(plan), plan]));
    return { shape, plans: [...distinct.values()].slice(0, count) };
  }

  /** Compiles their kernels side by side. */
  async prepare(jobs: readonly Job[]): Promise<void> {
    const graph = this.#device.stream.capture(() => {
      for (const { shape, plans } of jobs)
        for (const plan of plans) followPlan(this.#call, this.#productOf(shape), plan);
    });
    await this.#device.prepare(graph);
    graph.dispose();
  }

  async time({ shape, plans }: Job): Promise<Times['rows'][number]> {
    const { stream } = this.#device;
    const product = this.#productOf(shape);
    const repeatsOf = ({ cycles }: Plan): number => Math.min(Math.ceil(SAMPLE_CYCLES / cycles), MOST_REPEATS);
    for (const plan of plans) followPlan(this.#call, product, plan);
    await stream.sync();

    const times: Record<string, number> = {};
    for (let round = 0; round < ROUNDS; round++) {
      // The first plan meets a cache that is full of the fills, and a few meet the end of a driver's batch.
      const order = round % 2 ? plans.toReversed() : plans;
      const runs = [...Array<Plan>(1 + round).fill(order.at(-1)!), ...order];
      // The device is kept behind the host, so that it never waits between two events.
      const launches = runs.reduce((sum, plan) => sum + 1 + repeatsOf(plan) * plan.launches, 0);
      for (let covered = 0; covered < launches; covered += LAUNCHES_PER_FILL)
        stream.fill(this.#buffers[2]!, 0);
      const events = runs.map((plan) => {
        for (let repeat = 0; repeat < repeatsOf(plan); repeat++) followPlan(this.#call, product, plan);
        return stream.record();
      });
      const spans = order.map((_, at) => events[round + at + 1]!.millisecondsSince(events[round + at]!));
      for (const [at, milliseconds] of (await Promise.all(spans)).entries()) {
        const [name, repeats] = [nameOf(order[at]!), repeatsOf(order[at]!)];
        times[name] = Math.min(
          times[name] ?? Infinity,
          Math.round((1e3 * milliseconds * this.#megahertz) / repeats),
        );
      }
    }
    return { shape, plans: times };
  }

  /** The time of a whole call, and what a second launch adds. */
  async timeHost(): Promise<Times['host']> {
    const { m, n, k } = TINY;
    const [a, b, c] = this.#buffers as BufferView<'f32'>[];
    const blas = createBlas(this.#device);
    const args = {
      a: matrix(a!, { rows: m, cols: k }),
      b: matrix(b!, { rows: k, cols: n }),
      c: matrix(c!, { rows: m, cols: n }),
    };
    const [product, plans] = [this.#productOf(TINY), this.#plansOf(TINY).sort((x, y) => x.cycles - y.cycles)];
    const runs = [
      plans.find(({ launches }) => launches === 1)!,
      plans.find(({ partDepth }) => partDepth)!,
    ].map((plan) => () => followPlan(this.#call, product, plan));
    const finish = (): Promise<void> => this.#device.stream.sync();
    const workloads = [() => blas.gemm(args), ...runs].map((enqueue) => ({ enqueue, finish }));
    const timings = await measure(workloads, 7, 0.02);
    const [whole, one, two] = timings.map(({ medianSeconds }) => 1e6 * medianSeconds * this.#megahertz);
    return { firstOnHost: whole!, otherOnHost: two! - one! };
  }

  #productOf(shape: Shape): Product {
    return productOf(shape, this.#buffers);
  }

  #plansOf(shape: Shape): Plan[] {
    const schedules = schedulesFor(this.#call, this.#type === 'tf32');
    return schedules.flatMap((schedule) => everyPlan(this.#call, this.#productOf(shape), schedule));
  }
}
