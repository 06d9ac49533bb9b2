/** The entry points of the CUDA driver API that are used, by symbol: `cuda.h` hides the suffixes behind macros. */
import { bind, bindIfPresent, loadLibrary, type NativeFunction } from '@warpline/ffi/unstable';

const FUNCTIONS = {
  cuInit: 'uint32_t flags',
  cuDriverGetVersion: 'void *version',
  cuGetErrorName: 'int status, _Out_ const char **name',
  cuGetErrorString: 'int status, _Out_ const char **text',
  cuDeviceGetCount: 'void *count',
  cuDeviceGet: 'void *device, int ordinal',
  cuDeviceGetName: 'void *name, int capacity, int device',
  cuDeviceGetAttribute: 'void *value, int attribute, int device',
  cuDeviceTotalMem_v2: 'void *bytes, int device',
  cuDevicePrimaryCtxRetain: 'void *context, int device',
  cuDevicePrimaryCtxRelease_v2: 'int device',
  cuCtxSetCurrent: 'void *context',
  cuMemAlloc_v2: 'void *address, size_t bytes',
  cuMemFree_v2: 'uint64_t address',
  cuMemHostAlloc: 'void *address, size_t bytes, uint32_t flags',
  cuMemFreeHost: 'void *address',
  cuMemAllocManaged: 'void *address, size_t bytes, uint32_t flags',
  cuMemHostRegister_v2: 'void *address, size_t bytes, uint32_t flags',
  cuMemHostUnregister: 'void *address',
  cuMemGetAddressRange_v2: 'void *base, void *bytes, uint64_t address',
  cuPointerGetAttribute: 'void *value, int attribute, uint64_t address',
  cuMemcpy3DAsync_v2: 'const void *description, void *stream',
  cuMemcpyAsync: 'uint64_t to, uint64_t from, size_t bytes, void *stream',
  cuMemsetD8Async: 'uint64_t to, uint8_t value, size_t count, void *stream',
  cuMemsetD16Async: 'uint64_t to, uint16_t value, size_t count, void *stream',
  cuMemsetD32Async: 'uint64_t to, uint32_t value, size_t count, void *stream',
  cuStreamCreate: 'void *stream, uint32_t flags',
  cuStreamGetCtx: 'void *stream, void *context',
  cuStreamQuery: 'void *stream',
  cuStreamWaitEvent: 'void *stream, void *event, uint32_t flags',
  cuStreamDestroy_v2: 'void *stream',
  cuStreamBeginCapture_v2: 'void *stream, int mode',
  cuStreamEndCapture: 'void *stream, void *graph',
  cuGraphInstantiateWithFlags: 'void *executable, void *graph, uint64_t flags',
  cuGraphLaunch: 'void *executable, void *stream',
  cuGraphDestroy: 'void *graph',
  cuGraphExecDestroy: 'void *executable',
  cuEventCreate: 'void *event, uint32_t flags',
  cuEventRecord: 'void *event, void *stream',
  cuEventQuery: 'void *event',
  cuEventSynchronize: 'void *event',
  // Only recent drivers have the _v2 of this one, and all have this.
  cuEventElapsedTime: 'void *milliseconds, void *start, void *end',
  cuEventDestroy_v2: 'void *event',
  cuModuleLoadDataEx: 'void *module, const void *image, uint32_t optionCount, void *options, void *values',
  cuModuleGetGlobal_v2: 'void *address, void *bytes, void *module, str name',
  cuModuleGetFunction: 'void *function, void *module, str name',
  cuModuleUnload: 'void *module',
  cuFuncGetAttribute: 'void *value, int attribute, void *function',
  cuFuncSetAttribute: 'void *function, int attribute, int value',
  cuLaunchKernel: `void *function, uint32_t gridX, uint32_t gridY, uint32_t gridZ,
    uint32_t blockX, uint32_t blockY, uint32_t blockZ, uint32_t sharedBytes,
    void *stream, void *parameters, void *extra`,
};

/** Drivers have these since CUDA 11.8, 12.0 and 12.4. */
const RECENT_FUNCTIONS = {
  cuLaunchKernelEx: 'const void *config, void *function, void *parameters, void *extra',
  cuTensorMapEncodeTiled: `void *tensorMap, int dataType, uint32_t rank, void *address,
    const void *sizes, const void *strides, const void *box, const void *steps,
    int interleave, int swizzle, int l2Promotion, int outOfBoundsFill`,
  cuFuncGetParamInfo: 'void *function, size_t index, void *offset, void *size',
};

export type Api = Record<keyof typeof FUNCTIONS, NativeFunction> &
  Partial<Record<keyof typeof RECENT_FUNCTIONS, NativeFunction>>;

let api: Api | undefined;

export function loadApi(): Api {
  if (api) return api;
  if (process.platform === 'darwin') throw new Error('CUDA does not run on macOS. Use the WebGPU driver.');
  const library = loadLibrary(
    process.platform === 'win32' ? ['nvcuda.dll'] : ['libcuda.so.1', '/usr/lib/wsl/lib/libcuda.so.1'],
    "The CUDA library was not found. It comes with NVIDIA's display driver: install that, and give a container the GPU.",
  );
  return (api = { ...bind(library, 'int', FUNCTIONS), ...bindIfPresent(library, 'int', RECENT_FUNCTIONS) });
}
