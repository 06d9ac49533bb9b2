import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fromHalf, toHalf } from '../src/index.js';
import { failure, openFake, settle } from './fake-driver.js';

async function collect() {
  setFlagsFromString('--expose-gc');
  for (let round = 0; round < 3; round++) {
    runInNewContext('gc')();
    await settle();
  }
}

test('disposed memory is reused, zeroed, only after every stream has finished with it', async () => {
  const { fake, device, stream } = await openFake();
  const x = device.alloc('u8', 1000);
  fake.queues[0].paused = true;
  stream.fill(x, 1);
  await device.createStream().fill(x, 2).sync();
  x.dispose();
  device.alloc('u8', 1000);
  expect(fake.count('allocate')).toBe(2);
  fake.resume();
  await device.sync();
  expect(await device.alloc('u8', 1000).read()).toEqual(new Uint8Array(1000));
  expect(fake.count('allocate')).toBe(2);
});

test('scratch buffers take over one block in stream order', async () => {
  const { fake, device, stream } = await openFake();
  const out = device.alloc('u8', 200);
  for (let index = 0; index < 200; index++) {
    const scratch = stream.alloc('u8', 5000);
    stream.fill(scratch, index).copy({ from: scratch.subarray(0, 1), to: out.subarray(index, index + 1) });
    scratch.dispose();
  }
  device.createStream().fill(stream.alloc('u8', 5000), 255);
  expect([...(await out.read())]).toEqual([...Array(200).keys()]);
  expect(fake.count('allocate')).toBe(2);
});

test('spare memory stays within an eighth of the device, and trim frees it', async () => {
  const { fake, device, stream } = await openFake();
  for (let round = 1; round <= 200; round++) {
    const x = device.alloc('u8', round * 2500);
    await x.read();
    x.dispose();
    expect(fake.bytes).toBeLessThanOrEqual(2 ** 20);
  }
  const busy = stream.alloc('u8', 256);
  stream.fill(busy, 1);
  busy.dispose();
  device.trim();
  expect(fake.bytes).toBe(256);
  await settle();
  expect([fake.bytes, fake.violations]).toEqual([0, []]);
});

test('a loop that needs more spare memory stops allocating, and the excess is freed once it ends', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const loops = fc.array(fc.integer({ min: 2 ** 17, max: 2 ** 20 }), { minLength: 2, maxLength: 6 });
  const property = fc.asyncProperty(loops, fc.boolean(), async (sizes, goesOn) => {
    const { fake, device } = await openFake();
    const turns = async (count, lengths) => {
      for (let turn = 0; turn < count; turn++) {
        for (const buffer of lengths.map((length) => device.stream.alloc('u8', length))) buffer.dispose();
        await vi.advanceTimersByTimeAsync(100);
      }
    };
    await turns(8, sizes);
    const settled = fake.count('allocate');
    await turns(40, sizes);
    expect(fake.count('allocate')).toBe(settled);
    await turns(21, goesOn ? [256] : []);
    expect(fake.bytes).toBeLessThanOrEqual(2 ** 20 + (goesOn ? 256 : 0));
    await device.close();
    expect(vi.getTimerCount()).toBe(0);
  });
  return fc.assert(property, { seed: 1, numRuns: 30 });
});

test('so does one whose scratch memory has many sizes', async () => {
  const { fake, device } = await openFake();
  const counts = [];
  for (let turn = 0; turn < 6; turn++) {
    for (let bytes = 2 ** 20; bytes > 0; bytes -= 2 ** 15) device.stream.alloc('u8', bytes).dispose();
    counts.push(fake.count('allocate'));
  }
  expect(counts[5]).toBe(counts[3]);
  expect(fake.bytes).toBeLessThanOrEqual(2 ** 21);
  await device.close();
});

test('a full device gives up spare memory, then memory that is nearly free, then fails', async () => {
  const { device, stream } = await openFake({ memory: 4096 });
  device.alloc('u8', 1024, { zeroed: false }).dispose();
  const first = device.upload(new Uint8Array(4096).fill(1));
  const read = stream.read(first);
  first.dispose();
  const second = device.upload(new Uint8Array(4000).fill(2));
  expect(() => device.alloc('u8', 16)).toThrow(failure('out-of-memory', '16 more bytes'));
  expect([new Set(await read), new Set(await stream.read(second))]).toEqual([new Set([1]), new Set([2])]);
});

