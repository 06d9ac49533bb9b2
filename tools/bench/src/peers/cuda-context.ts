import { loadLibrary, output, outputText, type NativeLibrary } from './native-library.js';

export interface CudaContext {
  readonly library: NativeLibrary;
  readonly deviceName: string;
  readonly allocate: (bytes: number) => unknown;
  readonly upload: (data: ArrayBufferView) => unknown;
  readonly download: (pointer: unknown, into: ArrayBufferView) => void;
  readonly synchronize: () => void;
  /** Frees what was allocated or uploaded. */
  readonly free: () => void;
  readonly dispose: () => void;
}

/** Makes the first GPU's primary context current, with bare driver calls. */
export function openCudaContext(peer: string): CudaContext {
  const library = loadLibrary(peer, ['libcuda.so.1', 'nvcuda.dll']);
  library.checked('cuInit(uint32_t)')(0);
  const device = output<number>((slot) => library.checked('cuDeviceGet(_Out_ int *, int)')(slot, 0));
  const context = output((slot) =>
    library.checked('cuDevicePrimaryCtxRetain(_Out_ void **, int)')(slot, device),
  );
  library.checked('cuCtxSetCurrent(void *)')(context);
  const pointers: unknown[] = [];
  const free = (): void => {
    for (const pointer of pointers.splice(0)) library.checked('cuMemFree_v2(void *)')(pointer);
  };
  const allocate = (bytes: number): unknown => {
    pointers.push(output((slot) => library.checked('cuMemAlloc_v2(_Out_ void **, size_t)')(slot, bytes)));
    return pointers.at(-1);
  };
  return {
    library,
    allocate,
    deviceName: outputText((buffer) =>
      library.checked('cuDeviceGetName(void *, int, int)')(buffer, buffer.length, device),
    ),
    upload(data) {
      const pointer = allocate(data.byteLength);
      library.checked('cuMemcpyHtoD_v2(void *, void *, size_t)')(pointer, data, data.byteLength);
      return pointer;
    },
    download: (pointer, into) =>
      library.checked('cuMemcpyDtoH_v2(void *, void *, size_t)')(into, pointer, into.byteLength),
    synchronize: library.checked('cuCtxSynchronize()'),
    free,
    dispose() {
      free();
      library.checked('cuDevicePrimaryCtxRelease_v2(int)')(device);
    },
  };
}
