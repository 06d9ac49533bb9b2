import type { DeviceEvent } from '@warpline/core';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements } from '../expectations.js';
import { sequence } from '../sequence.js';
import { hold } from './gate.js';
import { CHURN_ROUNDS, churned, commonKernel } from './kernels.js';

export function declareStreamRules(fixture: DeviceFixture): void {
  it('commands on one stream run in the order given', async () => {
    const { device } = fixture;
    const [state, saved] = [device.alloc('u32', 1), device.alloc('u32', 1)];
    // The second round finds the kernel compiled, so nothing waits on the host.
    for (let round = 0; round < 2; round++) {
      const { stream } = device;
      stream.write(state, Uint32Array.of(1)).launch(commonKernel('advance'), { global: 1 }, [state, 2]);
      stream.copy({ from: state, to: saved });
      const early = stream.read(state);
      stream.write(state, Uint32Array.of(10)).launch(commonKernel('advance'), { global: 1 }, [state, 1]);
      const middle = stream.read(state);
      stream.fill(state, 7).launch(commonKernel('advance'), { global: 1 }, [state, 0]);
      const results = await Promise.all([early, middle, stream.read(state), stream.read(saved)]);
      expect(results.map(([value]) => value)).toEqual([5, 31, 21, 5]);
    }
  });

  it('thousands of launches need no sync between them', async () => {
    const { device } = fixture;
    const state = device.alloc('u32', 1);
    const kernel = commonKernel('advance');
    let model = 0;
    for (let term = 0; term < 5000; term++) {
      device.stream.launch(kernel, { global: 1 }, [state, term]);
      model = (model * 3 + term) >>> 0;
    }
    expect([...(await state.read())]).toEqual([model]);
  });

  it.each(['busy', 'held'])(
    'an enqueue on a %s stream has taken its data, dims and arguments',
    async (state) => {
      const { device } = fixture;
      const [busy, buffer] = [device.alloc('u32', 64), device.alloc('u32', 2)];
      await device.prepare(commonKernel('churn'), { global: 64 }, [busy, 0]);
      device.stream.launch(commonKernel('churn'), { global: 64 }, [busy, CHURN_ROUNDS]);
      const release = state === 'held' ? hold(device.stream) : undefined;
      const [data, dims, args] = [Uint32Array.of(1, 2), { global: 2 }, { state: buffer, term: 1 }];
      device.stream.write(buffer, data).launch(commonKernel('advance'), dims, args);
      data.fill(99);
      dims.global = 1;
      args.term = 99;
      release?.();
      expect([...(await buffer.read())]).toEqual([4, 7]);
    },
  );

  it.each([19, 150, 3000])('two streams may wait on each other for %d steps before a read', async (steps) => {
    const { device } = fixture;
    const [loader, worker] = [device.createStream(), device.createStream()];
    const halves = [device.alloc('u32', 1), device.alloc('u32', 1)];
    const log = device.alloc('u32', steps);
    const used: DeviceEvent[] = [];
    await device.prepare(commonKernel('advance'), { global: 1 }, [halves[0]!, 0]);
    for (let step = 0; step < steps; step++) {
      const half = halves[step % 2]!;
      if (step >= 2) loader.waitFor(used[step - 2]!);
      worker.waitFor(loader.write(half, Uint32Array.of(step)).record());
      worker.launch(commonKernel('advance'), { global: 1 }, [half, 1]);
      used.push(worker.copy({ from: half, to: log.subarray(step, step + 1) }).record());
    }
    expectElements(
      await worker.read(log),
      Uint32Array.from({ length: steps }, (_, step) => step * 3 + 1),
    );
    for (const stream of [loader, worker]) stream.dispose();
  });

  it('a stream that waits for an event sees the work before it', async () => {
    const { device } = fixture;
    const [first, second] = [device.createStream(), device.createStream()];
    const [state, copy] = [device.alloc('u32', 256), device.alloc('u32', 256)];
    let model = 0;
    for (let round = 0; round < 3; round++) {
      first.launch(commonKernel('churn'), { global: 256 }, [state, CHURN_ROUNDS]);
      second.waitFor(first.record()).copy({ from: state, to: copy });
      model = churned(model);
      expectElements(await second.read(copy), new Uint32Array(256).fill(model));
    }
  });

  it('a stream can wait for an event of another device', async () => {
    const other = await fixture.open();
    const release = hold(other.stream);
    const buffer = fixture.device.alloc('u32', 1);
    const stream = fixture.device.createStream();
    const filled = stream.waitFor(other.stream.record()).fill(buffer, 3).record();
    await fixture.device.stream.sync();
    expect(filled.done).toBe(false);
    release();
    expect([...(await buffer.read())]).toEqual([3]);
    await other.close();
  });

  it("a buffer's own read and write follow the work on every stream", async () => {
    const { device } = fixture;
    const stream = device.createStream();
    const state = device.upload(new Uint32Array(64).fill(5));
    stream.launch(commonKernel('churn'), { global: 64 }, [state, CHURN_ROUNDS]);
    expectElements(await state.read(), new Uint32Array(64).fill(churned(5)));
    stream.launch(commonKernel('churn'), { global: 64 }, [state, CHURN_ROUNDS]);
    void state.write(Uint32Array.from(sequence(64)));
    expectElements(await state.read(), sequence(64));
  });

  it('a new buffer is ready on every stream, even while the default one is held', async () => {
    const { device } = fixture;
    const release = hold(device.stream);
    const stream = device.createStream();
    const [x, y] = [device.upload(new Float32Array(100_000).fill(2)), device.alloc('f32', 100_000)];
    const result = await stream
      .launch(commonKernel('saxpy'), { global: x.length }, [x.length, 3, x, y])
      .read(y);
    release();
    expectElements(result, new Float32Array(100_000).fill(6));
  });

  it('a callback runs after earlier work, and its promise holds back later work', async () => {
    const { device } = fixture;
    const [stream, observer] = [device.createStream(), device.createStream()];
    const state = device.alloc('u32', 1);
    const seen: number[] = [];
    stream.launch(commonKernel('churn'), { global: 1 }, [state, CHURN_ROUNDS]);
    stream.callback(async () => void seen.push(...(await observer.read(state))));
    await stream.fill(state, 1).sync();
    expect([...seen, ...(await state.read())]).toEqual([churned(0), 1]);
  });

  it('sync resolves only when the work is done', async () => {
    const { device } = fixture;
    const [stream, observer] = [device.createStream(), device.createStream()];
    const state = device.alloc('u32', 256);
    const event = stream.launch(commonKernel('churn'), { global: 256 }, [state, CHURN_ROUNDS]).record();
    await stream.sync();
    expect(event.done).toBe(true);
    expect(stream.pending).toBeFalsy();
    expectElements(await observer.read(state), new Uint32Array(256).fill(churned(0)));
  });

  it('events give the time between them', async () => {
    const { device } = fixture;
    const state = device.alloc('u32', 256);
    const began = performance.now();
    const start = device.stream.record();
    const end = device.stream.launch(commonKernel('churn'), { global: 256 }, [state, CHURN_ROUNDS]).record();
    const milliseconds = await end.millisecondsSince(start);
    expect(milliseconds).toBeGreaterThanOrEqual(0);
    expect(milliseconds).toBeLessThanOrEqual(performance.now() - began + 1);
  });

  it('a thousand events can be awaited at once', async () => {
    const { device } = fixture;
    const state = device.alloc('u32', 1);
    const kernel = commonKernel('advance');
    const events = sequence(1000).map((term) =>
      device.stream.launch(kernel, { global: 1 }, [state, term]).record(),
    );
    await Promise.all(events.map((event) => event.sync()));
    expect(events.filter((event) => !event.done)).toEqual([]);
  });

  it('a late failure sticks, passes through waitFor and skips commands, until recover', async () => {
    const { device } = fixture;
    const [stream, follower] = [device.createStream(), device.createStream()];
    const buffer = device.upload(Uint32Array.of(1));
    const cause = new Error('the callback failed');
    const event = stream
      .callback(() => Promise.reject(cause))
      .fill(buffer, 2)
      .record();
    const given: unknown[] = [];
    stream.callback((failure) => void given.push(failure));
    follower.waitFor(event);

    for (const wait of [
      () => stream.sync(),
      () => stream.read(buffer),
      () => event.sync(),
      () => follower.sync(),
    ]) {
      await expect(wait()).rejects.toMatchObject({ name: 'WarplineError', cause });
    }
    expect(given).toMatchObject([{ cause }]);
    expect([...(await device.upload(Uint32Array.of(4)).read())]).toEqual([4]);

    await Promise.all([stream.recover(), follower.recover()]);
    expect([...(await stream.read(buffer))]).toEqual([1]);
  });
}
