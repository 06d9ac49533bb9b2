/** Runs a kernel on the form's inputs: once, or for each frame. */
import { openDevice, type BufferView, type Device, type HostArray } from '@warpline/core';
import { webgpu } from '@warpline/driver-webgpu';
import type { DeviceName, Picture } from '../protocol.js';
import { nameOf, whileOpen } from './devices.js';
import { argumentsOf, dimsOf, strideOf } from './launch.js';
import type { Parameter, Plan } from './plan.js';
import { createRenderer } from './renderer.js';
import { report, show } from './reports.js';
import { colorPicture, decode, plotOf, rampPicture, tablesOf, type Column } from './views.js';

const STATUS_MILLISECONDS = 250;

/** One for each lane. */
function columnsOf(parameter: Parameter, host: HostArray): Column[] {
  const { name, dtype, lanes } = parameter;
  const [values, stride] = [decode(host, dtype), strideOf(parameter)];
  if (lanes === 1) return [{ name, dtype, values }];
  return Array.from({ length: lanes }, (_, lane) => ({
    name: `${name}.${lanes <= 4 ? 'xyzw'[lane] : `s${lane.toString(16)}`}`,
    dtype,
    values: Array.from({ length: values.length / stride }, (_, at) => values[at * stride + lane]),
  }));
}

/** A `uint` is red, green, blue and alpha from its low byte up. A picture is as wide as the launch, or else square. */
function pictureOf(parameter: Parameter, host: HostArray, global: readonly number[]): Picture {
  const { name, dtype, lanes } = parameter;
  const width = global.length > 1 ? global[0] : Math.floor(Math.sqrt(host.length / strideOf(parameter)));
  if (lanes === 1 && dtype === 'u32')
    return colorPicture({ name, dtype, values: new Uint8Array(host.buffer) }, width, 4);
  if (lanes === 4) return colorPicture({ name, dtype, values: decode(host, dtype) }, width, 4);
  return rampPicture(columnsOf(parameter, host)[0], width);
}

async function runOnce(plan: Plan, device: Device): Promise<void> {
  const { kernel, parameters, fields } = plan;
  const [dims, args] = [dimsOf(plan), argumentsOf(plan, device)];
  const start = performance.now();
  await device.prepare(kernel, dims, args);
  const compiling = performance.now() - start;
  const before = device.stream.record();
  const running = await device.stream.launch(kernel, dims, args).record().millisecondsSince(before);
  await device.stream.sync();

  const tabled: Column[] = [];
  for (const parameter of parameters) {
    const view = fields.get(`${parameter.name}.show`);
    if (view === undefined || view === 'hidden') continue;
    const host = await (args[parameter.name] as BufferView).read();
    if (view === 'picture') show(pictureOf(parameter, host, dims.global));
    else if (view === 'plot') show(plotOf('', columnsOf(parameter, host)));
    else tabled.push(...columnsOf(parameter, host));
  }
  tablesOf(tabled).forEach(show);
  const times = `${running.toFixed(2)} ms on ${nameOf(device)}, after ${compiling.toFixed(0)} ms to compile`;
  report({ kind: 'status', text: `Ran ${plan.outline.chosen} in ${times}.` });
}

/** Ends only with the sandbox. */
async function runLive(plan: Plan, canvas: OffscreenCanvas): Promise<never> {
  const dims = dimsOf(plan);
  const [width, height = 1] = dims.global;
  const renderer = await createRenderer(Object.assign(canvas, { width, height }));
  const device = await openDevice([webgpu({ device: renderer.device })]);
  const args = argumentsOf(plan, device);
  const { handle, byteOffset } = (args.pixels as BufferView).native;
  report({ kind: 'live', width, height });
  const start = performance.now();
  for (let frame = 1, told = -Infinity; ; frame++) {
    await new Promise(requestAnimationFrame);
    await device.stream
      .launch(plan.kernel, dims, { ...args, time: (performance.now() - start) / 1000 })
      .submitted();
    // What is submitted to the queue from here on follows the launch.
    device.stream.native();
    renderer.draw({ buffer: handle as GPUBuffer, offset: byteOffset });
    await device.stream.sync();
    if (performance.now() - told < STATUS_MILLISECONDS) continue;
    told = performance.now();
    const each = ((told - start) / frame).toFixed(1);
    report({
      kind: 'status',
      text: `Frame ${frame}, ${each} ms each on ${nameOf(device)}, with no readback.`,
    });
  }
}

export async function runKernel(plan: Plan, name: DeviceName, canvas: OffscreenCanvas): Promise<void> {
  const isLive = plan.live && plan.fields.has('time.value') && plan.fields.get('pixels.show') === 'picture';
  return isLive && name === 'webgpu'
    ? runLive(plan, canvas)
    : whileOpen(name, (device) => runOnce(plan, device));
}
