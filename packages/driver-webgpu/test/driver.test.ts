import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describeDevice } from '@warpline/conformance';
import { getPlatforms, openDevice } from '@warpline/core';
import { webgpu } from '@warpline/driver-webgpu';
import { describe, expect, it, vi } from 'vitest';
import { dawnFlags } from '../src/dawn-flags.js';
import { adopt, requestNativeDevice } from './native-device.js';

describe('Dawn flags', () => {
  it("merge the user's toggles into ours, and pass the rest on", () => {
    const [enabled, disabled, ...others] = dawnFlags(
      ' adapter=Apple M1 Max enable-dawn-features=dump_shaders disable-dawn-features=disable_workgroup_init',
    );
    expect(enabled).toMatch(/^enable-dawn-features=.*vulkan_enable_f16_on_nvidia,dump_shaders$/);
    expect(enabled).not.toContain('disable_workgroup_init');
    expect(disabled).toContain('disable_workgroup_init');
    expect(others).toEqual(['adapter=Apple M1 Max']);
  });
});

it('says so when given something other than a device', async () => {
  const [platform] = await getPlatforms([webgpu({ device: Promise.resolve() as never })]);
  expect(platform!.unavailable).toContain('not a GPUDevice');
});

await describeDevice(webgpu(), (fixture) => {
  it('an adopted device is used within its limits, and keeps its handler and its life', async () => {
    const native = await requestNativeDevice();
    const handler = vi.fn();
    native.addEventListener('uncapturederror', handler);
    const destroy = vi.spyOn(native, 'destroy');
    const device = await openDevice([webgpu({ device: native })], { select: 'webgpu' });
    expect(device.info.limits.maxBindingSize).toBe(native.limits.maxStorageBufferBindingSize);
    const x = device.upload(new Int32Array([1, 2]));
    native.createBuffer({ size: 4, usage: 0 });
    expect([...(await x.read())]).toEqual([1, 2]);
    await device.close();
    await vi.waitFor(() => expect(handler).toHaveBeenCalledOnce());
    expect(destroy).not.toHaveBeenCalled();
    native.destroy();
  });

  it('launches share submits and bind groups, and writes keep their place among them', async () => {
    const { native, device, add } = await adopt();
    const [x, y] = [device.alloc('i32', 1), device.alloc('i32', 1)];
    await device.prepare(add, { global: 1 }, [x, 0]);
    await device.sync();
    const submit = vi.spyOn(native.queue, 'submit');
    const bind = vi.spyOn(native, 'createBindGroup');
    for (let index = 1; index <= 1000; index++) {
      device.stream.launch(add, { global: 1 }, [index % 2 ? x : y, index]);
      if (index === 900) device.stream.write(x, new Int32Array([7]));
    }
    expect([...(await x.read()), ...(await y.read())]).toEqual([7 + 50 * 950, 500 * 501]);
    expect(bind).toHaveBeenCalledTimes(2);
    expect(submit.mock.calls.length).toBeLessThan(20);
  });

  it('lets go of the bind groups of freed buffers, and keeps those in use', async () => {
    const { native, device, add } = await adopt();
    const [made, create] = [[], native.createBindGroup.bind(native)];
    native.createBindGroup = (descriptor) => made[made.push(new WeakRef(create(descriptor))) - 1].deref();
    const kept = device.alloc('i32', 1);
    for (let turn = 0; turn < 200; turn++) {
      const passing = device.alloc('i32', 1);
      for (const x of [kept, passing]) device.stream.launch(add, { global: 1 }, [x, 1]);
      passing.dispose();
      await device.sync();
      device.trim();
    }
    await setImmediate();
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')();
    expect(made).toHaveLength(201);
    expect(made.filter((group) => group.deref()).length).toBeLessThan(40);
  });

  it("a write is never a buffer's first use, and later writes need no submit", async () => {
    const { native, device } = await adopt();
    const submit = vi.spyOn(native.queue, 'submit');
    const write = vi.spyOn(native.queue, 'writeBuffer');
    const x = device.upload(Int32Array.of(1, 2));
    void x.write(Int32Array.of(3, 4));
    expect([submit.mock.calls.length, write.mock.calls.length]).toEqual([1, 2]);
    expect(submit).toHaveBeenCalledBefore(write);
    expect([...(await x.read())]).toEqual([3, 4]);
  });

  it('launches with an await between them share submits too, and the last needs no wait to start', async () => {
    const { native, device, add } = await adopt();
    const x = device.alloc('i32', 1);
    await device.prepare(add, { global: 1 }, [x, 0]);
    await device.sync();
    const submit = vi.spyOn(native.queue, 'submit');
    for (let index = 0; index < 100; index++) await device.stream.launch(add, { global: 1 }, [x, 1]).ready();
    await new Promise((resolve) => setTimeout(resolve, 2));
    const submits = submit.mock.calls.length;
    // The first alone, then batches of 8, 24 and the rest.
    expect(submits).toBeLessThanOrEqual(4);
    await device.stream.sync();
    expect(submit).toHaveBeenCalledTimes(submits);
    expect([...(await x.read())]).toEqual([100]);
  });

  it('a validation error fails the read, and the device recovers', async () => {
    const { native, device, add } = await adopt();
    const createBindGroup = native.createBindGroup.bind(native);
    vi.spyOn(native, 'createBindGroup').mockImplementationOnce((given) =>
      createBindGroup({ ...given, entries: [] }),
    );
    const x = device.upload(new Int32Array([1]));
    device.stream.launch(add, { global: 1 }, [x, 1]);
    await expect(x.read()).rejects.toMatchObject({
      code: 'internal',
      message: expect.stringContaining('could not bind'),
    });
    await device.stream.recover();
    const y = device.upload(new Int32Array([1]));
    device.stream.launch(add, { global: 1 }, [y, 1]);
    expect([...(await y.read())]).toEqual([2]);
  });

  it('destroying the native device rejects a pending read, and a reopened device works', async () => {
    const device = await fixture.open();
    const reading = device.upload(new Int32Array([1])).read();
    device.native.destroy();
    await expect(reading).rejects.toMatchObject({ code: 'device-lost' });
    expect(await device.lost).toMatchObject({ code: 'device-lost' });
    await device.close();
    const again = await fixture.open();
    expect([...(await again.upload(new Int32Array([2])).read())]).toEqual([2]);
    await again.close();
  });
});

it('refuses an unknown option, and names the nearest', () => {
  expect(() => webgpu({ subgroupMatrix: true })).toThrow("The nearest is 'subgroupMatrices'");
});
