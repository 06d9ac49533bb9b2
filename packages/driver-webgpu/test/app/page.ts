import { defineProgram, openDevice } from '@warpline/core';
import { createNativeProgram } from '@warpline/core/native';
import { webgpu } from '@warpline/driver-webgpu';

const add = defineProgram(
  'kernel void add(global int *x, int amount) { x[get_global_id(0)] += amount; }',
).createKernel('add');

const TWICE = {
  language: 'wgsl',
  kernels: { twice: 'global int *x' },
  code: `@group(0) @binding(0) var<storage, read_write> x: array<i32>;
    @compute @workgroup_size(1) fn twice(@builtin(global_invocation_id) id: vec3u) { x[id.x] *= 2; }`,
};

async function addAndDouble(options, createBuffer) {
  const device = await openDevice([webgpu(options)]);
  const twice = createNativeProgram(device, TWICE).createKernel('twice');
  const x = createBuffer(device, Int32Array.of(1, 2, 3));
  device.stream.launch(add, { global: 3 }, [x, 10]).launch(twice, { groups: 3, local: 1 }, [x]);
  const values = [...(await x.read())];
  await device.close();
  return values;
}

async function divideDouble() {
  const device = await openDevice([webgpu()]);
  const divide = device
    .createProgram('kernel void divide(global double *x) { *x /= 3; }')
    .createKernel('divide');
  const x = device.upload(Float64Array.of(1));
  const [third] = await device.stream.launch(divide, { global: 1 }, [x]).read(x);
  await device.close();
  return third;
}

async function runChecks() {
  const native = await (await navigator.gpu.requestAdapter()).requestDevice();
  const wrap = (device, data) => {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = native.createBuffer({ size: data.byteLength, usage });
    native.queue.writeBuffer(buffer, 0, data);
    return device.wrapBuffer(buffer, 'i32');
  };
  return {
    own: await addAndDouble({}, (device, data) => device.upload(data)),
    adopted: await addAndDouble({ device: native }, wrap),
    third: await divideDouble(),
  };
}

const output = document.createElement('output');
output.textContent = JSON.stringify(await runChecks().catch(String));
document.body.append(output);
