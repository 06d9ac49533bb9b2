/** The four-argument kernel whose launches are timed, by Warpline and with bare calls. */
import type { Device, Graph, Stream } from '@warpline/core';

export const ITEMS = 64;

/** Integers, so that the sum over any number of launches can be checked exactly. */
export const ACCUMULATE_SOURCE = `
  kernel void accumulate(uint n, uint a, global const uint *x, global uint *y) {
    uint i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
  }`;

/** Has two pairs of buffers, in which each `x` holds ones and each `y` starts as zeros. */
export interface Launcher {
  readonly name: string;
  readonly device: string;
  /** Takes pair `a & 1`, so that launches in a row share neither their scalar nor their buffers. */
  launch(a: number): void;
  /** Records the launches that `enqueue` makes, and gives what replays them. Absent if the API has no graphs. */
  capture?(enqueue: () => void): () => void;
  /** Hands the device whatever has been batched. */
  flush(): void;
  finish(): Promise<unknown> | void;
  read(pair: number): Promise<Uint32Array> | Uint32Array;
  dispose(): void;
}

export function ones(): Uint32Array<ArrayBuffer> {
  return new Uint32Array(ITEMS).fill(1);
}

export async function warplineLauncher(device: Device): Promise<Launcher & { readonly stream: Stream }> {
  const stream = device.createStream();
  const program = device.createProgram(ACCUMULATE_SOURCE);
  const kernel = program.createKernel('accumulate');
  const pairs = [0, 1].map(() => ({ x: device.upload(ones()), y: device.alloc('u32', ITEMS) }));
  const graphs: Graph[] = [];
  await device.prepare(kernel, { global: ITEMS }, { n: ITEMS, a: 0, ...pairs[0]! });
  await device.sync();
  return {
    stream,
    name: 'Warpline',
    device: device.info.name,
    launch(a) {
      const { x, y } = pairs[a & 1]!;
      stream.launch(kernel, { global: ITEMS }, { n: ITEMS, a, x, y });
    },
    capture(enqueue) {
      const graph = stream.capture(enqueue);
      graphs.push(graph);
      return () => stream.replay(graph);
    },
    // Asking for the vendor's queue hands it what the driver has batched, and throws if anything is still held.
    flush: () => void (device.info.features.includes('interop') && stream.native()),
    finish: () => stream.sync(),
    read: (pair) => pairs[pair]!.y.read(),
    dispose() {
      for (const owned of [stream, program, ...graphs, ...pairs.flatMap(({ x, y }) => [x, y])])
        owned.dispose();
    },
  };
}

/** Throws unless there has been exactly one launch with each `a` below `launches`. */
export async function checkLaunches(launcher: Launcher, launches: number): Promise<void> {
  const sums = new Uint32Array(2);
  for (let a = 0; a < launches; a++) sums[a & 1]! += a;
  for (const [pair, sum] of sums.entries()) {
    const wrong = (await launcher.read(pair)).find((value) => value !== sum);
    if (wrong !== undefined)
      throw new Error(`${launcher.name} summed ${launches} launches to ${wrong}, not ${sum}.`);
  }
}
