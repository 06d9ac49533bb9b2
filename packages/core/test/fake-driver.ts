import type { DeviceInfo, Driver, KernelVariant, Launch } from '../src/driver/index.js';
import { openDevice, WarplineError } from '../src/index.js';

export interface FakeOptions {
  name?: string;
  info?: Partial<Omit<DeviceInfo, 'limits'>>;
  limits?: Partial<DeviceInfo['limits']>;
  capacity?: number;
  /** A queue tells its unfinished fences, and gets on with its work when it is asked. */
  polls?: boolean;
  markers?: boolean;
  fill?: boolean;
  strided?: boolean;
  graphs?: boolean;
  bindingAlignment?: number;
  /** Past this many bytes, `allocate` runs out of memory. */
  memory?: number;
}

interface Step {
  ready?: () => boolean;
  run: () => void;
}

/** Lets all that is runnable run. */
export async function settle() {
  for (let turn = 0; turn < 8; turn++) await new Promise(setImmediate);
}

export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

export async function isSettled(promise: Promise<unknown>) {
  const ended = promise.then(
    () => true,
    () => true,
  );
  return Promise.race([ended, settle().then(() => false)]);
}

/**
 * A device in host memory that runs commands on a later turn of the event loop, unless their queue is paused.
 * Kernels do nothing, but launches are recorded. Breaches of the contract are collected in `violations`.
 */
export class FakeDriver implements Driver {
  readonly name: string;
  readonly apiVersion = 1;
  readonly info: DeviceInfo;
  readonly calls: string[] = [];
  readonly violations: string[] = [];
  readonly launches: (Launch<Uint8Array> & { variant: KernelVariant })[] = [];
  readonly live = new Set<unknown>();
  /** In the order of creation: the default stream's is first. */
  readonly queues: { paused: boolean; steps: Step[]; failure?: Error }[] = [];
  bytes = 0;
  compiling: Promise<void> | undefined;
  /** Runs before each call that may fail, and may throw. */
  beforeCall: (call: string) => void = () => {};
  /** Chooses which of the runnable queues go on. */
  mayRun: () => boolean = () => true;
  lose: (cause: Error) => void = () => {};
  readonly #options: FakeOptions;
  #scheduled = false;

  constructor(options: FakeOptions = {}) {
    this.#options = options;
    this.name = options.name ?? 'fake';
    this.info = {
      driver: this.name,
      name: `${this.name} device`,
      vendor: 'nobody',
      kind: 'gpu',
      addressBits: 64,
      memory: { global: 2 ** 23, local: 1024 },
      features: [],
      ...options.info,
      limits: {
        maxAllocation: 2 ** 24,
        maxWorkGroupSize: 256,
        maxLocalSize: [256, 256, 64],
        maxGroupCount: [65535, 65535, 65535],
        maxBindings: 8,
        maxBindingSize: 2 ** 24,
        maxArgumentBytes: 1024,
        ...options.limits,
      },
    };
  }

  count(call: string) {
    return this.calls.filter((name) => name === call).length;
  }

  failNext(call: string, error = new Error(`${call} broke`)) {
    this.beforeCall = (name) => {
      if (name !== call) return;
      this.beforeCall = () => {};
      throw error;
    };
  }

  resume() {
    for (const queue of this.queues) queue.paused = false;
    this.#schedule();
  }

  async discover() {
    return [{ info: this.info, open: async (onLost) => this.#open(onLost) }];
  }

  #call(name: string) {
    this.calls.push(name);
    this.beforeCall(name);
  }

  #hold<T>(handle: T) {
    this.live.add(handle);
    return handle;
  }

