import type { BufferView, Stream } from '@warpline/core';
import { startProfiler } from '@warpline/core/profiler';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements, expectThrows } from '../expectations.js';
import { hold } from './gate.js';
import { churned, commonKernel } from './kernels.js';

function advance(stream: Stream, state: BufferView, term: number): Stream {
  return stream.launch(commonKernel('advance'), { global: state.length }, [state, term]);
}

function advanced(state: number, terms: readonly number[]): number {
  return terms.reduce((value, term) => (value * 3 + term) >>> 0, state);
}

export function declareGraphRules(fixture: DeviceFixture): void {
  it.each([
    [0, 3],
    [1, 1500],
    [7, 400],
    [2500, 3],
  ])(
    'a capture of %d launches runs nothing, and each of %d replays runs them all',
    async (count, replays) => {
      const { device } = fixture;
      const state = device.alloc('u32', 1);
      const terms = Array.from({ length: count }, (_, term) => term + 1);
      const graph = device.stream.capture(
        () => terms.map((term) => advance(device.stream, state, term)).length,
      );
      expect([graph.result, ...(await state.read())]).toEqual([count, 0]);
      let model = 0;
      for (let replay = 0; replay < replays; replay++) {
        advance(device.stream.replay(graph), state, replay);
        model = advanced(model, [...terms, replay]);
      }
      graph.dispose();
      expect([...(await state.read())]).toEqual([model]);
      expectThrows(() => device.stream.replay(graph), 'disposed');
    },
  );

  it('a graph holds writes, fills and copies at any offset, with the values that they had', async () => {
    const { device } = fixture;
    const { stream } = device;
    const [bytes, wide, data] = [device.alloc('u8', 12), device.alloc('i64', 3), Uint8Array.of(1, 2, 3)];
    const graph = stream.capture(() => {
      stream.fill(bytes.subarray(0, 11), 9).write(bytes.subarray(1, 4), data).fill(wide.subarray(1), -2n);
      stream.copy({ from: bytes.subarray(1, 4), to: bytes.subarray(2, 5) });
      stream.copyStrided({ from: bytes.subarray(2), to: bytes.subarray(6), size: [1, 3], toStride: 2 });
    });
    data.fill(0);
    for (let round = 0; round < 2; round++) {
      stream.fill(bytes, 7).fill(wide, 1n).replay(graph);
      expect([...(await bytes.read())]).toEqual([9, 1, 1, 2, 3, 9, 1, 9, 2, 9, 3, 7]);
      expect([...(await wide.read())]).toEqual([1n, -2n, -2n]);
    }
  });

  it('each replay borrows pinned memory afresh', async () => {
    const { device } = fixture;
    const { stream } = device;
    const [pinned, spare, state] = [
      device.allocPinned('u32', 1),
      device.allocPinned('u32', 1),
      device.alloc('u32', 1),
    ];
    const graph = stream.capture(() => {
      advance(stream.copy({ from: pinned, to: state }), state, 1);
      stream.copy({ from: state, to: spare }).copy({ from: spare, to: pinned });
    });
    pinned.array[0] = 5;
    await stream.replay(graph).replay(graph).replay(graph).sync();
    expect([...pinned.array]).toEqual([advanced(5, [1, 1, 1])]);
  });

  it('each replay prints', async () => {
    const { device } = fixture;
    const [state, printed] = [device.alloc('u32', 1), [] as string[]];
    const onPrint = (text: string): unknown => printed.push(text);
    const source = 'kernel void show(global uint *x) { printf("%u", ++*x); }';
    const show = device.createProgram(source, { onPrint }).createKernel('show');
    const graph = device.stream.capture(() => device.stream.launch(show, { global: 1 }, [state]));
    await device.stream.replay(graph).replay(graph).sync();
    expect(printed).toEqual(['1', '2']);
  });

  it('a graph keeps its buffers and kernels until it is disposed, and reuses its own scratch', async () => {
    const device = await fixture.open();
    const { stream } = device;
    const program = device.createProgram('kernel void add(global uint *y, global uint *x) { *y += *x; }');
    const [step, total] = [device.upload(Uint32Array.of(2)), device.alloc('u32', 1)];
    const graph = stream.capture(() => {
      for (let turn = 0; turn < 50; turn++) {
        const scratch = stream.alloc('u32', 2 ** 16);
        stream.copy({ from: step, to: scratch.subarray(0, 1) });
        stream.launch(program.createKernel('add'), { global: 1 }, [total, scratch]);
        scratch.dispose();
      }
    });
    for (const each of [step, program]) each.dispose();
    await device.sync();
    const others = [device.alloc('u32', 1), device.alloc('u32', 2 ** 16)];
    expect([...(await stream.replay(graph).replay(graph).read(total))]).toEqual([200]);
    expectElements(await others[1]!.read(), new Uint32Array(2 ** 16));
    for (const each of [total, ...others]) each.dispose();
    expect([graph.scratchBytes, device.memoryUsage().inUse]).toEqual([2 ** 18, 2 ** 18 + 2 * 256]);
    graph.dispose();
    expect(device.memoryUsage().inUse).toBe(0);
    await device.close();
  });

  it('replays on different streams never overlap, even through a graph that holds them', async () => {
    const { device } = fixture;
    const streams = [device.createStream(), device.createStream(), device.createStream()];
    const state = device.alloc('u32', 64);
    const inner = device.stream.capture(() => {
      advance(device.stream.launch(commonKernel('churn'), { global: 64 }, [state, 2000]), state, 1);
    });
    const outer = device.stream.capture(() => advance(device.stream.replay(inner), state, 2));
    const release = hold(streams[0]!);
    let model = 0;
    for (let turn = 0; turn < 40; turn++) {
      streams[turn % 3]!.replay(turn % 2 ? outer : inner);
      model = advanced(churned(model, 2000), turn % 2 ? [1, 2] : [1]);
    }
    release();
    expectElements(await state.read(), new Uint32Array(64).fill(model));
    for (const each of [...streams, inner, outer]) each.dispose();
  });

  it('a replay is skipped on a failed stream, and spoils only what it could write', async () => {
    const { device } = fixture;
    const [stream, x] = [device.createStream(), device.upload(Uint32Array.of(1, 2, 3))];
    const graph = stream.capture(() => stream.copy({ from: x.subarray(0, 1), to: x.subarray(2) }));
    stream
      .callback(() => Promise.reject(new Error('on purpose')))
      .replay(graph)
      .dispose();
    expect([...(await x.subarray(0, 2).read())]).toEqual([1, 2]);
    await expect(x.read()).rejects.toMatchObject({ code: 'aborted' });
    device.stream.replay(graph);
    expect([...(await x.read())]).toEqual([1, 2, 1]);
  });

  it("a failed replay leaves nothing in the graph's scratch to spoil the next", async () => {
    const { device } = fixture;
    const [stream, out] = [device.createStream(), device.alloc('u32', 1)];
    const store = device.createProgram('kernel void k(global uint *x) { *x = 7; }').createKernel('k');
    const graph = stream.capture(() => {
      const scratch = stream.alloc('u32', 1);
      stream.launch(store, { global: 1 }, [scratch]).copy({ from: scratch, to: out });
      scratch.dispose();
    });
    stream
      .callback(() => Promise.reject(new Error('on purpose')))
      .replay(graph)
      .dispose();
    await expect(out.read()).rejects.toMatchObject({ code: 'aborted' });
    expect([...(await device.stream.replay(graph).read(out))]).toEqual([7]);
  });

  it('a capture refuses what needs the host, and if it throws, nothing is enqueued', async () => {
    const { device } = fixture;
    const { stream } = device;
    const [state, unused, other] = [device.alloc('u32', 1), device.alloc('u32', 1), device.createStream()];
    const event = stream.record();
    const refused = [
      ...[() => state.read(), () => stream.read(state), () => stream.sync(), () => device.sync()],
      ...[() => stream.record(), () => stream.waitFor(event), () => stream.callback(() => {})],
      ...[() => state.write(Uint32Array.of(1)), () => other.fill(unused, 1), () => Promise.resolve()],
    ];
    for (const call of refused) {
      expectThrows(() => stream.capture(() => (advance(stream, state, 1), call())), 'invalid-argument');
    }
    const { result: uploaded } = stream.capture(() => {
      unused.write(Uint32Array.of(4));
      return device.upload(Uint32Array.of(5));
    });
    const values = await Promise.all([state, unused, uploaded].map((buffer) => buffer.read()));
    expect(values.map(([value]) => value)).toEqual([0, 4, 5]);
    other.dispose();
  });

  it("the profiler shows a replay's commands", async () => {
    const device = await fixture.open();
    const state = device.alloc('u32', 1);
    const graph = device.stream.capture(() => advance(advance(device.stream, state, 1), state, 2));
    await device.prepare(graph);
    const profiler = await startProfiler(device);
    device.stream.replay(graph).replay(graph);
    const { traceEvents } = await profiler.stop();
    const launches = traceEvents.filter(({ cat }) => cat === 'launch');
    expect(launches.map(({ name }) => name)).toEqual(Array(4).fill('advance'));
    expect([...(await state.read())]).toEqual([advanced(0, [1, 2, 1, 2])]);
    await device.close();
  });
}
