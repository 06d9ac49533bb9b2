import { defineProgram, localMemory, type Device } from '@warpline/core';
import type { Kernels } from './kernels.js';

declare const device: Device;
const program = defineProgram<Kernels>('');
const move = program.createKernel('move');
const [x, any, scratch] = [device.alloc('f32', 4), device.alloc('u8', 4), localMemory(4)];
const body = { at: [1, 2], id: 3n };
const { stream } = device;

stream.launch(move, { global: 1 }, { n: 1, body, x, any, scratch });
stream.launch(move, { global: 1 }, [1, body, x, any, scratch]);
stream.launch(program.createKernel('idle'), { global: 1 });
// @ts-expect-error There is no such kernel.
program.createKernel('stay');
// @ts-expect-error The dtype is wrong.
stream.launch(move, { global: 1 }, { n: 1, body, x: device.alloc('f64', 4), any, scratch });
// @ts-expect-error A field is missing.
stream.launch(move, { global: 1 }, { n: 1, body: { id: 3 }, x, any, scratch });
// @ts-expect-error The order is wrong.
stream.launch(move, { global: 1 }, [body, 1, x, any, scratch]);

const [scale, sum] = [program.createKernel('scale'), program.createKernel('sum')];
const real = device.alloc(device.info.features.includes('f64') ? 'f64' : 'f32', 4);

stream.launch(scale, { global: 1 }, { x });
stream.launch(scale, { global: 1 }, { x: real });
stream.launch(scale, { global: 1 }, [device.alloc('f16', 4)]);
stream.launch(program.createKernel('narrow'), { global: 1 }, { x });
stream.launch(sum, { global: 1 }, [device.alloc('u64', 4)]);
stream.launch(sum, { global: 1 }, [device.alloc('u32', 4), scratch]);
// @ts-expect-error No device takes this dtype.
stream.launch(scale, { global: 1 }, { x: device.alloc('i32', 4) });
