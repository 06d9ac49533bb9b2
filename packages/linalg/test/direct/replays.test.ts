/** A call that is repeated becomes a replay, which nothing but its speed may tell from the first. */
import { array, zeros } from '@warpline/array';
import { clearCache } from '@warpline/blas';
import { WarplineError } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { webgpu } from '@warpline/driver-webgpu';
import { forgetGraphs } from '@warpline/kit';
import * as linalg from '@warpline/linalg';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { draws, DRIVERS, isRealGpu, onEach } from '../../../array/test/drivers.js';
import { layouts, lengths } from '../../../array/test/host.js';
import { cpuAsGpu } from '../../../blas/test/drivers.js';
import { limitMemory } from '../../../driver-webgpu/test/limit-memory.js';
import { adopt } from '../../../driver-webgpu/test/native-device.js';
import { generate } from '../oracle/generate.js';
import { toDevice } from '../oracle/host-matrix.js';
import { numerical } from './pitfalls.js';
import { sweep, useSmallBlocks } from './sweep.js';

const { cholesky, inv, lu, qr, slogdet, solve } = linalg;

const CALLS = {
  cholesky: (a, _, options) => cholesky(a, options),
  lu: (_, b, options) => lu(b, options),
  qr: (_, b, options) => qr(b, options),
  fullQr: (_, b, options) => qr(b, { ...options, fullMatrices: true }),
  slogdet: (a, _, options) => slogdet(a, options),
  inv: (a, _, options) => inv(a, options),
  solve,
  definite: (a, b, options) => solve(a, b, { ...options, assume: 'positive-definite' }),
  shared: (a, b, options) => solve(a.slice(0), b, options),
  sharedSides: (a, b, options) => solve(a, b.slice(0), options),
  choleskySolve: linalg.choleskySolve,
  luSolve: async (a, b, options) => linalg.luSolve(await lu(a), b, options),
  upper: (a, b, options) => linalg.solveTriangular(a, b, { ...options, uplo: 'upper' }),
  unit: (a, b, options) => linalg.solveTriangular(a, b, { ...options, uplo: 'upper', diag: 'unit' }),
};

/** JavaScript leaves a NaN's sign open, so each becomes a double that no f32 equals. */
const bitsOf = (values) =>
  Buffer.from(Float64Array.from(values, (x) => (Number.isNaN(x) ? 0.1 : x)).buffer).toString('base64');

/** The result's values, or the error's message. */
async function outcomeOf(call) {
  try {
    const found = await call();
    const arrays = found.shape ? [found] : Object.values(found);
    const values = await Promise.all(arrays.map((x) => x.read()));
    for (const x of arrays) x.dispose();
    return values.map(bitsOf);
  } catch (error) {
    if (error.code !== 'numerical') throw error;
    return error.message;
  }
}

function countReplays(stream) {
  const spy = vi.spyOn(stream, 'replay');
  return () => spy.mock.calls.length;
}

function diagonalOn(device, n, value) {
  const values = Float32Array.from({ length: n * n }, (_, at) => (at % (n + 1) ? 0 : value));
  return array(device, values, [n, n]);
}

async function rootOf(a, options) {
  const l = await cholesky(a, options);
  const root = await l.slice(-1, -1).item();
  l.dispose();
  return root;
}

afterEach(() => vi.restoreAllMocks());

const asGpu = cpuAsGpu(cpu({ mode: 'basic' }));

