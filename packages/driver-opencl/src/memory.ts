import type { PinnedMemory } from '@warpline/ffi/unstable';
import type { Context } from './context.js';

const CL_MEM_READ_WRITE = 1 << 0;
const CL_MEM_ALLOC_HOST_PTR = 1 << 4;
const CL_MAP_READ_AND_WRITE = (1 << 0) | (1 << 1);
const CL_TRUE = 1;

export interface Memory {
  /** The `cl_mem`, or null for pinned memory, which commands reach through `host`. */
  readonly handle: bigint;
  readonly host?: bigint;
  readonly byteLength: number;
  readonly free: () => void;
}

/** Takes over one reference to a `cl_mem`. */
export function holdBuffer({ cl }: Context, handle: bigint, byteLength: number): Memory {
  return { handle, byteLength, free: () => void cl.clReleaseMemObject(handle) };
}

/** `onHost` has a CPU runtime allocate now, where it can fail. Left until first use, a failure makes PoCL abort. */
export function allocateBuffer(context: Context, bytes: number, onHost: boolean): Memory {
  const flags = CL_MEM_READ_WRITE | (onHost ? CL_MEM_ALLOC_HOST_PTR : 0);
  const handle = context.create('clCreateBuffer', context.handle, flags, bytes, null);
  return holdBuffer(context, handle, bytes);
}

/**
 * OpenCL has no call for pinned memory, but runtimes pin a mapped buffer that they allocated on the host. It holds
 * `queue`, and through that the context, so it may be freed after the device is closed.
 */
export function allocatePinned(context: Context, queue: bigint, bytes: number): PinnedMemory {
  const { cl } = context;
  const flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
  const buffer = context.create('clCreateBuffer', context.handle, flags, bytes, null);
  try {
    const region = [CL_MAP_READ_AND_WRITE, 0, bytes];
    const address = context.create('clEnqueueMapBuffer', queue, buffer, CL_TRUE, ...region, 0, null, null);
    cl.clRetainCommandQueue(queue);
    const free = (): void => {
      cl.clEnqueueUnmapMemObject(queue, buffer, address, 0, null, null);
      cl.clFlush(queue);
      cl.clReleaseMemObject(buffer);
      cl.clReleaseCommandQueue(queue);
    };
    return { address, free };
  } catch (error) {
    cl.clReleaseMemObject(buffer);
    throw error;
  }
}