  #release(handle: unknown) {
    if (!this.live.delete(handle)) this.violations.push('released twice');
  }

  #use<T>(handle: T) {
    if (!this.live.has(handle)) this.violations.push('used after release');
    return handle;
  }

  #open(onLost: (cause: Error) => void) {
    this.#call('open');
    this.lose = (cause) => {
      onLost(cause);
      this.resume();
    };
    return {
      bindingAlignment: this.#options.bindingAlignment,
      allocate: (bytes: number) => {
        this.#call('allocate');
        if (this.bytes + bytes > (this.#options.memory ?? Infinity)) {
          throw new WarplineError('out-of-memory', 'full');
        }
        this.bytes += bytes;
        return this.#hold(new Uint8Array(bytes).fill(0xcd));
      },
      free: (memory: Uint8Array) => {
        this.bytes -= memory.length;
        this.#release(memory);
      },
      compile: async (variant: KernelVariant) => {
        this.#call('compile');
        await this.compiling;
        return this.#hold(variant);
      },
      release: (code: KernelVariant) => this.#release(code),
      createQueue: () => this.#createQueue(),
      markers: this.#options.markers ? { release: (marker: unknown) => this.#release(marker) } : undefined,
      graphs: this.#options.graphs
        ? { create: (record) => this.#createGraph(record), release: (graph) => this.#release(graph) }
        : undefined,
      abort: () => this.resume(),
      close: async () => {
        this.calls.push('close');
        if (this.live.size > 0) this.violations.push(`${this.live.size} handles leaked`);
      },
    };
  }

  #createGraph(record) {
    this.#call('createGraph');
    const steps: (() => void)[] = [];
    record(this.#deviceWork((_, run) => steps.push(run)));
    return this.#hold(steps);
  }

  /** The commands that both a queue and a graph take. */
  #deviceWork(push: (call: string, run: () => void) => void) {
    return {
      copy: (from: Uint8Array, fromOffset: number, to: Uint8Array, toOffset: number, bytes: number) => {
        if (from === to) this.violations.push('copy within one allocation');
        push('copy', () =>
          this.#use(to).set(this.#use(from).subarray(fromOffset, fromOffset + bytes), toOffset),
        );
      },
      launch: (variant: KernelVariant, { groups, bindings, block }: Launch<Uint8Array>) => {
        const taken = bindings.map(({ memory, byteOffset, byteLength }) => ({
          memory,
          byteOffset,
          byteLength,
        }));
        push('launch', () =>
          [variant, ...taken.map(({ memory }) => memory)].forEach((one) => this.#use(one)),
        );
        this.launches.push({ variant, groups: [...groups], bindings: taken, block: block.slice() });
      },
      ...(this.#options.fill && {
        fill: (to: Uint8Array, offset: number, bytes: number, pattern: Uint8Array) => {
          push('fill', () => {
            for (let at = 0; at < bytes; at += pattern.length) this.#use(to).set(pattern, offset + at);
          });
          return true;
        },
      }),
      ...(this.#options.strided && {
        copyStrided: (from, to, [width, height, depth]) => {
          const rowOf = ({ memory, byteOffset, rowStride, sliceStride }, row) => {
            const start = byteOffset + (row % height) * rowStride + Math.floor(row / height) * sliceStride;
            return this.#use(memory).subarray(start, start + width);
          };
          push('copyStrided', () => {
            for (let row = 0; row < height * depth; row++) rowOf(to, row).set(rowOf(from, row));
          });
          return true;
        },
      }),
    };
  }

  #createQueue() {
    this.#call('createQueue');
    const state: FakeDriver['queues'][number] = this.#hold({ paused: false, steps: [] });
    this.queues.push(state);
    const capacity = this.#options.capacity ?? 1024;
    let [unfinished, fences] = [0, 0];
    const push = (call: string, run: () => void, ready?: () => boolean) => {
      this.#call(call);
      this.#use(state);
      const weight = call === 'fence' || call === 'mark' ? 0 : 1;
      if ((unfinished += weight) > capacity) this.violations.push('over capacity');
      state.steps.push({ ready, run: () => void ((unfinished -= weight), run()) });
      this.#schedule();
    };
    const finish = (call: string, run: () => void) =>
      new Promise<void>((resolve, reject) => {
        fences++;
        push(call, () => {
          fences--;
          run();
          if (state.failure) reject(state.failure);
          // What a driver resolves with means nothing.
          else resolve(call as never);
          state.failure = undefined;
        });
      });
    return {
      capacity,
      write: (to: Uint8Array, offset: number, data: Uint8Array) => {
        const staged = data.slice();
        push('write', () => this.#use(to).set(staged, offset));
      },
      read: (from: Uint8Array, offset: number, into: Uint8Array) =>
        finish('read', () => into.set(this.#use(from).subarray(offset, offset + into.length))),
      ...this.#deviceWork(push),
      replay: (steps) => push('replay', () => this.#use(steps).forEach((run) => run())),
      fence: () => finish('fence', () => {}),
      close: () => {
        if (state.steps.length > 0) this.violations.push('closed a busy queue');
        this.#release(state);
      },
      ...(this.#options.polls && {
        unfinished: () => {
          for (let left = 40; left > 0 && !state.paused; left--) state.steps.shift()?.run();
          return fences;
        },
      }),
      ...(this.#options.markers && {
        mark: () => {
          const marker = { reached: false };
          push('mark', () => (marker.reached = true));
          return this.#hold(marker);
        },
        wait: (marker: { reached: boolean }) => {
          this.#use(marker);
          push(
            'wait',
            () => {},
            () => marker.reached,
          );
        },
      }),
    };
  }

  #schedule() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      const runnable = ({ paused, steps }: FakeDriver['queues'][number]) =>
        !paused && steps.length > 0 && (steps[0].ready?.() ?? true);
      for (const queue of this.queues) while (runnable(queue) && this.mayRun()) queue.steps.shift()!.run();
      if (this.queues.some(runnable)) this.#schedule();
    });
  }
}

export async function openFake(options?: FakeOptions) {
  const fake = new FakeDriver(options);
  const device = await openDevice([fake], { select: fake.name });
  return { fake, device, stream: device.stream };
}

/** Matches a `WarplineError`, for `toThrow` and `rejects`. */
export function failure(code: string, message = '') {
  return {
    asymmetricMatch: (error: unknown) =>
      error instanceof WarplineError && error.code === code && error.message.includes(message),
    toString: () => `${code}: ${message}`,
  } as unknown as Error;
}
