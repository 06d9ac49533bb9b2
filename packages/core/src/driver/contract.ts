/**
 * A driver moves bytes, compiles and launches. Core has checked every argument, and frees nothing that
 * queued work still uses. A driver reports a failure by throwing or rejecting: a `WarplineError` or the
 * compiler's `CompileError` keeps its code, and anything else becomes `internal`.
 */
import type { KernelVariant, Size3 } from '@warpline/compiler';
import type { DeviceInfo } from '../device-info.js';
import type { Compilation } from './compilation.js';
import type { Graphs } from './graphs.js';
import type { HostMemory } from './host-memory.js';
import type { Interop } from './interop.js';
import type { NativePrograms } from './native-programs.js';

/** A way to reach devices. It is a plain value, which users pass to `openDevice`. */
export interface Driver {
  readonly name: string;
  readonly apiVersion: 1;
  /** Rejects, with the cause and the cure in the message, when the driver cannot work here. */
  discover(): Promise<Adapter[]>;
}

/** A device that has been found, and can be opened. */
export interface Adapter {
  readonly info: DeviceInfo;
  /** The name of the platform, for drivers that have several. */
  readonly platform?: string;
  /**
   * Each call gives an independent device. `onLost` is for a device that can do no more work; a cause with
   * the code `kernel-fault` is what pending work then rejects with.
   */
  open(onLost: (cause: Error) => void): Promise<DriverDevice>;
}

/** An open device, as a driver gives it to core. Core has checked every argument. */
export interface DriverDevice<Memory = unknown, Code = unknown, Marker = unknown> {
  /**
   * What a binding's offset must be a multiple of; core passes the remainder in the argument block. A
   * multiple of 16. When absent, bindings start at 0.
   */
  readonly bindingAlignment?: number;
  /** What the offsets and lengths of `write`, `read`, `copy` and `fill` must be multiples of. Default 1. */
  readonly transferAlignment?: 1 | 4;

  /**
   * `bytes` is a positive multiple of 16. The memory is 16-aligned, and its contents are unspecified. `usage`
   * holds more of the vendor's usage flags, and is given only with the feature `usage-flags`.
   */
  allocate(bytes: number, usage?: number): Memory;
  /**
   * For an API that reports a failed allocation late: resolves with whether the memory exists. `makeRoom` frees
   * core's spare memory, and is given when there is enough of that for a second try to be worth while.
   */
  confirm?(memory: Memory, makeRoom?: () => void): Promise<boolean>;
  free(memory: Memory): void;
  compile(kernel: KernelVariant, compilation: Compilation): Promise<Code>;
  release(code: Code): void;
  /** The most work-items in a group of this code, where that may be fewer than it was compiled for. */
  maxWorkGroupSize?(code: Code): number;
  createQueue(): Queue<Memory, Code, Marker>;
  /**
   * Joins the bindings of a launch that has too many into no more than `most`, or throws `limit`. The queue is later
   * given those of the result, and must make it seem that the kernel used the originals.
   */
  pack?(kernelName: string, bindings: readonly UnpackedBinding<Memory>[], most: number): Packing;
  readonly markers?: Markers<Marker>;
  readonly graphs?: Graphs<Memory, Code>;
  readonly hostMemory?: HostMemory<Memory>;
  readonly interop?: Interop<Memory, Code, Marker>;
  readonly nativePrograms?: NativePrograms<Memory, Code>;
  /** Stops running work if it can, so that pending fences and reads settle soon. `close` follows. */
  abort?(): void;
  /** Called last, when every queue is closed and all memory and code are released, also on a lost device. */
  close(): Promise<void>;
}

/**
 * Runs commands in order. No method blocks on the device, lengths are never zero, and a command starts
 * without a later fence. A command's late failure rejects the next `fence` or `read`. Pending promises keep
 * the process alive, and settle even when the device is lost.
 */
