// Checked, never run: a library that leaves the types of its exports to be inferred.
import {
  defineProgram,
  localMemory,
  type BufferView,
  type Device,
  type Dims,
  type Dtype,
  type HostData,
  type Kernel,
  type KernelArguments,
  type ProgramOptions,
  type WarplineError,
} from '@warpline/core';

export const facts = (device: Device) => ({ ...device.info });
export const limits = (device: Device) => ({ ...device.info.limits });
export const floats = (device: Device) => device.info.floatingPoint?.f32;
export const shape = (device: Device) => device.info.matrixShapes?.[0];
export const usage = (device: Device) => device.memoryUsage();
export const failure = ({ code, location }: WarplineError) => ({ code, location });

export const upload = <Data extends HostData>(device: Device, data: Data) => device.upload(data);
export const alloc = (device: Device, dtype: Dtype) => device.alloc(dtype, 1);
export const dtypeOf = (buffer: BufferView) => buffer.dtype;
export const read = <T extends Dtype>(buffer: BufferView<T>) => buffer.read();
export const pinned = <T extends Dtype>(device: Device, dtype: T) => device.allocPinned(dtype, 1).array;
export const mapped = <T extends Dtype>(device: Device, dtype: T) => device.allocMapped(dtype, 1).array;
export const anyPinned = (device: Device, dtype: Dtype) => device.allocPinned(dtype, 1).array;
export const halves = (device: Device) => device.allocManaged('f16', 1).array;
export const copy = (buffer: BufferView) => buffer.read();
export const arrays = (data: HostData) => [data].filter((each) => each.byteLength > 0);
export const either = (data?: HostData) => data ?? new Float32Array();

export const program = defineProgram('');
export const kernel = program.createKernel('k');
export const params = (kernel: Kernel) => kernel.params;
export const scratch = localMemory(4);
export const grid = (dims: Dims) => ({ ...dims, offset: 1 });
export const global = (dims: Dims) => dims.global;
export const values = (args: KernelArguments) => Object.values(args);
export const named = (options: ProgramOptions = {}) => ({ ...options, name: 'k.cl' });
export const event = (device: Device) => device.createStream().record();
