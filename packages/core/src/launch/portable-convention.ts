/** How a portable kernel is called: its buffers share a binding for each allocation, and it may print. */
import type { CompiledKernel, Specialization } from '@warpline/compiler';
import type { Context } from '../context.js';
import type { Launch } from '../driver/contract.js';
import type { Access, Allocation } from '../memory/allocation.js';
import { roundDown, roundUp } from '../memory/rounding.js';
import { PrintBuffer, type PrintOptions } from '../print/print-buffer.js';
import type { Sink } from '../schedule/command.js';
import { ArgumentBlock, type Pointer } from './argument-block.js';
import type { KernelArguments } from './arguments.js';
import { Grid, type Dims } from './grid.js';
import type { Convention } from './launcher.js';
import { checkBindingSize, checkLimits } from './limits.js';
import { setLong } from './values.js';
import type { Variant } from './variant.js';

/** A binding, and while a launch is being made, the end of its views. */
interface Slot {
  memory: unknown;
  byteOffset: number;
  byteLength: number;
  end: number;
  writable: boolean;
}

/** The largest power of two that divides the view's offset, and that the kernel can use. */
function alignmentOf({ byteOffset, usefulAlignment }: Pointer): number {
  const bits = byteOffset | usefulAlignment;
  return bits & -bits;
}

export class PortableConvention implements Convention {
  readonly grid: Grid;
  readonly accesses: readonly Access[];
  readonly printBuffer: PrintBuffer | undefined;
  readonly #context: Context;
  readonly #kernel: CompiledKernel;
  readonly #compile: (specialization: Specialization, isChosen: boolean) => Variant;
  readonly #block: ArgumentBlock;
  readonly #slots: readonly Slot[];
  /** Behind each slot. They are kept apart, since a driver's copy of a slot must not stop one from being collected. */
  readonly #allocations: (Allocation | undefined)[] = [];
  #slotsUsed = 0;
  /** By the number of bindings. */
  readonly #launches: Launch[];

  constructor(
    context: Context,
    kernel: CompiledKernel,
    compile: (specialization: Specialization, isChosen: boolean) => Variant,
    print: PrintOptions = {},
  ) {
    this.#context = context;
    this.#kernel = kernel;
    this.#compile = compile;
    this.#block = new ArgumentBlock(context, kernel);
    const { bytes: block, pointers } = this.#block;
    this.grid = new Grid(kernel, context.info, block.buffer);
    if (kernel.printing) {
      this.printBuffer = new PrintBuffer(kernel.name, kernel.printing, print);
      pointers.push(this.printBuffer);
    }
    this.accesses = pointers as Access[];
    this.#slots = pointers.map(() => ({
      memory: undefined,
      byteOffset: 0,
      byteLength: 0,
      end: 0,
      writable: false,
    }));
    this.#launches = Array.from({ length: this.#slots.length + 1 }, (_, count) => ({
      groups: this.grid.groups,
      bindings: this.#slots.slice(0, count),
      block,
    }));
  }

  bind(dims: Dims, args: KernelArguments, sink?: Sink): Launch {
    this.grid.set(dims);
    this.#block.pack(args);
    this.printBuffer?.allocate(this.#context, sink);
    this.#assignBindings();
    const launch = this.#launches[this.#slotsUsed]!;
    const { info, driver } = this.#context;
    return this.#slotsUsed > info.limits.maxBindings && driver.pack ? this.#pack(launch) : launch;
  }

  unbind(): void {
    this.printBuffer?.allocation?.dispose();
    this.#block.clear();
    while (this.#slotsUsed > 0) {
      const slot = this.#slots[--this.#slotsUsed]!;
      this.#allocations[this.#slotsUsed] = slot.memory = undefined;
    }
  }

  describe(key: number[]): void {
    const { local, isChosen } = this.grid;
    let length = 0;
    for (let axis = 0; axis < 3; axis++) key[length++] = local[axis]!;
    key[length++] = isChosen ? 1 : 0;
    for (const pointer of this.#block.pointers) key[length++] = pointer.binding * 32 + alignmentOf(pointer);
    for (const bytes of this.#block.localMemory) key[length++] = bytes;
    for (const fact of this.#block.facts) key[length++] = fact;
  }

  compile(): Variant {
    const bindings = this.#block.pointers.map(({ binding }) => binding);
    checkLimits(
      this.#context,
      this.#kernel,
      this.grid.local,
      this.#block.localMemory,
      new Set(bindings).size,
    );
    const { facts, lowerImages: lower } = this.#block;
    return this.#compile(
      {
        ...(lower && { images: { facts: [...facts], lower } }),
        localSize: [...this.grid.local],
        guarded: this.grid.guarded,
        localMemory: [...this.#block.localMemory],
        bindings,
        alignments: this.#block.pointers.map(alignmentOf),
      },
      this.grid.isChosen,
    );
  }

  /** To the kernel, the buffers that the driver packs together are views of one allocation. */
  #pack(launch: Launch): Launch {
    const { info, driver } = this.#context;
    const slots = this.#slots.slice(0, this.#slotsUsed);
    // `printf` takes the whole of the last binding.
    const apart = this.printBuffer ? [slots.pop()!] : [];
    const { bindings, places } = driver.pack!(
      this.#kernel.name,
      slots,
      info.limits.maxBindings - apart.length,
    );
    for (const pointer of this.#block.pointers) {
      const { binding = bindings.length, byteOffset = 0 } = places[pointer.binding] ?? {};
      const start = this.#slots[pointer.binding]!.byteOffset;
      setLong(this.#block.view, pointer.offset, pointer.byteOffset - start + byteOffset);
      pointer.binding = binding;
    }
    return { ...launch, bindings: [...bindings, ...apart] };
  }

  /** Gives each distinct allocation one binding that covers its views, and writes where each view lies in it. */
  #assignBindings(): void {
    const slots = this.#slots;
    for (const pointer of this.#block.pointers) {
      const { allocation, byteOffset, byteLength } = pointer;
      let binding = 0;
      while (binding < this.#slotsUsed && this.#allocations[binding] !== allocation) binding++;
      const slot = slots[binding]!;
      if (binding === this.#slotsUsed) {
        this.#slotsUsed++;
        this.#allocations[binding] = allocation;
        slot.memory = allocation!.block.memory;
        // An empty view at the very end must still leave something to bind.
        slot.byteOffset = allocation!.block.size - 16;
        slot.end = 0;
        slot.writable = false;
      }
      slot.byteOffset = Math.min(slot.byteOffset, byteOffset);
      slot.end = Math.max(slot.end, byteOffset + byteLength);
      slot.writable ||= pointer.mode === 'write';
      pointer.binding = binding;
    }

    const { bindingAlignment } = this.#context.driver;
    for (let binding = 0; binding < this.#slotsUsed; binding++) {
      const slot = slots[binding]!;
      slot.byteOffset = bindingAlignment ? roundDown(slot.byteOffset, bindingAlignment) : 0;
      slot.byteLength = Math.max(16, roundUp(slot.end, 16) - slot.byteOffset);
      checkBindingSize(this.#context, this.#kernel, slot.byteLength);
    }

    for (const { offset, binding, byteOffset, byteLength } of this.#block.pointers) {
      setLong(this.#block.view, offset, byteOffset - slots[binding]!.byteOffset);
      setLong(this.#block.view, offset + 8, byteLength);
    }
  }
}