await onEach([asGpu, ...DRIVERS.slice(1)], (fixture) => {
  it('a replay gives the bits of a first call', { timeout: 600_000 }, async ({ skip }) => {
    const { device } = fixture;
    skip(device.info.kind !== 'gpu', 'it is for a GPU');
    const [least, most] = isRealGpu(device) ? [65, 280] : [5, 24];
    useSmallBlocks(device, !isRealGpu(device));
    const replays = countReplays(device.stream);
    const problems = fc.record({
      dtype: fc.constantFrom('f32', ...(isRealGpu(device) ? ['c64'] : [])),
      n: lengths(least, most),
      sides: lengths(least, most),
      count: lengths(1, 3),
      layout: layouts,
      seed: fc.nat(2 ** 30),
    });
    const property = fc.asyncProperty(problems, async ({ dtype, n, sides, count, layout, seed }) => {
      const batchOf = (cols, turn, symmetry) => {
        const members = Array.from({ length: count }, (_, member) =>
          generate({ dtype, rows: n, cols, seed: seed + 10 * turn + member, kind: 'uniform', symmetry }),
        );
        if (turn === 1) members.at(-1).data.fill(NaN);
        return toDevice(device, dtype, members, [count], layout + turn);
      };
      const turns = [0, 1, 2].map((turn) => [
        batchOf(n, turn, 'positive-definite'),
        batchOf(sides, turn, 'general'),
      ]);
      const info = zeros(device, 'i32', [count]);
      // All the calls meet in one stream's graphs, so that any two which share a key would be seen to.
      const round = async (before) => {
        const outcomes = [];
        for (const [a, b] of turns) {
          for (const [name, call] of Object.entries(CALLS)) {
            before();
            outcomes.push([name, await outcomeOf(() => call(a, b))]);
            before();
            outcomes.push([name, await outcomeOf(() => call(a, b, { info })), await info.read()]);
          }
        }
        return outcomes;
      };
      const start = replays();
      const first = await round(forgetGraphs);
      expect(replays()).toBe(start);
      expect(await round(() => {})).toEqual(first);
      expect(replays() - start).toBeGreaterThan(3 * Object.keys(CALLS).length);
    });
    await fc.assert(property, draws(2));
  });
});

await onEach([cpuAsGpu(cpu({ mode: 'checked' }))], (fixture) => {
  const range = { count: 1, least: 17, most: 24, mostCount: 2, dtypes: ['f32'] };
  sweep(fixture, 'repeated shapes', { ...range, smallBlocks: true, turns: 4, methods: ['cholesky', 'lu'] });
});

