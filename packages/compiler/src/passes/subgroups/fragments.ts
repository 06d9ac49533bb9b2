/**
 * Turns operations on fragments into accesses to their structs.
 *
 * Assumes a bound kernel that still has its subgroup queries. Guarantees that no `matrix` statement is left, but for
 * `multiply` where every one is of a shape in `mmaShapes`: the fragments are then laid out as NVIDIA's `mma.sync`
 * wants them. Otherwise each lane holds all of a and b that its part of c needs, so lanes exchange nothing.
 */
import * as build from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import {
  FRAGMENT_LANES,
  fragmentAt,
  packingOf,
  shapeOf,
  slotTypeOf,
  type Fragment,
  type MatrixShape,
} from '../../ir/fragments.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Span } from '../../ir/span.js';
import type { Block, MatrixOperation } from '../../ir/statements.js';
import { Emitter, rewrite, someStatement } from '../../ir/traverse.js';
import { F32, I32, U16, U32, U8, type PointerType, type StructType } from '../../ir/types.js';

/** Lanes form eight `quad`s, each of four `member`s. A `pair` is twice the member, a `four` is four times it, and `turn` counts to `depth`. */
type LaneTerm = 'quad' | 'member' | 'pair' | 'four' | 'turn';

/** Each slot holds the element at the lane's own row and column, plus its entry in `cells`. */
interface Layout {
  readonly row: LaneTerm;
  readonly col: LaneTerm;
  readonly cells: readonly (readonly [row: number, col: number])[];
  /** How many neighbours along the inner dimension share a slot. */
  readonly packed?: number;
  /** The slots repeat for this many steps along the inner dimension. */
  readonly depth?: number;
}

const number = (value: number): Expression => build.constant(U32, value);
const steps = (end: number, step: number): number[] =>
  Array.from({ length: end / step }, (_, index) => index * step);

function layoutOf({ role, element, rows, cols }: Fragment, forMma: boolean): Layout {
  const cross = (downs: number[], acrosses: number[]): Layout['cells'] =>
    downs.flatMap((row) => acrosses.map((col) => [row, col] as const));
  const pairs = steps(cols, 8).flatMap((col) => [col, col + 1]);
  if (role === 'c') return { row: 'quad', col: 'pair', cells: cross(steps(rows, 8), pairs) };
  if (!forMma) {
    return role === 'a'
      ? { row: 'quad', col: 'turn', cells: cross(steps(rows, 8), [0]), depth: cols }
      : { row: 'turn', col: 'pair', cells: cross([0], pairs), depth: rows };
  }
  const packed = packingOf(element);
  const [depth, step] = [packed === 4 ? 'four' : packed === 2 ? 'pair' : 'member', 4 * packed] as const;
  return role === 'a'
    ? {
        row: 'quad',
        col: depth,
        packed,
        cells: cross(steps(cols, step), steps(rows, 8)).map(([col, row]) => [row, col]),
      }
    : { row: depth, col: 'quad', packed, cells: cross(steps(rows, step), [0]) };
}

/** Points at the first slot of a fragment. */
export function slotsOf(fragment: Expression): Expression {
  const { fields } = (fragment.type as PointerType).pointee as StructType;
  return build.retarget(build.member(fragment, fields[0]!), slotTypeOf(fragmentAt(fragment)));
}

function repeat(
  count: number,
  span: Span,
  body: (turn: Expression, inside: Emitter) => void,
  unroll?: number,
): Block {
  const inside = new Emitter(span);
  const turn = { name: 'turn', type: U32 };
  body(count === 1 ? number(0) : build.read(turn), inside);
  if (count === 1) return inside.statements;
  const stop = build.branch(
    build.compare('>=', build.read(turn), number(count)),
    [{ kind: 'break', span }],
    [],
    span,
  );
  const step = build.assign(turn, build.binary('+', build.read(turn), number(1)), span);
  return [
    build.declare(turn, number(0), span),
    { kind: 'loop', body: [stop, ...inside.statements], continuing: [step], unroll, span },
  ];
}

/** The slots as an array with these inner `lengths`. Its first index is the lane that the work-item is playing. */
function slotAt(
  fragment: Expression,
  indices: readonly Expression[],
  lengths: readonly number[],
): Expression {
  const index = indices.reduce((outer, inner, axis) =>
    build.binary('+', build.binary('*', outer, number(lengths[axis - 1]!)), inner),
  );
  return build.offset(slotsOf(fragment), index);
}

/** To nearest, ties away from zero, as `cvt.rna` does. */
function roundToTf32(value: Expression, before: Emitter): Expression {
  const bits = before.share(build.bitcast(U32, value), 'bits');
  const isFinite = build.compare('<', build.binary('&', bits, number(0x7fffffff)), number(0x7f800000));
  const rounded = build.binary('&', build.binary('+', bits, number(0x1000)), number(0xffffe000));
  return build.bitcast(F32, build.select(isFinite, rounded, bits));
}

