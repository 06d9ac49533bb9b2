/**
 * Splits accesses that are less aligned than their type. `specialize` only lowers `alignment`, since a CPU is fastest
 * with an unaligned vector left whole; other targets run this pass. A vector becomes the widest vectors that its
 * alignment allows, and a scalar narrower unsigned integers.
 *
 * Assumes true alignments. Guarantees that every load and store, in callees too, is aligned to the size of its type,
 * but for those kept.
 */
import { constant, construct, convert, lane, load, offset, retarget, store, swizzle } from '../ir/build.js';
import type { Access, Expression } from '../ir/expressions.js';
import type { Block, Store } from '../ir/statements.js';
import { rewrite, rewriteFunctions, type Emitter } from '../ir/traverse.js';
import {
  elementOf,
  integerOf,
  lanesOf,
  sizeOf,
  U32,
  vectorOf,
  type NumericType,
  type ScalarType,
  type ValueType,
} from '../ir/types.js';
import { fromPieces, toPieces } from './pieces.js';

/** Cuts `0..count` into runs of `length`, the last of which may be shorter. */
function runs(count: number, length: number): number[][] {
  return Array.from({ length: Math.ceil(count / length) }, (_, run) =>
    Array.from({ length: Math.min(length, count - run * length) }, (_, index) => run * length + index),
  );
}

interface Split {
  /** The type accessed, with a pointer taken as an integer. */
  readonly numeric: NumericType;
  /** Its element, or a piece of that. */
  readonly unit: ScalarType;
  /** The aligned accesses, and the units that each one covers. */
  readonly parts: readonly { readonly pointer: Expression; readonly units: readonly number[] }[];
}

function split({ pointer, alignment }: Access, type: ValueType, before: Emitter): Split {
  const numeric = type.kind === 'pointer' ? integerOf(type.size, false) : type;
  const element = elementOf(numeric);
  const unit = alignment < element.size ? integerOf(alignment, false) : element;
  const base = before.share(retarget(pointer, unit), 'unaligned');
  const parts = runs((lanesOf(numeric) * element.size) / unit.size, alignment / unit.size).map((units) => ({
    pointer: retarget(
      offset(base, constant(U32, units[0]!)),
      units.length > 1 ? vectorOf(unit, units.length) : unit,
    ),
    units,
  }));
  return { numeric, unit, parts };
}

function splitLoad(access: Access, type: ValueType, before: Emitter): Expression {
  const { numeric, unit, parts } = split(access, type, before);
  const loaded = parts.flatMap(({ pointer, units }) => {
    const part = { ...load(pointer, access.span), volatile: access.volatile };
    const value = units.length > 1 ? before.share(part, 'part') : part;
    return units.map((_, index) => lane(value, index));
  });
  const element = elementOf(numeric);
  const lanes = runs(loaded.length, element.size / unit.size).map((run) =>
    fromPieces(
      element,
      run.map((index) => loaded[index]!),
    ),
  );
  return convert(type, construct(lanes));
}

function splitStore(access: Store, before: Emitter): Block {
  const { numeric, unit, parts } = split(access, access.value.type, before);
  const value = before.share(convert(numeric, access.value));
  const pieces = Array.from({ length: lanesOf(numeric) }, (_, index) =>
    toPieces(lane(value, index), unit),
  ).flat();
  return parts.map(({ pointer, units }) => ({
    ...store(pointer, units.length > 1 ? swizzle(value, units) : pieces[units[0]!]!, access.span),
    volatile: access.volatile,
  }));
}

/** `keep` exempts the unaligned accesses that the target has an instruction for. */
export function splitUnalignedAccesses(block: Block, keep?: (access: Access) => boolean): Block {
  return rewriteFunctions(block, (body) =>
    rewrite(body, {
      expression: (node, before) =>
        node.kind === 'load' && node.alignment < sizeOf(node.type) && !keep?.(node)
          ? splitLoad(node, node.type, before)
          : node,
      statement: (node, before) =>
        node.kind === 'store' && node.alignment < sizeOf(node.value.type) && !keep?.(node)
          ? splitStore(node, before)
          : node,
    }),
  );
}