await onEach([asGpu], (fixture) => {
  beforeEach(() => useSmallBlocks(fixture.device));

  const diagonal = (n, value) => diagonalOn(fixture.device, n, value);

  /** Those of `turns` calls that were replays. */
  async function replaysIn(turns, call) {
    const replays = countReplays(fixture.device.stream);
    const start = replays();
    const { results } = vi.spyOn(fixture.device, 'prepare').mock;
    for (let turn = 0; turn < turns; turn++) {
      await call(turn);
      await results.at(-1)?.value;
    }
    return replays() - start;
  }

  it('replays from the third call, in memory that counts as pooled', async () => {
    const { device } = fixture;
    const a = diagonal(20, 9);
    const { inUse } = device.memoryUsage();
    expect(await replaysIn(5, async () => expect(await rootOf(a)).toBe(3))).toBe(3);
    expect(device.memoryUsage().inUse).toBe(inUse);
    await device.sync();
    device.trim();
    expect(device.memoryUsage()).toMatchObject({ inUse, pooled: 0 });
    expect(await replaysIn(6, async () => expect(await rootOf(a)).toBe(3))).toBe(2);
  });

  it('captures seldom where the graph does not last', async () => {
    const a = diagonal(3, 4);
    expect(await replaysIn(300, () => rootOf(a).then(() => fixture.device.trim()))).toBeLessThan(10);
  });

  it('goes without a graph that the device has no room for', async () => {
    const { device } = fixture;
    const [a, alloc] = [diagonal(20, 9), device.stream.alloc.bind(device.stream)];
    const { inUse } = device.memoryUsage();
    let room = 3;
    vi.spyOn(device.stream, 'alloc').mockImplementation((...args) => {
      if (device.capturing && room-- <= 0) throw new WarplineError('out-of-memory', 'full');
      return alloc(...args);
    });
    expect(await replaysIn(4, async () => expect(await rootOf(a)).toBe(3))).toBe(0);
    expect([room, device.memoryUsage().inUse]).toEqual([-1, inUse]);
  });

  it('never captures in a loop over more shapes than it remembers', async () => {
    const all = Array.from({ length: 33 }, (_, index) => diagonal(index + 1, 4));
    expect(await replaysIn(4 * 33, (turn) => rootOf(all[turn % 33]))).toBe(0);
    expect(await replaysIn(4 * 32, (turn) => rootOf(all[(turn % 32) + 1]))).toBeGreaterThanOrEqual(2 * 32);
  });

  it.each([
    ['other parameters', () => useSmallBlocks(fixture.device)],
    ['clearCache', clearCache],
  ])('starts again after %s', async (_, change) => {
    const a = diagonal(20, 9);
    expect(await replaysIn(3, () => rootOf(a))).toBe(1);
    change();
    expect(await replaysIn(3, () => rootOf(a))).toBe(1);
  });

  it('keeps calls apart that are not awaited, on one stream and on several', async () => {
    const { device } = fixture;
    const streams = [device.stream, device.createStream(), device.createStream()];
    const roots = Array.from({ length: 24 }, (_, index) => index + 1);
    const found = roots.map((root) => rootOf(diagonal(20, root * root), { stream: streams[root % 3] }));
    expect((await Promise.all(found)).map(Math.round)).toEqual(roots);
  });

  it('replays rightly after a matrix that fails, and after a stream that has', async () => {
    const { stream } = fixture.device;
    const a = diagonal(20, 9);
    await replaysIn(3, () => rootOf(a));
    await expect(rootOf(diagonal(20, -1))).rejects.toMatchObject(numerical(/pivot 0/));
    stream.callback(() => Promise.reject(new Error('broken')));
    await expect(rootOf(a)).rejects.toThrow(/broken/);
    await stream.recover();
    expect(await replaysIn(1, async () => expect(await rootOf(a)).toBe(3))).toBe(1);
  });

  it("writes over its operand, and leaves a user's graph nothing that could be evicted", async () => {
    const { device } = fixture;
    const [a, info] = [diagonal(20, 2 ** 64), zeros(device, 'u32', [])];
    expect(await replaysIn(4, () => cholesky(a, { info, out: a }).read())).toBe(2);
    const graph = device.stream.capture(() => cholesky(a, { info, out: a }));
    device.trim();
    device.stream.replay(graph);
    expect([await a.slice(-1, -1).item(), await info.item()]).toEqual([4, 0]);
    graph.dispose();
  });

  it('takes an empty batch again and again', async () => {
    const a = zeros(fixture.device, 'f32', [0, 20, 20]);
    for (let turn = 0; turn < 4; turn++) expect((await slogdet(a)).sign.shape).toEqual([0]);
  });
});

await onEach([webgpu()], () => {
  const SIDE = 128;
  const BYTES = 4 * SIDE * SIDE;

  it.for([4.5, 5.5, 6.5, 7.5, 8.5, 9.5])(
    'where allocations fail late, a graph takes no room from calls or from the user, with room for %d matrices',
    async (room) => {
      const { device, native } = await adopt();
      const a = diagonalOn(device, SIDE, 4);
      await rootOf(a);
      await device.sync();
      device.trim();
      limitMemory(native, (room - 1) * BYTES);
      // These follow one another before WebGPU can have told of a failure.
      const info = zeros(device, 'i32', []);
      for (let turn = 0; turn < 4; turn++) {
        cholesky(a, { info }).dispose();
        for (let tick = 0; tick < 100; tick++) await Promise.resolve();
      }
      for (let turn = 0; turn < 12; turn++) expect(await rootOf(a)).toBeCloseTo(2, 5);
      // Without a graph, the operand, the result and two working copies are all that the device holds.
      const rest = device.alloc('u8', Math.max((room - 4.5) * BYTES, 4));
      expect([...(await rest.subarray(0, 4).read())]).toEqual([0, 0, 0, 0]);
    },
  );
});
