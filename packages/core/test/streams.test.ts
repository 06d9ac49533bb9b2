import { describe, expect, test, vi } from 'vitest';
import { defineProgram, WarplineError } from '../src/index.js';
import { failure, gate, isSettled, openFake, settle } from './fake-driver.js';

const ints = (...values: number[]) => Int32Array.from(values);
const fail = () => Promise.reject(new Error('on purpose'));
const add = defineProgram('kernel void add(global int *x, global int *y) { *y += *x; }').createKernel('add');

describe.each([{ markers: false }, { markers: true, fill: true }])('with %o', (options) => {
  test('a callback holds later commands, which have captured their bytes', async () => {
    const { device, stream } = await openFake(options);
    const [x, data, held] = [device.alloc('i32', 2), ints(1, 2), gate()];
    stream.callback(() => held.opened).write(x, data);
    data.fill(9);
    const read = stream.read(x);
    expect([await isSettled(stream.submitted()), await isSettled(read)]).toEqual([false, false]);
    expect(stream.pending).toBeGreaterThan(0);
    held.open();
    expect(await read).toEqual(ints(1, 2));
    expect(stream.pending).toBe(0);
  });

  test('uploads and zeroing do not wait for a stream that is held, busy or failed', async () => {
    const { fake, device, stream } = await openFake(options);
    const failed = device.createStream().callback(fail);
    await expect(failed.sync()).rejects.toEqual(failure('aborted', 'on purpose'));
    fake.queues[0].paused = true;
    stream.fill(device.alloc('i32', 1), 1).callback(() => gate().opened);
    const other = device.createStream();
    expect(await other.read(device.upload(ints(3)))).toEqual(ints(3));
    expect(await device.alloc('i32', 2).read()).toEqual(ints(0, 0));
  });

  test('a stream waits for an upload that is still running', async () => {
    const { fake, device, stream } = await openFake(options);
    fake.queues[1].paused = true;
    const read = stream.read(device.upload(ints(5)));
    expect(await isSettled(read)).toBe(false);
    fake.resume();
    expect(await read).toEqual(ints(5));
    expect(fake.count('wait')).toBe(options.markers ? 1 : 0);
  });

  test('buffer.read and buffer.write fall between the work of every stream', async () => {
    const { fake, device, stream } = await openFake(options);
    const [x, other] = [device.alloc('i32', 2), device.createStream()];
    fake.queues[0].paused = true;
    stream.fill(x.subarray(0, 1), 1);
    other.fill(x.subarray(1), 2);
    const before = x.read();
    x.write(ints(3, 4));
    const after = device.createStream().read(x);
    expect(await isSettled(Promise.race([before, after]))).toBe(false);
    fake.resume();
    expect([await before, await after]).toEqual([ints(1, 2), ints(3, 4)]);
  });

  test('a callback may read a buffer that its stream wrote', async () => {
    const { device, stream } = await openFake(options);
    const x = device.alloc('i32', 1);
    let seen;
    await stream
      .fill(x, 7)
      .callback(async () => (seen = await x.read()))
      .sync();
    expect(seen).toEqual(ints(7));
  });

  test('a failure sticks, skips commands and passes through events until recover()', async () => {
    const { device, stream } = await openFake(options);
    const [x, other, seen] = [device.upload(ints(1)), device.createStream(), []];
    const before = stream.record();
    stream.callback(fail).fill(x, 2);
    const after = stream.callback((error) => seen.push(error)).record();
    other.waitFor(after).fill(x, 3);
    await before.sync();
    for (const wait of [stream.sync(), after.sync(), other.sync(), x.read(), stream.read(x), device.sync()]) {
      await expect(wait).rejects.toEqual(failure('aborted', 'on purpose'));
    }
    expect(seen).toEqual([failure('aborted')]);
    await Promise.all([stream.recover(), other.recover()]);
    expect(await x.read()).toEqual(ints(1));
    await expect(after.sync()).rejects.toEqual(failure('aborted'));
  });

  test("a driver's late failure reaches a stream that waited on the device", async () => {
    const { fake, device, stream } = await openFake(options);
    fake.queues[0].failure = new WarplineError('kernel-fault', 'out of bounds');
    const event = stream.fill(device.alloc('i32', 1), 1).record();
    await expect(device.createStream().waitFor(event).sync()).rejects.toEqual(failure('kernel-fault'));
  });

  test('a failed upload never reads as data, and harms no later one', async () => {
    const { fake, device, stream } = await openFake(options);
    fake.failNext('write');
    const damaged = device.upload(ints(1));
    await expect(stream.read(damaged)).rejects.toEqual(failure('internal', 'write broke'));
    await stream.recover();
    await expect(damaged.read()).rejects.toEqual(failure('internal', 'write broke'));
    expect(await stream.read(device.upload(ints(2)))).toEqual(ints(2));
  });

  test('a failed upload fails the commands that use it, until it is overwritten', async () => {
    const { fake, device, stream } = await openFake(options);
    fake.failNext('write');
    const [damaged, y] = [device.upload(ints(1, 2)), device.alloc('i32', 2)];
    await expect(device.sync()).rejects.toEqual(failure('internal', 'write broke'));
    stream.fill(damaged.subarray(0, 1), 3);
    expect(await stream.copy({ from: damaged.subarray(0, 1), to: y.subarray(1) }).read(y)).toEqual(
      ints(0, 3),
    );
    await expect(stream.launch(add, { global: 1 }, [damaged, y]).sync()).rejects.toEqual(failure('internal'));
    await stream.recover();
    await stream.write(damaged, ints(4, 5)).launch(add, { global: 1 }, [damaged, y]).sync();
    expect(await damaged.read()).toEqual(ints(4, 5));
  });

  test("a kernel's late failure spoils what it writes, and not what it reads", async () => {
    const { fake, device, stream } = await openFake(options);
    const [x, y] = [device.upload(ints(1)), device.upload(ints(2))];
    await Promise.all([device.sync(), device.prepare(add, { global: 1 }, [x, y])]);
    fake.queues[0].failure = new WarplineError('kernel-fault', 'out of bounds');
    stream.launch(add, { global: 1 }, [x, y]);
    expect(await x.read()).toEqual(ints(1));
    await expect(y.read()).rejects.toEqual(failure('kernel-fault'));
  });

  test('a chain of waits through thousands of streams finishes', async () => {
    const { device, stream } = await openFake(options);
    const x = device.alloc('i32', 1);
    let last = stream;
    for (let value = 1; value <= 5000; value++)
      last = device.createStream().waitFor(last.record()).fill(x, value);
    expect(await last.read(x)).toEqual(ints(5000));
  });

  test('abort returns while the device runs on, and frees its memory only when it stops', async () => {
    const { fake, device, stream } = await openFake({ ...options, capacity: 4 });
    const x = device.alloc('i32', 1);
    await device.sync();
    let isRunning = true;
    stream.fill(x, 0);
    fake.queues[0].steps.at(-1)!.ready = () => !isRunning;
    const pending = Array.from({ length: 40 }, (_, value) => [
      stream.fill(x, value).record().sync(),
      x.read(),
    ]);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const closed = [device.close(), device.close({ abort: true })];
    vi.runAllTimers();
    vi.useRealTimers();
    await Promise.all(closed);
    for (const wait of pending.flat()) await expect(wait).rejects.toEqual(failure('aborted'));
    expect([fake.bytes > 0, fake.count('close')]).toEqual([true, 0]);
    isRunning = false;
    fake.resume();
    await settle();
    expect([fake.bytes, fake.count('close'), fake.violations]).toEqual([0, 1, []]);
  });

  test('an event does not wait for the work after it', async () => {
    const { fake, device, stream } = await openFake(options);
    const x = device.alloc('i32', 1);
    await device.sync();
    const event = stream.fill(x, 1).record();
    stream.fill(x, 2);
    fake.queues[0].steps.at(-1)!.ready = () => false;
    await event.sync();
    expect([event.done, await isSettled(stream.sync())]).toEqual([true, false]);
  });

  test('a thousand awaited events share fences', async () => {
    const { fake, device, stream } = await openFake(options);
    const x = device.alloc('i32', 1);
    await Promise.all(Array.from({ length: 1000 }, (_, index) => stream.fill(x, index).record().sync()));
    expect(fake.count('fence')).toBeLessThan(60);
  });

  test("the queue's capacity is kept, and ready() pushes back", async () => {
    const { fake, device, stream } = await openFake({ ...options, capacity: 4 });
    const x = device.alloc('i32', 1);
    for (let value = 1; value <= 100; value++) stream.fill(x, value);
    expect(await x.read()).toEqual(ints(100));
    for (let value = 1; value <= 100; value++) {
      await stream.ready();
      expect(stream.fill(x, value).pending).toBeLessThanOrEqual(4);
    }
    expect(fake.violations).toEqual([]);
  });

  test('a full queue is refilled while the caller is still enqueueing, as far as it has room', async () => {
    const { fake, device, stream } = await openFake({ ...options, capacity: 64, polls: true, fill: true });
    const x = device.alloc('i32', 1);
    await device.sync();
    const reachingDriver = () => {
      const before = fake.count('fill');
      for (let value = 1; value <= 1000; value++) stream.fill(x, value);
      return fake.count('fill') - before;
    };
    expect(reachingDriver()).toBeGreaterThan(900);
    expect(await x.read()).toEqual(ints(1000));
    fake.queues[0].paused = true;
    expect(reachingDriver()).toBeLessThanOrEqual(64);
    fake.resume();
    expect([await x.read(), fake.violations]).toEqual([ints(1000), []]);
  });

  test('copies and waits cross devices in both directions', async () => {
    const [a, b] = [await openFake(options), await openFake(options)];
    const [x, y, z] = [a.device.alloc('i32', 2), b.device.alloc('i32', 2), a.device.alloc('i32', 2)];
    a.stream.fill(x, 4).copy({ from: x, to: y });
    b.stream.waitFor(a.stream.record()).fill(y.subarray(1), 5);
    expect(await a.stream.copy({ from: y, to: z }).read(z)).toEqual(ints(4, 5));
    expect(() => b.stream.copy({ from: x, to: z })).toThrow(failure('invalid-argument', 'another device'));
  });

  test('pinned memory is borrowed in stream order', async () => {
    const { device, stream } = await openFake(options);
    const [pinned, x, y] = [device.allocPinned('i32', 2), device.alloc('i32', 2), device.alloc('i32', 1)];
    stream.callback(() => pinned.array.set([1, 2])).copy({ from: pinned, to: x });
    stream.fill(x.subarray(1), 3).copy({ from: x, to: pinned });
    expect(await stream.copy({ from: pinned.subarray(1), to: y }).read(y)).toEqual(ints(3));
    expect(pinned.array).toEqual(ints(1, 3));
    pinned.dispose();
    expect(() => stream.copy({ from: pinned, to: x })).toThrow(failure('disposed'));
  });

  test.each([
    ['device-lost', new Error('unplugged')],
    ['kernel-fault', new WarplineError('kernel-fault', 'illegal address')],
  ])('a lost device rejects pending work with %s', async (code, cause) => {
    const { fake, device, stream } = await openFake(options);
    const x = device.alloc('i32', 1);
    fake.queues[0].paused = true;
    const held = device.createStream().callback(() => gate().opened);
    const pending = [stream.read(x), held.sync()];
    await settle();
    fake.lose(cause);
    for (const wait of pending) await expect(wait).rejects.toEqual(failure(code));
    expect(await device.lost).toMatchObject({ code: 'device-lost', cause });
    await expect(stream.recover()).rejects.toEqual(failure('device-lost'));
    expect(() => device.alloc('i32', 1)).toThrow(failure('device-lost'));
    await device.close();
    expect(fake.violations).toEqual([]);
  });

  test('close finishes the work, and abort cuts it short', async () => {
    const { fake, device, stream } = await openFake(options);
    const x = device.alloc('i32', 1);
    const finished = stream.fill(x, 1).read(x);
    const stuck = stream.callback(() => gate().opened).read(x);
    const closed = device.close();
    expect(await finished).toEqual(ints(1));
    expect(await isSettled(closed)).toBe(false);
    expect(() => stream.fill(x, 2)).toThrow(failure('disposed'));
    await Promise.all([device.close({ abort: true }), closed]);
    await expect(stuck).rejects.toEqual(failure('aborted'));
    expect([fake.count('close'), fake.violations]).toEqual([1, []]);
  });
});
