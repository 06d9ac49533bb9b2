import type {
  Compilation,
  DeviceInfo,
  DriverDevice,
  HostMemory,
  KernelVariant,
  Markers,
} from '@warpline/core/driver';
import { StagingPool } from '@warpline/ffi/unstable';
import type { Api } from './api.js';
import type { Code } from './code.js';
import { compileKernel } from './compile-kernel.js';
import type { Compiler } from './compiler.js';
import { Context, type ContextUser } from './context.js';
import { CudaGraphs } from './graphs.js';
import { CudaInterop } from './interop.js';
import { allocateForHost, allocateOnDevice, createHostMemory, type Memory } from './memory.js';
import { CudaNativePrograms } from './native-programs.js';
import { CudaQueue } from './queue.js';

export interface Gpu {
  readonly cu: Api;
  readonly device: number;
  readonly info: DeviceInfo;
  readonly compiler: Compiler;
}

/** A marker is an event. */
export class CudaDevice implements DriverDevice<Memory, Code, bigint>, ContextUser {
  readonly onLost: (cause: Error) => void;
  readonly graphs: CudaGraphs;
  readonly hostMemory: HostMemory<Memory>;
  readonly interop: CudaInterop;
  readonly nativePrograms: CudaNativePrograms;
  readonly #gpu: Gpu;
  readonly #context: Context;
  readonly #staging = new StagingPool((bytes) => allocateForHost(this.#context, bytes, 'pinned'));

  readonly markers: Markers<bigint> = {
    millisecondsBetween: (earlier, later) => {
      const time = new Float32Array(1);
      this.#context.check(
        'cuEventElapsedTime',
        this.#context.enter().cuEventElapsedTime(time, earlier, later),
      );
      return Promise.resolve(time[0]!);
    },
    release: (event) => this.#context.destroy('cuEventDestroy_v2', event),
  };

  constructor(gpu: Gpu, onLost: (cause: Error) => void) {
    this.onLost = onLost;
    this.#gpu = gpu;
    this.#context = Context.retain(gpu.cu, gpu.device, this);
    this.graphs = new CudaGraphs(this.#context, this.#staging);
    this.hostMemory = createHostMemory(this.#context);
    this.interop = new CudaInterop(this.#context, this.#staging);
    this.nativePrograms = new CudaNativePrograms(this.#context, gpu.compiler, gpu.info.memory.local);
  }

  allocate(bytes: number): Memory {
    return allocateOnDevice(this.#context, bytes);
  }

  free(memory: Memory): void {
    memory.free();
  }

  compile(variant: KernelVariant, compilation: Compilation): Promise<Code> {
    const { compiler, info } = this.#gpu;
    return compileKernel({ context: this.#context, compiler, info }, variant, compilation);
  }

  release(code: Code): void {
    code.release();
  }

  createQueue(): CudaQueue {
    return new CudaQueue(this.#context, this.#staging);
  }

  close(): Promise<void> {
    this.#staging.trim();
    return this.#context.release(this);
  }
}