function transfer(
  node: MatrixOperation,
  forMma: boolean,
  lane: Expression,
  copy: Expression,
  unroll?: number,
): Block {
  const { operator, operands, transposed, alignment, span } = node;
  const [address, memory, stride] = operands as [Expression, Expression, Expression];
  const fragment = fragmentAt(address);
  const { cells, packed = 1, depth = 1, ...layout } = layoutOf(fragment, forMma);
  const member = build.binary('&', lane, number(3));
  const at = (start: Expression, row: Expression, col: Expression): Expression =>
    build.offset(
      start,
      build.binary('+', build.binary('*', transposed ? col : row, stride), transposed ? row : col),
    );

  function loadPacked(first: Expression): Expression {
    if (transposed === (fragment.role === 'b'))
      return build.load(build.retarget(first, U32), span, Math.min(4, alignment));
    const parts = steps(packed, 1).map((index) => {
      const place = build.retarget(
        build.offset(first, build.binary('*', stride, number(index))),
        packed === 2 ? U16 : U8,
      );
      return build.binary('<<', build.convert(U32, build.load(place, span)), number((32 / packed) * index));
    });
    return parts.reduce((low, high) => build.binary('|', low, high));
  }

  function widen(stored: Expression, before: Emitter): Expression {
    if (fragment.element === 'bf16')
      return build.bitcast(F32, build.binary('<<', build.convert(U32, stored), number(16)));
    const value = build.convert(slotTypeOf(fragment), stored);
    return fragment.element === 'tf32' ? roundToTf32(value, before) : value;
  }

  return repeat(
    depth,
    span,
    (turn, inside) => {
      const terms = {
        quad: build.binary('>>', lane, number(2)),
        member,
        pair: build.binary('*', member, number(2)),
        four: build.binary('*', member, number(4)),
        turn,
      };
      const corner = inside.share(at(memory, terms[layout.row], terms[layout.col]), 'corner');
      for (const [index, [row, col]] of cells.entries()) {
        const slot = slotAt(address, [copy, turn, number(index)], [depth, cells.length]);
        const place = at(corner, number(row), number(col));
        if (operator === 'store') inside.emit(build.store(place, build.load(slot, span), span));
        else if (packed > 1)
          inside.emit(build.store(slot, build.bitcast(slotTypeOf(fragment), loadPacked(place)), span));
        else inside.emit(build.store(slot, widen(build.load(place, span), inside), span));
      }
    },
    unroll,
  );
}

function multiply(node: MatrixOperation, copy: Expression, unroll?: number): Block {
  const { operands, span } = node;
  const [c, a, b] = operands as [Expression, Expression, Expression];
  const { m, n, k } = shapeOf(node);
  const [height, width] = [m / 8, n / 4];
  return repeat(
    k,
    span,
    (turn, inside) => {
      for (const index of steps(height * width, 1)) {
        const sum = slotAt(c, [copy, number(index)], [height * width]);
        const left = slotAt(a, [copy, turn, number(Math.floor(index / width))], [k, height]);
        const right = slotAt(b, [copy, turn, number(index % width)], [k, width]);
        const [x, y, z] = [left, right, sum].map((slot) => build.load(slot, span)) as [
          Expression,
          Expression,
          Expression,
        ];
        const total =
          z.type === I32 ? build.binary('+', build.binary('*', x, y), z) : build.intrinsic('mad', [x, y, z]);
        inside.emit(build.store(sum, total, span));
      }
    },
    unroll,
  );
}

function fill({ operands: [address, value], span }: MatrixOperation, copy: Expression): Block {
  const { length } = layoutOf(fragmentAt(address!), false).cells;
  return steps(length, 1).map((index) =>
    build.store(slotAt(address!, [copy, number(index)], [length]), value!, span),
  );
}

export function hasFragments({ body }: BoundKernel): boolean {
  return someStatement(body, ({ kind }) => kind === 'matrix');
}

/** Whether a kernel multiplies, and in none but these shapes. */
export function multipliesOnly({ body }: BoundKernel, shapes: readonly MatrixShape[]): boolean {
  const listed = shapes.map(({ input, m, n, k }) => [input, m, n, k].join());
  const multiplies = (isListed: boolean): boolean =>
    someStatement(
      body,
      (node) =>
        node.kind === 'matrix' &&
        node.operator === 'multiply' &&
        listed.includes(Object.values(shapeOf(node)).join()) === isListed,
    );
  return multiplies(true) && !multiplies(false);
}

export function lowerFragments(
  kernel: BoundKernel,
  subgroupSize: number,
  mmaShapes: readonly MatrixShape[] = [],
): BoundKernel {
  if (!hasFragments(kernel)) return kernel;
  const forMma = multipliesOnly(kernel, mmaShapes);
  // A work-item that plays several lanes indexes its slots, which then stay in memory however much is unrolled.
  const unroll = subgroupSize < FRAGMENT_LANES ? 1 : undefined;
  const body = rewrite(kernel.body, {
    statement(original, before) {
      if (original.kind !== 'matrix' || (forMma && original.operator === 'multiply')) return original;
      const node = {
        ...original,
        operands: original.operands.map((operand) => before.share(operand, 'operand')),
      };
      const lane = build.binary('&', build.workItem('subgroupLocalId'), number(FRAGMENT_LANES - 1));
      const play = (copy: Expression): Block => {
        if (node.operator === 'multiply') return multiply(node, copy, unroll);
        if (node.operator === 'fill') return fill(node, copy);
        return transfer(
          node,
          forMma,
          build.binary('+', lane, build.binary('*', copy, number(subgroupSize))),
          copy,
          unroll,
        );
      };
      // Software GPUs, whose subgroups are small, take minutes to compile this loop unrolled.
      return repeat(
        Math.ceil(FRAGMENT_LANES / subgroupSize),
        node.span,
        (copy, inside) => play(copy).forEach((each) => inside.emit(each)),
        1,
      );
    },
  });
  return { ...kernel, body };
}
