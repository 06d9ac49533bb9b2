/** Each library, set up to run a case on normal draws. */
import { createRandom, scope, type NdArray } from '@warpline/array';
import type { Device } from '@warpline/core';
import { provideWorkers } from '../peers/browser-globals.js';
import { hardwareName } from '../peers/hardware-name.js';
import { loadNumpy } from '../peers/numpy-ts.js';
import type { PythonPeer } from '../peers/python.js';
import type { Case, Operands } from './cases.js';

/** Gives the seconds that some repetitions take. */
export type Timer = (repetitions: number) => Promise<number>;

export interface Contender {
  readonly name: string;
  readonly device: string;
  /** Absent if it has no such operation. */
  timerFor(each: Case): Promise<Timer | undefined> | Timer | undefined;
}

const countOf = (shape: readonly number[]): number => shape.reduce((count, length) => count * length, 1);

function timed(run: () => unknown, finish?: () => Promise<unknown>): Timer {
  return async (repetitions) => {
    const start = performance.now();
    for (let turn = 0; turn < repetitions; turn++) {
      const pending = run();
      if (pending instanceof Promise) await pending;
    }
    await finish?.();
    return (performance.now() - start) / 1000;
  };
}

function operandsOf<Array>({ shape }: Case, view: (half: 0 | 1, shape: number[]) => Array): Operands<Array> {
  return { x: view(0, [...shape]), y: view(1, [...shape]), row: view(1, shape.slice(-1)) };
}

/** Two vectors, of which each case takes the beginning. */
export type Data<Vector> = readonly [Vector, Vector];

export function warpline(
  device: Device,
  data: Data<NdArray<'f32'>>,
): Contender & { enqueuerFor(each: Case): () => void; read(each: Case): Promise<ArrayLike<number>> } {
  const random = createRandom(device, 2);
  const operandsFor = (each: Case): Operands<NdArray<'f32'>> =>
    operandsOf(each, (half, shape) => data[half].slice([0, countOf(shape)]).reshape(shape));
  const enqueuerFor = (each: Case): (() => void) => {
    const operands = operandsFor(each);
    return () => scope(() => void each.operation.warpline(operands, random));
  };
  return {
    name: 'Warpline',
    device: device.info.name,
    enqueuerFor,
    async read(each) {
      const result = scope(() => each.operation.warpline(operandsFor(each), random));
      return result.read().finally(() => result.dispose());
    },
    timerFor(each) {
      const enqueue = enqueuerFor(each);
      if (device.info.kind !== 'gpu') return timed(enqueue, () => device.stream.sync());
      // As in Python: between two events, after some turns that keep the device busy until the first.
      return async (repetitions) => {
        for (let turn = 0; turn <= repetitions / 4; turn++) enqueue();
        const start = device.stream.record();
        for (let turn = 0; turn < repetitions; turn++) enqueue();
        return (await device.stream.record().millisecondsSince(start)) / 1000;
      };
    },
  };
}

export async function python(peer: PythonPeer, count: number): Promise<Contender> {
  const draws =
    peer.library === 'torch'
      ? `xp.randn(${count}, device='cuda')`
      : `xp.random.standard_normal(${count}, dtype=xp.float32)`;
  await peer.time({ setup: `data = [${draws}, ${draws}]`, expression: 'None', repetitions: 0 });
  return {
    ...peer,
    timerFor(each) {
      const views = operandsOf(
        each,
        (half, shape) => `data[${half}][:${countOf(shape)}].reshape(${shape.join()})`,
      );
      const setup = Object.entries(views)
        .map(([name, view]) => `${name} = ${view}\n`)
        .join('');
      return (repetitions) => peer.time({ setup, expression: each.operation[peer.library], repetitions });
    },
  };
}

export async function numpyTs(data: Data<Float32Array>): Promise<Contender> {
  const np = await loadNumpy();
  let held: { dispose(): void }[] = [];
  return {
    name: 'numpy-ts',
    device: hardwareName(),
    timerFor(each) {
      for (const array of held.splice(0)) array.dispose();
      const operands = operandsOf(each, (half, shape) => {
        const array = np.zeros(shape, 'float32');
        array.data.set(data[half].subarray(0, countOf(shape)));
        return array;
      });
      held = Object.values(operands) as typeof held;
      return timed(() => (each.operation.numpyTs(operands, np) as Partial<(typeof held)[0]>).dispose?.());
    },
  };
}

/** With a thread for each core. */
export async function jaxJs(data: Data<Float32Array<ArrayBuffer>>): Promise<Contender> {
  provideWorkers();
  const jax = await import('@jax-js/jax');
  await jax.init('wasm');
  jax.defaultDevice('wasm');
  let release = (): void => {};
  return {
    name: 'jax-js wasm',
    device: hardwareName(),
    timerFor(each) {
      release();
      const operands = operandsOf(each, (half, shape) =>
        jax.numpy.array(data[half].subarray(0, countOf(shape)), { shape }),
      );
      const compiled = jax.jit((given: typeof operands) => each.operation.jax(given, jax));
      release = () => jax.tree.dispose({ ...operands });
      return timed(async () =>
        jax.tree.dispose(await jax.blockUntilReady(compiled(jax.tree.ref({ ...operands })))),
      );
    },
  };
}

export function typedArray([x]: Data<Float32Array>): Contender {
  return {
    name: 'Float32Array',
    device: hardwareName(),
    timerFor: ({ operation }) => (operation.name === 'sort' ? timed(() => x.toSorted()) : undefined),
  };
}
