import type {
  Access,
  Binary,
  Bitcast,
  Construct,
  Convert,
  Expression,
  Insert,
  Intrinsic,
  Select,
  Splat,
  Storage,
  WorkItem,
} from '../../ir/expressions.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Atomic, Synchronize } from '../../ir/statements.js';
import type { AddressSpace, NumericType, Type } from '../../ir/types.js';
import type { Code } from './code.js';
import type { ExpressionPrinter } from './expressions.js';
import type { TypePrinter } from './types.js';

/** Generated source with one kernel, which takes the argument block by value and then a pointer per binding. */
export interface PrintedKernel {
  readonly source: string;
  /** The kernel's name in `source`. */
  readonly entryPoint: string;
}

/** The size of a subgroup on every NVIDIA GPU. */
export const WARP_SIZE = 32;

/** The numeric nodes that the languages spell differently. Of `binary`, only that of halves. */
export type DialectExpression =
  Binary | Bitcast | Construct | Convert | Insert | Intrinsic | Select | Splat | WorkItem;

/** What sets one C-family language apart. */
export interface Dialect {
  /** The suffix of a 64-bit literal. */
  readonly longSuffix: string;
  /** What marks a binding that is only read, and one that is written, as overlapping no other. */
  readonly restrict: { readonly read: string; readonly written: string };
  readonly functionPrefix: string;
  /** The function that gives the bits of a `float`. */
  readonly floatBits: string;
  /** Whether the language takes the count of a 32- or 64-bit shift modulo the width. */
  readonly masksShifts: boolean;
  /** Whether vectors are structs, which take no `may_alias`. NVRTC reorders no access by its type in any case. */
  readonly vectorsAreStructs: boolean;

  typeName(type: NumericType, types: TypePrinter): string;
  /** Lines that fail to compile unless `name` has the size and alignment of `type`, and its fields these offsets. */
  assertLayout?(name: string, type: Type, offsets: readonly (readonly [string, number])[]): string[];
  /** What goes with the type that a pointer into `space` points at. */
  spaceQualifier(space: AddressSpace): string;
  /** What goes before the kernel's name. */
  kernelPrefix(kernel: BoundKernel): string;
  /** What goes before each declaration of constant data, given the size of it all. */
  constantPrefix(totalBytes: number): string;
  /** The lines that declare a kernel's local memory. */
  declareLocal(storages: readonly Storage[], types: TypePrinter): string[];

  /** Nothing, where plain C is right. */
  expression(node: DialectExpression, printer: ExpressionPrinter): Code | undefined;
  /** Loads, or stores `value`, in a way of the dialect's own. Nothing, where plain C is right. */
  access?(access: Access, value: Expression | undefined, printer: ExpressionPrinter): Code | undefined;
  /** An expression that performs the operation and yields the old value. */
  atomic(atomic: Atomic, printer: ExpressionPrinter): Code;
  /** An expression that yields the first operand, a `u32`, as the lane named by the second has it. */
  shuffle(operands: readonly Code[], types: TypePrinter): Code;
  synchronize(statement: Synchronize, types: TypePrinter): string;
}
