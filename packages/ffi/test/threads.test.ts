import { readFile } from 'node:fs/promises';
import { bind, callOnThread, deferred, loadLibrary, StagingPool, Timeline } from '@warpline/ffi/unstable';
import koffi from 'koffi';
import { describe, expect, it } from 'vitest';

it('names the cure and every candidate when no library loads', () => {
  expect(() => loadLibrary(['libabsent.so.1', 'libabsent.so'], 'Install it.')).toThrow(
    'Install it. Tried libabsent.so.1, libabsent.so.',
  );
});

describe.runIf(process.platform === 'linux')('with the C library', () => {
  const libc = () =>
    bind(loadLibrary(['libabsent.so', 'libc.so.6'], 'No libc.'), 'int', {
      abs: 'int value',
      sem_init: 'void *semaphore, int shared, uint32_t value',
      sem_wait: 'void *semaphore',
      sem_post: 'void *semaphore',
      sem_getvalue: 'void *semaphore, void *value',
    });

  it('makes calls on a thread up to the first failure', async () => {
    const { abs } = libc();
    expect(await callOnThread(deferred(abs, 0), deferred(abs, -7), deferred(abs, 9))).toBe(7);
  });

  it('answers more calls than there are threads, each with its own status', async () => {
    const { abs } = libc();
    const values = Array.from({ length: 300 }, (_, index) => index);
    expect(await Promise.all(values.map((value) => callOnThread(deferred(abs, -value))))).toEqual(values);
  });

  it('rejects a call that throws, and takes the next', async () => {
    const { abs } = libc();
    await expect(callOnThread(deferred(abs))).rejects.toThrow(/arguments/);
    expect(await callOnThread(deferred(abs, -3))).toBe(3);
  });

  /** A queue whose events are semaphores, and whose commands run when the test says. */
  function fakeQueue(staging) {
    const { sem_init, sem_wait, sem_post, sem_getvalue } = libc();
    const commands = [];
    const queue = { liveEvents: 0, failure: undefined, commands };
    const timeline = new Timeline(
      {
        record() {
          const event = koffi.alloc('uint64_t', 8);
          sem_init(event, 0, 0);
          queue.liveEvents++;
          // Once for a sleeping thread to take, and once to be seen.
          commands.push(() => sem_post(event) + sem_post(event));
          return event;
        },
        isReached(event) {
          const value = new Int32Array(1);
          sem_getvalue(event, value);
          if (value[0] > 0 && queue.failure) throw queue.failure;
          return value[0] > 0;
        },
        waitCalls: (event) => [deferred(sem_wait, event)],
        waitError: (status) => new Error(`status ${status}`),
        release: () => queue.liveEvents--,
      },
      staging,
    );
    return Object.assign(queue, { timeline, run: () => commands.splice(0).forEach((command) => command()) });
  }

  function countingPool() {
    const slabs = new Set();
    const staging = new StagingPool((bytes) => {
      const address = koffi.alloc('uint8_t', bytes);
      slabs.add(address);
      return { address, free: () => slabs.delete(address) };
    });
    return { slabs, staging };
  }

  const bytesAt = (address, length) => new Uint8Array(koffi.view(address, length));

  it('carries a transfer of several slabs as it was at the call, and frees all staging', async () => {
    const { slabs, staging } = countingPool();
    const queue = fakeQueue(staging);
    const data = Buffer.alloc(9 * 2 ** 20 + 3, 'seven b');
    const [expected, device, into] = [
      Buffer.from(data),
      Buffer.alloc(data.length),
      Buffer.alloc(data.length),
    ];
    queue.timeline.write(data, (address, start, length) =>
      queue.commands.push(() => device.set(bytesAt(address, length), start)),
    );
    data.fill(0);
    const reading = queue.timeline.read(into, (address, start, length) =>
      queue.commands.push(() => bytesAt(address, length).set(device.subarray(start, start + length))),
    );
    queue.run();
    await reading;
    expect(into.equals(expected)).toBe(true);
    queue.timeline.close();
    staging.trim();
    expect([slabs.size, queue.liveEvents]).toEqual([0, 0]);
  });

  it('packs small writes into one slab', async () => {
    const { slabs, staging } = countingPool();
    const queue = fakeQueue(staging);
    for (let index = 0; index < 1000; index++) queue.timeline.write(new Uint8Array(100), () => {});
    expect(slabs.size).toBe(1);
  });

  it('lets no stalled queue hold up another, or file I/O, however many there are', async () => {
    const { staging } = countingPool();
    const stalled = Array.from({ length: 20 }, () => fakeQueue(staging));
    const fences = stalled.map(({ timeline }) => timeline.fence());
    // Long enough for threads to start and fall asleep on the stalled queues.
    await new Promise((resolve) => setTimeout(resolve, 500));
    const free = fakeQueue(staging);
    const fence = free.timeline.fence();
    await readFile(import.meta.filename);
    setTimeout(free.run, 10);
    await fence;
    expect(stalled.map(({ liveEvents }) => liveEvents)).toEqual(stalled.map(() => 1));
    for (const queue of stalled) queue.run();
    await Promise.all(fences);
  });

  it('rejects a read whose work failed, and leaves the array alone', async () => {
    const queue = fakeQueue(countingPool().staging);
    const into = Uint8Array.of(1, 2);
    const reading = queue.timeline.read(into, () => {});
    queue.failure = new Error('fault');
    queue.run();
    await expect(reading).rejects.toBe(queue.failure);
    expect([...into]).toEqual([1, 2]);
  });
});