export interface Queue<Memory = unknown, Code = unknown, Marker = unknown> {
  /** How many commands may be unfinished before another would block. Core holds the rest. Default 1,024. */
  readonly capacity?: number;

  /** Has taken the bytes of `data`, which may be over a `SharedArrayBuffer`, when it returns. */
  write(to: Memory, byteOffset: number, data: Uint8Array): void;
  /** Resolves when `into` is filled, which implies that all earlier commands are done. */
  read(from: Memory, byteOffset: number, into: Uint8Array): Promise<void>;
  /** `from` and `to` are different allocations. */
  copy(from: Memory, fromOffset: number, to: Memory, toOffset: number, bytes: number): void;
  /** Has taken all of `launch` when it returns: core reuses the object. */
  launch(code: Code, launch: Launch<Memory>): void;
  /** Resolves when all earlier commands are done. */
  fence(): Promise<void>;
  /** Called when the queue is idle, or its device is lost. */
  close(): void;

  /**
   * How many calls of `fence` and `read` the device has yet to finish, now. With it, a full queue takes more commands
   * as soon as it has room, and not only once the caller lets promises settle.
   */
  unfinished?(): number;

  /**
   * Repeats `pattern`, whose length is a power of two up to 16 and divides the offset and `bytes`. Returns
   * false, having done nothing, to leave this pattern to core.
   */
  fill?(to: Memory, byteOffset: number, bytes: number, pattern: Uint8Array): boolean;
  /**
   * Copies `size[2]` slices of `size[1]` rows of `size[0]` bytes between different allocations, one of which may
   * be pinned. Returns false, having done nothing, to leave this copy to core.
   */
  copyStrided?(from: Strided<Memory>, to: Strided<Memory>, size: Size3): boolean;
  /** The point after all earlier commands. A driver with `markers` has `mark` and `wait`. */
  mark?(): Marker;
  /** Holds later commands until a marker of another queue is reached, without the host's help. */
  wait?(marker: Marker): void;
  /** Runs the commands of a graph, in order, as one command. A driver with `graphs` has it. */
  replay?(graph: unknown): void;
}

/** One end of a strided copy. The strides are in bytes, and no smaller than a row and a slice. */
export interface Strided<Memory = unknown> {
  readonly memory: Memory;
  readonly byteOffset: number;
  readonly rowStride: number;
  readonly sliceStride: number;
}

/** Points in a queue, which a device can time or wait for. */
export interface Markers<Marker> {
  /** The time between two markers that have been reached, by the device's clock. Else core uses the host's. */
  millisecondsBetween?(earlier: Marker, later: Marker): Promise<number>;
  /** May come before the marker is reached, and before queues that wait for it have passed it. */
  release(marker: Marker): void;
}

/** The part of an allocation that a launch may reach. */
export interface Binding<Memory = unknown> {
  readonly memory: Memory;
  readonly byteOffset: number;
  /** A positive multiple of 16. */
  readonly byteLength: number;
}

/** A binding, and whether the kernel may write to it. Core reuses the object. */
export interface UnpackedBinding<Memory = unknown> extends Binding<Memory> {
  readonly writable: boolean;
}

/** Bindings that stand for more. They are in the order of the first original that each holds. */
export interface Packing<Memory = unknown> {
  readonly bindings: readonly Binding<Memory>[];
  /** For each original, the index of its binding, and the multiple of 16 at which it starts within that. */
  readonly places: readonly { readonly binding: number; readonly byteOffset: number }[];
}

/** One dispatch of a compiled kernel. */
export interface Launch<Memory = unknown> {
  /** At least 1 and at most `limits.maxGroupCount` on each axis. The local size is the variant's. */
  readonly groups: Size3;
  /** One for each binding of the variant, all different allocations. */
  readonly bindings: readonly Binding<Memory>[];
  /** The argument block, `argumentBytes` long, to be handed to the kernel as it is. */
  readonly block: Uint8Array<ArrayBuffer>;
}
