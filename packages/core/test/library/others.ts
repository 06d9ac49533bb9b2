// Checked, never run: a library that uses the remaining entry points.
import type { Device, Kernel } from '@warpline/core';
import { createNativeProgram, createTensorMap } from '@warpline/core/native';
import { diskCacheUsage, readProgram } from '@warpline/core/node';
import { startProfiler } from '@warpline/core/profiler';
import { compileObject, generatedSource } from '@warpline/core/programs';
import { translate, type Target, type TranslateOptions } from '@warpline/core/translate';

declare const device: Device;
declare const kernel: Kernel;

export const native = createNativeProgram(device, { language: 'ptx', code: '', kernels: {} });
export const map = createTensorMap(device.alloc('f32', 4), { size: [4], box: [4] });
export const { source, options } = readProgram('k.cl');
export const cache = diskCacheUsage();
export const events = async () => (await (await startProfiler(device)).stop()).traceEvents;
export const object = compileObject(device, '');
export const generated = generatedSource(device, kernel, { global: 1 });
export const code = <To extends Target>(target: To) => translate(kernel, target);
export const launch = (options: TranslateOptions) => ({ ...options });
