export type { MatrixShape, Size3, SourceLocation } from '@warpline/compiler';
export { fromBfloat16, toBfloat16 } from './bfloat16.js';
export { BufferView, type DeviceBuffer, type SharedBuffer } from './buffer.js';
export type { StridedCopy } from './copy.js';
export type { DeviceInfo, DeviceLimits, DeviceMemory, FloatCapabilities } from './device-info.js';
export { Device } from './device.js';
export type { Driver } from './driver/contract.js';
export {
  DTYPE_NAMES,
  formatOf,
  sizeOf,
  type Dtype,
  type DtypeOf,
  type Format,
  type HostArray,
  type HostData,
  type Scalar,
} from './dtype.js';
export { WarplineError, type ErrorCode } from './errors.js';
export type { DeviceEvent } from './event.js';
export type { Graph } from './graph/graph.js';
export { fromHalf, toHalf } from './half.js';
export {
  localMemory,
  type KernelArgument,
  type KernelArguments,
  type LocalMemory,
} from './launch/arguments.js';
export type { Dims, Extent } from './launch/grid.js';
export type { MemoryUsage } from './memory/pool.js';
export type { PinnedBuffer, PinnedView } from './pinned-buffer.js';
export { getPlatforms, openDevice, type OpenDeviceOptions, type Platform } from './platform.js';
export type { Kernel, KernelParameterInfo, Program, ProgramOptions } from './program.js';
export { defineProgram } from './programs/source-program.js';
export type { StridedView } from './strided-view.js';
export { Stream } from './stream.js';