test('a forgotten buffer is freed, but not while a view of it lives', async () => {
  const { fake, device } = await openFake();
  const view = device.upload(Uint8Array.of(1, 2)).subarray(1);
  device.alloc('u8', 4096);
  await device.sync();
  await collect();
  device.trim();
  expect([fake.bytes, await view.read()]).toEqual([256, Uint8Array.of(2)]);
});

test('forgotten streams and events are released', async () => {
  const { fake, device } = await openFake({ markers: true });
  const before = fake.live.size;
  device.createStream().record();
  await collect();
  expect(fake.live.size).toBe(before);
  await device.close();
});

test('fills of every kind of element', async () => {
  const { device, stream } = await openFake();
  const filled = async (dtype, value) => {
    const x = device.alloc(dtype, 2);
    return [...(await stream.fill(x.subarray(1), value).read(x))];
  };
  expect(await filled('i64', -3)).toEqual([0n, -3n]);
  expect(await filled('u64', 2n ** 64n - 1n)).toEqual([0n, 2n ** 64n - 1n]);
  expect(await filled('f16', 1)).toEqual([0, 0x3c00]);
  expect(await filled('f32', -0)).toEqual([0, -0]);
  expect(await filled('c64', 2)).toEqual([0, 0, 2, 0]);
  expect(await filled('c128', { re: 1, im: 2 })).toEqual([0, 0, 1, 2]);
  await expect(filled('u8', 256)).rejects.toEqual(failure('invalid-argument', 'from 0 to 255'));
});

test('host arrays: views, shared memory, complex pairs and nothing at all', async () => {
  const { device } = await openFake();
  const shared = new Float32Array(new SharedArrayBuffer(16));
  shared.set([1, 2, 3, 4]);
  expect(await device.upload(shared.subarray(1, 3)).read()).toEqual(Float32Array.of(2, 3));
  expect(await device.upload(shared, 'c64').subarray(1).read()).toEqual(Float32Array.of(3, 4));
  expect(device.upload(new Uint8ClampedArray(1)).dtype).toBe('u8');
  expect(await device.alloc('f64', 0).read()).toEqual(new Float64Array(0));
});

test('bad transfers throw at the call and leave the stream usable', async () => {
  const { device, stream } = await openFake();
  const [x, gone] = [device.alloc('f32', 4), device.alloc('f32', 4)];
  const foreign = (await openFake()).device.alloc('f32', 4);
  gone.dispose();
  for (const [call, code, message] of [
    [() => device.alloc('float', 1), 'invalid-argument', '"float" is not a dtype'],
    [() => device.alloc('f32', 1.5), 'invalid-argument', '1.5'],
    [() => device.alloc('f32', 2 ** 40), 'limit', '16777216'],
    [() => stream.alloc('f32', 1, { zeroed: true }), 'invalid-argument', 'does not zero'],
    [() => device.allocPinned('u8', 5 * 2 ** 30), 'limit', 'Split it'],
    [() => device.upload([1]), 'invalid-argument', 'Pass a typed array'],
    [() => device.upload(new Float32Array(3), 'c64'), 'invalid-argument', '3 numbers'],
    [() => x.write(new Float64Array(2)), 'invalid-argument', 'a Float64Array does not hold f32'],
    [() => x.read(new Float32Array(5)), 'invalid-argument', 'holds 5'],
    [() => x.subarray(-1), 'invalid-argument', 'out of range'],
    [() => x.subarray(1, 3).reinterpret('f64'), 'invalid-argument', 'at byte 4'],
    [() => stream.copy({ from: x, to: x.reinterpret('u32') }), 'invalid-argument', '4 u32'],
    [() => stream.fill(foreign, 0), 'invalid-argument', 'another device'],
    [() => stream.fill(gone.subarray(1), 0), 'disposed', 'fill'],
  ]) {
    expect(call).toThrow(failure(code, message));
  }
  expect(await stream.read(x)).toEqual(new Float32Array(4));
});

test('halves round to nearest even', () => {
  const bits = toHalf([1, 2049, 2051, 65520, 2 ** -24, -0, NaN]);
  expect([...fromHalf(bits.subarray(1))]).toEqual([2048, 2052, Infinity, 2 ** -24, -0, NaN]);
  expect(bits[0]).toBe(0x3c00);
});
