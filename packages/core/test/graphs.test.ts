import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { defineProgram } from '../src/index.js';
import { failure, gate, openFake, settle } from './fake-driver.js';

setFlagsFromString('--expose-gc');
const gc = runInNewContext('gc');

const kernels = (count) =>
  Array.from({ length: count }, (_, index) =>
    defineProgram(`kernel void k(global int *x) { x[0] = ${index}; }`).createKernel('k'),
  );

describe.each([false, true])('with a driver that has graphs: %s', (graphs) => {
  const open = (options?) => openFake({ graphs, markers: true, fill: true, ...options });

  test("a graph's kernels compile side by side", async () => {
    const { fake, device, stream } = await open();
    const [x, compiling] = [device.alloc('i32', 1), gate()];
    fake.compiling = compiling.opened;
    const graph = stream.capture(() =>
      kernels(5).forEach((kernel) => stream.launch(kernel, { global: 1 }, [x])),
    );
    expect(fake.count('compile')).toBe(5);
    stream.replay(graph).replay(graph);
    compiling.open();
    await stream.sync();
    expect([fake.count('launch'), fake.count('replay')]).toEqual(graphs ? [0, 2] : [10, 0]);
  });

  test('a kernel that fails to compile fails prepare and each replay', async () => {
    const { fake, device, stream } = await open();
    const [x, y] = [device.alloc('i32', 1), device.alloc('i32', 1)];
    fake.failNext('compile');
    const graph = stream.capture(() => stream.fill(x, 1).launch(kernels(1)[0], { global: 1 }, [y]));
    await expect(device.prepare(graph)).rejects.toEqual(failure('internal', 'compile broke'));
    await expect(stream.replay(graph).sync()).rejects.toEqual(failure('internal', 'compile broke'));
    await expect(y.read()).rejects.toEqual(failure('internal'));
    // A driver's graph runs whole or not at all.
    expect(
      await x.read().then(
        ([value]) => value,
        () => 'spoiled',
      ),
    ).toBe(graphs ? 'spoiled' : 1);
  });

  test('a transfer that the driver turns down is replayed as a kernel', async () => {
    const { fake, device, stream } = await open({ fill: false });
    const x = device.alloc('i32', 2 ** 16);
    await stream.replay(stream.capture(() => stream.fill(x, 1).fill(x, 2))).sync();
    expect(fake.launches.slice(-2).map(({ variant }) => variant.name)).toEqual(['fill_bytes', 'fill_bytes']);
    await device.close();
    expect(fake.violations).toEqual([]);
  });

  test('a forgotten graph gives back what it held', async () => {
    const { fake, device, stream } = await open();
    await device.sync();
    const held = fake.live.size;
    await (async () => {
      const x = device.alloc('i32', 1);
      await stream.replay(stream.capture(() => stream.fill(x, 1).fill(stream.alloc('i32', 1), 2))).sync();
      x.dispose();
    })();
    expect(device.memoryUsage().inUse).toBe(512);
    for (let round = 0; round < 20 && device.memoryUsage().inUse > 0; round++) await (gc(), settle());
    device.trim();
    expect([device.memoryUsage().inUse, fake.live.size, fake.violations]).toEqual([0, held, []]);
  });

  describe('an evictable graph', () => {
    /** It has `bytes` in all: half in its result, and half that it has disposed. */
    const evictable = (stream, bytes) =>
      stream.capture(
        () => {
          const [from, to] = [stream.alloc('u8', bytes / 2), stream.alloc('u8', bytes / 2)];
          stream.fill(from, 7).copy({ from, to });
          from.dispose();
          return to;
        },
        { evictable: true },
      );

    test.each(['trim', 'close', 'dispose'])('is pooled until %s, and its replays still run', async (end) => {
      const { fake, device, stream } = await open();
      const graph = evictable(stream, 4096);
      expect([device.memoryUsage(), graph.disposed]).toEqual([{ inUse: 0, pooled: 4096, peak: 4096 }, false]);
      const reading = stream.replay(graph).read(graph.result);
      await (end === 'dispose' ? graph : device)[end]();
      expect([graph.disposed, graph.result.disposed, device.memoryUsage().inUse]).toEqual([true, true, 0]);
      expect(() => stream.replay(graph)).toThrow(failure('disposed'));
      expect(new Set(await reading)).toEqual(new Set([7]));
      await device.close();
      expect([fake.live.size, fake.violations]).toEqual([0, []]);
    });

    test('makes way for an allocation that would fail', async () => {
      const { device, stream } = await open({ memory: 2 ** 16 });
      const graph = evictable(stream, 2 ** 15);
      device.alloc('u8', 2 ** 15);
      expect(graph.disposed).toBe(false);
      device.alloc('u8', 2 ** 15);
      expect([graph.disposed, device.memoryUsage().pooled]).toEqual([true, 0]);
    });

    test('makes way for newer ones, and they keep within half of what may be pooled', async () => {
      const { device, stream } = await open();
      const most = device.info.memory.global / 16;
      const kept = [2, 4, 4, 4].map((share) => evictable(stream, most / share));
      expect([...kept, evictable(stream, 2 * most)].map(({ disposed }) => disposed)).toEqual([
        true,
        false,
        false,
        false,
        true,
      ]);
      await device.sync();
      expect(device.memoryUsage().inUse).toBe(0);
      expect(device.memoryUsage().pooled).toBeLessThanOrEqual(2 * most);
    });

    test('is not kept on a device that is nearly full', async () => {
      const { device, stream } = await open();
      device.alloc('u8', (7 / 8) * device.info.memory.global);
      expect(evictable(stream, 512).disposed).toBe(true);
    });

    test('leaves nothing in use if its function throws', async () => {
      const { device, stream } = await open();
      const capture = () => stream.capture(() => stream.alloc('u8', 8).subarray(9), { evictable: true });
      expect(capture).toThrow(failure('invalid-argument'));
      expect(device.memoryUsage().inUse).toBe(0);
    });

    test('leaves its memory to a graph that holds it', async () => {
      const { fake, device, stream } = await open();
      const [inner, x] = [evictable(stream, 512), device.alloc('u8', 256)];
      const outer = stream.capture(() => stream.replay(inner).copy({ from: inner.result, to: x }));
      device.trim();
      expect(new Set(await stream.replay(outer).read(x))).toEqual(new Set([7]));
      expect([device.memoryUsage().inUse, fake.violations]).toEqual([768, []]);
    });

    test('is given back when it is forgotten', async () => {
      const { device, stream } = await open();
      const { result } = evictable(stream, 512);
      for (let round = 0; round < 20 && !result.disposed; round++) await (gc(), settle());
      expect([result.disposed, device.memoryUsage().inUse]).toEqual([true, 0]);
    });
  });

  test('a result that is kept does not keep what its disposed graph used', async () => {
    const { device, stream } = await open();
    const result = await (async () => {
      const x = device.alloc('i32', 1024);
      const graph = stream.capture(() => (stream.fill(x, 1), stream.alloc('i32', 1)));
      await stream.replay(graph).sync();
      graph.dispose();
      return graph.result;
    })();
    for (let round = 0; round < 20 && device.memoryUsage().inUse > 256; round++) await (gc(), settle());
    expect([device.memoryUsage().inUse, result.disposed]).toEqual([256, false]);
  });

  test('an async function enqueues nothing, even after an await', async () => {
    const { device, stream } = await open();
    const x = device.alloc('i32', 1);
    const capture = () => stream.capture(async () => stream.fill(await Promise.resolve(x), 1));
    expect(capture).toThrow(failure('invalid-argument', 'promise'));
    await settle();
    expect([...(await x.read())]).toEqual([0]);
  });

  test.each([
    [1, 'internal'],
    [2, undefined],
  ])(
    'a replay that overwrites %d of 2 elements of a failed upload and then uses both',
    async (count, code) => {
      const { fake, device, stream } = await open();
      fake.failNext('write');
      const x = device.upload(Int32Array.of(1, 2));
      await expect(x.read()).rejects.toEqual(failure('internal'));
      const inner = stream.capture(() =>
        stream.fill(x.subarray(0, count), 0).launch(kernels(1)[0], { global: 1 }, [x]),
      );
      const outcome = stream.replay(stream.capture(() => stream.replay(inner))).sync();
      expect(await outcome.catch((error) => error.code)).toBe(code);
    },
  );

  test("a capture within a capture is a graph of its own, whose buffers are not the outer's to reuse", async () => {
    const { device, stream } = await open();
    const out = device.alloc('i32', 1);
    const outer = stream.capture(() => {
      const shared = stream.alloc('i32', 1);
      stream.fill(shared, 1);
      const inner = stream.capture(() => stream.copy({ from: shared, to: out }));
      shared.dispose();
      stream.fill(stream.alloc('i32', 1), 2);
      return inner;
    });
    expect([...(await stream.replay(outer).read(out))]).toEqual([0]);
    expect([...(await stream.replay(outer.result).read(out))]).toEqual([1]);
  });

  test('a graph stays on its device', async () => {
    const [a, b] = [await open(), await open()];
    const [x, y] = [a.device.alloc('i32', 1), b.device.alloc('i32', 1)];
    expect(() => b.stream.replay(a.stream.capture(() => {}))).toThrow(
      failure('invalid-argument', 'another device'),
    );
    for (const { stream } of [a, b]) {
      const capture = () => a.stream.capture(() => stream.copy({ from: x, to: y }));
      expect(capture).toThrow(failure('invalid-argument', 'between devices'));
    }
    expect(() => a.stream.replay({})).toThrow(failure('invalid-argument', 'stream.capture()'));
  });
});
