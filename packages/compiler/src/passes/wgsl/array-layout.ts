/** Chooses the WGSL array that stands for each storage, from all the accesses to it. Assumes resolved pointers. */
import { retarget } from '../../ir/build.js';
import type { Expression, Storage } from '../../ir/expressions.js';
import type { Block } from '../../ir/statements.js';
import { walkExpressions, walkStatements } from '../../ir/traverse.js';
import {
  elementOf,
  F32,
  lanesOf,
  sizeOf,
  U32,
  type NumericType,
  type PointerType,
  type ScalarType,
} from '../../ir/types.js';
import { locate } from '../resolve-pointers.js';
import { isOutsize } from './least-limits.js';

export interface ArrayLayout {
  readonly scalar: ScalarType;
  /** Scalars in one element. An access takes a whole element or one scalar. */
  readonly lanes: number;
  /**
   * What an element is. A store to one lane of a WGSL vector may rewrite the others, and so race with the
   * work-items that own them. An `array` of scalars has the same layout without that hazard.
   */
  readonly element: 'scalar' | 'vector' | 'array' | 'atomic';
}

export type ArrayLayouts = ReadonlyMap<Storage, ArrayLayout>;

interface Use {
  readonly kind: 'load' | 'store' | 'atomic' | 'matrix';
  readonly type: NumericType;
  readonly alignment: number;
  readonly volatile: boolean;
}

/** The lanes of the vector element that could serve an access in one piece, or 1. */
export function wholeLanes({ kind, type, alignment }: Omit<Use, 'volatile'>): number {
  if (alignment < sizeOf(type) || (lanesOf(type) === 3 && kind === 'store')) return 1;
  return sizeOf(type) / 4;
}

/** The words of constant data, filled up with zeros to `count`. */
export function wordsOf(contents: Uint8Array, count = Math.ceil(contents.length / 4)): ArrayBuffer {
  const bytes = new Uint8Array(count * 4);
  bytes.set(contents);
  return bytes.buffer;
}

function chooseScalar({ contents }: Storage, uses: readonly Use[], atomic: boolean): ScalarType {
  const scalar = elementOf(uses[0]!.type);
  if (uses.some(({ type }) => elementOf(type) !== scalar)) return U32;
  if (scalar !== F32) return scalar;
  // WGSL has no atomic float, and no literal for an infinity or a NaN.
  return atomic || (contents && !new Float32Array(wordsOf(contents)).every(Number.isFinite)) ? U32 : F32;
}

function chooseLayout(
  storage: Storage,
  uses: readonly Use[],
  independentLanes: boolean,
  largeVariables: boolean,
): ArrayLayout {
  const contended =
    storage.space !== 'private' && uses.some(({ kind }) => kind === 'store' || kind === 'atomic');
  // Atomic loads and stores are the only ones that WGSL will not keep in a register.
  const atomic = contended && uses.some((use) => use.kind === 'atomic' || use.volatile);
  const scalar = chooseScalar(storage, uses, atomic);
  if (atomic) return { scalar, lanes: 1, element: 'atomic' };
  const lanes = uses.reduce((widest, use) => Math.max(widest, wholeLanes(use)), 1);
  const isCut = isOutsize(storage, lanes) && !(largeVariables && storage.space === 'private');
  // A subgroup matrix starts at a whole element.
  const splitsElements = uses.some(({ kind, alignment }) => kind === 'matrix' && alignment < 4 * lanes);
  if (lanes === 1 || isCut || splitsElements) return { scalar, lanes: 1, element: 'scalar' };
  const storesLanes = uses.some((use) => use.kind === 'store' && wholeLanes(use) < lanes);
  return { scalar, lanes, element: contended && storesLanes && !independentLanes ? 'array' : 'vector' };
}

export function chooseLayouts(
  blocks: readonly Block[],
  independentLanes: boolean,
  largeVariables: boolean,
): ArrayLayouts {
  const uses = new Map<Storage, Use[]>();
  const note = (kind: Use['kind'], pointer: Expression, { alignment = 4, volatile = false } = {}): void => {
    const { storage } = locate(pointer);
    if (!uses.has(storage)) uses.set(storage, []);
    const type = (pointer.type as PointerType).pointee as NumericType;
    uses.get(storage)!.push({ kind, type, alignment, volatile });
  };
  for (const block of blocks) {
    walkExpressions(block, (node) => node.kind === 'load' && note('load', node.pointer, node));
    walkStatements(block, (statement) => {
      if (statement.kind === 'store') note('store', statement.pointer, statement);
      if (statement.kind === 'atomic') note('atomic', statement.operands[0]!);
      if (statement.kind === 'matrix' && (statement.operator === 'load' || statement.operator === 'store'))
        note('matrix', retarget(statement.operands[1]!, U32), statement);
    });
  }
  return new Map(
    [...uses].map(([storage, all]) => [
      storage,
      chooseLayout(storage, all, independentLanes, largeVariables),
    ]),
  );
}

/** The number of elements in storage of a fixed size. */
export function lengthOf(storage: Storage, { lanes }: ArrayLayout): number {
  return Math.max(1, Math.ceil(sizeOf(storage.type) / (4 * lanes)));
}
