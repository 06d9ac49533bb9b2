/**
 * A kernel that is a function. It is compiled for the usual launch, and again for a launch with a huge grid or buffer,
 * where ids or indices need wider arithmetic, or with a buffer that was uploaded from a `Uint8ClampedArray`.
 */
import {
  ANY_GRID,
  compileFunction,
  printFunction,
  respell,
  translateFunction,
  USUAL_GRID,
  type ArrayType,
  type GridLimits,
  type KernelText,
} from '@warpline/compiler/unstable/typescript';
import type { BufferView } from '../buffer.js';
import { invalidArgument } from '../errors.js';
import type { KernelArguments } from '../launch/arguments.js';
import type { Dims, Extent } from '../launch/grid.js';
import { callCompiler } from '../launch/variant.js';
import { checkPrintOptions, type PrintOptions } from '../print/print-buffer.js';
import { Kernel, Program } from '../program.js';
import type { PortableProgram } from '../programs/foreign-kernel.js';
import { SourceRecipe } from '../programs/source-program.js';
import { tagValue } from '../programs/source-unit.js';
import type { StridedView } from '../strided-view.js';

class FunctionRecipe extends SourceRecipe {
  readonly needsLocalSize: boolean;
  readonly #kernel: KernelText;

  constructor(kernel: KernelText, limits: GridLimits, print: PrintOptions) {
    const source = JSON.stringify([kernel, limits], tagValue);
    const translated = callCompiler(() => translateFunction(kernel, limits));
    super([{ source }], (profile) => callCompiler(() => compileFunction(translated, profile)), print);
    this.needsLocalSize = translated.needsLocalSize;
    this.#kernel = kernel;
  }

  protected override asOneSource(): Omit<PortableProgram, 'print'> {
    return {
      // The copy that compiles this may not know to ask for an edition.
      source: callCompiler(() => printFunction(translateFunction(this.#kernel, ANY_GRID))),
      name: this.#kernel.name,
      unchecked: this.#kernel.unchecked,
      parameterNames: Object.keys(this.#kernel.parameters),
    };
  }
}

function along(extent: Extent | undefined, axis: number, rest: number): number {
  return (typeof extent === 'number' ? (axis === 0 ? extent : rest) : extent?.[axis]) ?? rest;
}

/** @internal */
export class FunctionKernel extends Kernel {
  readonly #text: KernelText;
  readonly #print: PrintOptions;
  readonly #needsLocalSize: boolean;
  readonly #seesGroups: boolean;
  /** Those of plain bytes that it may write are the ones that `mayClamp`. */
  readonly #arrays: readonly { readonly name: string; readonly index: number; readonly mayClamp: boolean }[];
  readonly #editions = new Map<string, Kernel>();

  constructor(text: KernelText, options: PrintOptions) {
    const { onPrint, printBufferBytes } = checkPrintOptions(options);
    const print = { printBufferBytes, onPrint: (printed: string) => onPrint(respell(printed)) };
    const recipe = new FunctionRecipe(text, USUAL_GRID, print);
    super(new Program(recipe), text.name);
    this.#text = text;
    this.#print = print;
    this.#seesGroups = callCompiler(() => this.program.outline.kernel(text.name))!.usesGroup;
    this.#needsLocalSize = recipe.needsLocalSize && !text.localSize;
    this.#arrays = Object.entries(text.parameters).flatMap(([name, type], index) =>
      'element' in type
        ? [{ name, index, mayClamp: type.writable && type.element.dtype === 'u8' && !type.element.clamped }]
        : [],
    );
  }

  /** Dims that are wrong are refused later, by whichever edition gets them. */
  #isUsual({ global, groups, offset, local = this.#text.localSize }: Dims): boolean {
    let items = 1;
    for (let axis = 0; axis < 3; axis++) {
      const size = along(local, axis, 1);
      const end = global === undefined ? along(groups, axis, 1) * size : along(global, axis, 1);
      if (end + along(offset, axis, 0) > USUAL_GRID.global) return false;
      if (this.#seesGroups && end > USUAL_GRID.groups * size) return false;
      items *= size;
    }
    return items <= USUAL_GRID.local;
  }

  override editionFor(dims: Dims, args: KernelArguments): Kernel {
    if (!dims || !args) return this;
    if (this.#needsLocalSize && dims.local === undefined)
      throw invalidArgument(
        `${this.name}: the kernel has local memory, so its groups must have the size that it was written for. ` +
          "Give local at the launch, or in defineKernel's options.",
      );
    let isUsual = this.#isUsual(dims);
    let clamped = '';
    for (const { name, index, mayClamp } of this.#arrays) {
      const given = (args as Record<string, Partial<BufferView & StridedView> | undefined>)[
        Array.isArray(args) ? index : name
      ];
      const view = given?.strides ? given.buffer : given;
      // A `c64` may be taken as two floats.
      if (2 * (view?.length ?? 0) > USUAL_GRID.length) isUsual = false;
      if (mayClamp && view?.allocation?.clamped) clamped += ` ${index} `;
    }
    if (isUsual && !clamped) return this;
    const key = `${isUsual}${clamped}`;
    if (!this.#editions.has(key))
      this.#editions.set(key, this.#edition(isUsual ? USUAL_GRID : ANY_GRID, clamped));
    return this.#editions.get(key)!;
  }

  #edition(limits: GridLimits, clamped: string): Kernel {
    const parameters = Object.entries(this.#text.parameters).map(([name, type], index) => {
      const element = { ...(type as ArrayType).element, clamped: true } as const;
      return [name, clamped.includes(` ${index} `) ? { ...type, element } : type] as const;
    });
    const text = { ...this.#text, parameters: Object.fromEntries(parameters) };
    return new Program(new FunctionRecipe(text, limits, this.#print)).createKernel(this.name);
  }
}
