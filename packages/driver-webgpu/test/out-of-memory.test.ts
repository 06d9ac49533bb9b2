import { describeDevice } from '@warpline/conformance';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { limitMemory } from './limit-memory.js';
import { adopt } from './native-device.js';

const MIB = 2 ** 20;

/** A device of 20 MiB, with 16 of them spare in the pool. */
async function nearlyFull() {
  const adopted = await adopt();
  const meter = limitMemory(adopted.native, 20 * MIB);
  adopted.device.alloc('u8', 16 * MIB, { zeroed: false }).dispose();
  return { ...adopted, meter };
}

await describeDevice(webgpu(), () => {
  it('a failed allocation is tried again after a trim, and the commands after it keep their order and values', async () => {
    const { device, add, meter } = await nearlyFull();
    const { stream } = device;
    const small = device.alloc('i32', 4);
    await device.prepare(add, { global: 4 }, [small, 0]);

    const data = new Int32Array(2 * MIB).fill(1);
    const x = device.upload(data).subarray(0, 4);
    data.fill(-1);
    const start = stream.launch(add, { global: 4 }, [x, 10]).record();
    const early = stream.read(x);
    stream.launch(add, { global: 2 }, [x, 100]).fill(x.subarray(3), 0).copy({ from: x, to: small });
    const other = device.alloc('i32', 1000);
    device
      .createStream()
      .waitFor(stream.record())
      .copy({ from: small, to: other.subarray(0, 4) });

    expect([...(await other.subarray(0, 4).read())]).toEqual([111, 111, 11, 0]);
    expect([...(await early)]).toEqual([11, 11, 11, 11]);
    expect([start.done, meter.refusals, device.memoryUsage().pooled]).toEqual([true, 1, 0]);
  });

  it('one that fails twice reads as out-of-memory, not as zeros, and is never reused', async () => {
    const { device, meter } = await nearlyFull();
    const x = device.alloc('u8', 24 * MIB);
    await expect(x.subarray(0, 4).read()).rejects.toMatchObject({ code: 'out-of-memory' });
    expect(meter.refusals).toBe(2);
    x.dispose();
    await expect.poll(() => device.memoryUsage().pooled).toBe(0);
    expect([...(await device.upload(Int32Array.of(7)).read())]).toEqual([7]);
  });

  it('with nothing to trim, a launch on a failed allocation fails its stream at the first try', async () => {
    const { native, device, add } = await adopt();
    const meter = limitMemory(native, MIB);
    device.stream.launch(add, { global: 1 }, [device.alloc('i32', MIB, { zeroed: false }), 1]);
    await expect(device.stream.sync()).rejects.toMatchObject({ code: 'out-of-memory' });
    expect(meter.refusals).toBe(1);
  });

  it('a buffer whose handle the user has taken is not replaced', async () => {
    const { device } = await nearlyFull();
    const x = device.alloc('u8', 8 * MIB);
    const { handle } = x.native;
    await expect(x.subarray(0, 4).read()).rejects.toMatchObject({ code: 'out-of-memory' });
    expect(x.native.handle).toBe(handle);
  });

  it('foreign work follows an upload that was waiting for its allocation', async () => {
    const { device } = await nearlyFull();
    const x = device.upload(Int32Array.of(1, 2));
    device.stream.native().writeBuffer(x.native.handle, 4, Int32Array.of(5));
    expect([...(await x.read())]).toEqual([1, 5]);
  });
});
