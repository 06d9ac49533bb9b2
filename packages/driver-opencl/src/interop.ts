import { WarplineError, type ForeignAllocation, type Interop } from '@warpline/core/driver';
import { pointerOf, type NativeFunction, type StagingPool } from '@warpline/ffi/unstable';
import type { Code } from './code.js';
import type { Context } from './context.js';
import { holdBuffer, type Memory } from './memory.js';
import { OpenClQueue } from './queue.js';

const CL_QUEUE_CONTEXT = 0x1090;
const CL_QUEUE_DEVICE = 0x1091;
const CL_QUEUE_PROPERTIES = 0x1093;
const CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1n;
const CL_MEM_TYPE = 0x1100;
const CL_MEM_SIZE = 0x1102;
const CL_MEM_CONTEXT = 0x1106;
const CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107;
const CL_MEM_OFFSET = 0x1108;
const CL_MEM_OBJECT_BUFFER = 0x10f0n;

const OTHER_CONTEXT =
  'belongs to another cl_context. Create it in the context of device.native, or open yours with opencl({ context })';

/** What `device.native` is on OpenCL. Each is an address, and stays the device's. */
export interface OpenClHandles {
  /** The `cl_platform_id`. */
  readonly platform: bigint;
  /** The `cl_device_id`. */
  readonly device: bigint;
  /** The `cl_context`. */
  readonly context: bigint;
}

function refusal(type: string, reason: string): WarplineError {
  return new WarplineError('invalid-argument', `This ${type} ${reason}.`);
}

export function objectOf(handle: unknown, type: string): bigint {
  const object = pointerOf(handle, type);
  if (object === 0n) throw refusal(type, 'is null');
  return object;
}

/** Reads the integer properties of a user's object. */
function propertiesOf(getInfo: NativeFunction, object: bigint, type: string): (property: number) => bigint {
  return (property) => {
    const value = new BigUint64Array(1);
    const status = getInfo(object, property, 8, value, null);
    if (status !== 0) throw refusal(type, `is not one that OpenCL knows (status ${status})`);
    return value[0]!;
  };
}

/** A wrapped object is retained while it is wrapped, so its owner's references are never touched. */
export class OpenClInterop implements Interop<Memory, Code, bigint> {
  readonly #context: Context;
  readonly #staging: StagingPool;

  constructor(context: Context, staging: StagingPool) {
    this.#context = context;
    this.#staging = staging;
  }

  deviceHandle(): OpenClHandles {
    const { platform, device, handle } = this.#context;
    return { platform, device, context: handle };
  }

  queueHandle(queue: OpenClQueue): bigint {
    return queue.flushedHandle();
  }

  memoryHandle(memory: Memory): bigint {
    return memory.host ?? memory.handle;
  }

  locate(handle: unknown): ForeignAllocation {
    const { cl } = this.#context;
    const buffer = objectOf(handle, 'cl_mem');
    const own = propertiesOf(cl.clGetMemObjectInfo, buffer, 'cl_mem');
    if (own(CL_MEM_TYPE) !== CL_MEM_OBJECT_BUFFER) throw refusal('cl_mem', 'is not a buffer');
    if (own(CL_MEM_CONTEXT) !== this.#context.handle) throw refusal('cl_mem', OTHER_CONTEXT);
    const whole = own(CL_MEM_ASSOCIATED_MEMOBJECT) || buffer;
    return {
      handle: whole,
      byteLength: Number(propertiesOf(cl.clGetMemObjectInfo, whole, 'cl_mem')(CL_MEM_SIZE)),
      byteOffset: Number(own(CL_MEM_OFFSET)),
    };
  }

  wrapMemory({ handle, byteLength }: ForeignAllocation): Memory {
    const buffer = objectOf(handle, 'cl_mem');
    this.#context.check('clRetainMemObject', this.#context.cl.clRetainMemObject(buffer));
    return holdBuffer(this.#context, buffer, byteLength);
  }

  wrapQueue(handle: unknown): OpenClQueue {
    const context = this.#context;
    const type = 'cl_command_queue';
    const queue = objectOf(handle, type);
    const own = propertiesOf(context.cl.clGetCommandQueueInfo, queue, type);
    if (own(CL_QUEUE_CONTEXT) !== context.handle) throw refusal(type, OTHER_CONTEXT);
    if (own(CL_QUEUE_DEVICE) !== context.device) throw refusal(type, 'is for another device');
    if (own(CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
      throw refusal(type, 'runs commands out of order. Create it without that property');
    }
    context.check('clRetainCommandQueue', context.cl.clRetainCommandQueue(queue));
    return new OpenClQueue(context, this.#staging, queue);
  }
}
