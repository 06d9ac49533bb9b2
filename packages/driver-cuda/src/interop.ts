import { WarplineError, type ForeignAllocation, type Interop } from '@warpline/core/driver';
import { pointerOf, type StagingPool } from '@warpline/ffi/unstable';
import type { Code } from './code.js';
import type { Context } from './context.js';
import { borrow, type Memory } from './memory.js';
import { CudaQueue } from './queue.js';

/** Each name is short for `CU_POINTER_ATTRIBUTE_…`. */
const POINTER_ATTRIBUTES = { MEMORY_TYPE: 2, IS_MANAGED: 8, DEVICE_ORDINAL: 9 };
const CU_MEMORYTYPE_HOST = 1;
const MEMORY_ALIGNMENT = 16n;

/** What `device.native` is on CUDA. */
export interface CudaHandles {
  /** The `CUdevice`. */
  readonly device: number;
  /** The address of the GPU's primary `CUcontext`, which CUDA's runtime and libraries use too. */
  readonly context: bigint;
}

function refusal(type: string, handle: bigint, reason: string): WarplineError {
  return new WarplineError('invalid-argument', `The ${type} 0x${handle.toString(16)} ${reason}.`);
}

/** Asking for a device's or a stream's handle makes the context current, for the library that is called next. */
export class CudaInterop implements Interop<Memory, Code, bigint> {
  readonly #context: Context;
  readonly #staging: StagingPool;

  constructor(context: Context, staging: StagingPool) {
    this.#context = context;
    this.#staging = staging;
  }

  deviceHandle(): CudaHandles {
    this.#context.enter();
    return { device: this.#context.device, context: this.#context.handle };
  }

  queueHandle(queue: CudaQueue): bigint {
    this.#context.enter();
    return queue.stream;
  }

  memoryHandle(memory: Memory): bigint {
    return memory.address;
  }

  locate(handle: unknown): ForeignAllocation {
    const address = pointerOf(handle, 'CUdeviceptr');
    const [start, bytes] = [new BigUint64Array(1), new BigUint64Array(1)];
    if (this.#context.enter().cuMemGetAddressRange_v2(start, bytes, address) !== 0) {
      throw refusal('CUdeviceptr', address, 'lies in no allocation that CUDA knows');
    }
    const base = start[0]!;
    const owner = this.#attribute(base, 'DEVICE_ORDINAL');
    if (owner !== this.#context.device && !this.#isOnHost(base) && !this.#attribute(base, 'IS_MANAGED')) {
      throw refusal('CUdeviceptr', address, `is memory of GPU ${owner}. Wrap it on that device`);
    }
    if (base % MEMORY_ALIGNMENT !== 0n) {
      throw refusal(
        'CUdeviceptr',
        address,
        `lies in memory that is not aligned to ${MEMORY_ALIGNMENT} bytes`,
      );
    }
    return { handle: base, byteLength: Number(bytes[0]), byteOffset: Number(address - base) };
  }

  wrapMemory({ handle }: ForeignAllocation): Memory {
    const address = pointerOf(handle, 'CUdeviceptr');
    return borrow(address, this.#isOnHost(address));
  }

  wrapQueue(handle: unknown): CudaQueue {
    const stream = pointerOf(handle, 'CUstream');
    const owner = new BigUint64Array(1);
    if (this.#context.enter().cuStreamGetCtx(stream, owner) !== 0 || owner[0] !== this.#context.handle) {
      throw refusal(
        'CUstream',
        stream,
        "is not in this GPU's primary context. Create it with that context current",
      );
    }
    return new CudaQueue(this.#context, this.#staging, stream);
  }

  #isOnHost(address: bigint): boolean {
    return this.#attribute(address, 'MEMORY_TYPE') === CU_MEMORYTYPE_HOST;
  }

  #attribute(address: bigint, name: keyof typeof POINTER_ATTRIBUTES): number {
    const value = new Int32Array(1);
    const status = this.#context.enter().cuPointerGetAttribute(value, POINTER_ATTRIBUTES[name], address);
    this.#context.check('cuPointerGetAttribute', status);
    return value[0]!;
  }
}
