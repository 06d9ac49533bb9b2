/**
 * Turns private storage into variables when it is only loaded and stored, in bounds and at constant offsets. Accesses
 * that overlap share variables: one vector when an access spans them all, and else a scalar for each lane.
 *
 * Assumes that `propagate` has carried addresses to their uses, and that dead code is gone. Guarantees the very same
 * block where there is nothing to promote.
 */
import { assign, bitcast, construct, declare, insert, lane, read } from '../ir/build.js';
import type { Access, Expression, Storage, Variable } from '../ir/expressions.js';
import type { Block, Statement, Store } from '../ir/statements.js';
import { operandsOf, rewrite, walkStatements, type Emitter } from '../ir/traverse.js';
import {
  elementOf,
  integerOf,
  isNumeric,
  lanesOf,
  sizeOf,
  vectorOf,
  type NumericType,
  type PointerType,
  type ScalarType,
  type ValueType,
} from '../ir/types.js';
import { fromPieces, toPieces } from './pieces.js';

interface Place {
  readonly storage: Storage;
  readonly start: number;
}

interface Use {
  readonly start: number;
  readonly type: ValueType;
}

/** The variables for a run of overlapping uses: a single one, or a scalar for each unit. */
interface Cell {
  readonly start: number;
  readonly variables: readonly Variable[];
}

function placeOf(pointer: Expression): Place | undefined {
  if (pointer.kind === 'address') return { storage: pointer.storage, start: 0 };
  let bytes = 0;
  if (pointer.kind === 'member') bytes = pointer.field.offset;
  else if (pointer.kind === 'offset' && pointer.index.kind === 'constant') {
    bytes =
      Number(BigInt.asIntN(8 * pointer.type.size, BigInt(pointer.index.value))) *
      sizeOf(pointer.type.pointee);
  } else if (pointer.kind !== 'bitcast') return undefined;
  const base = placeOf(operandsOf(pointer)[0]!);
  return base && { storage: base.storage, start: base.start + bytes };
}

/** A three-lane access leaves its padding alone. */
function endOf({ start, type }: Use): number {
  return start + (isNumeric(type) ? lanesOf(type) * elementOf(type).size : type.size);
}

function findUses(block: Block): Map<Storage, Use[]> {
  const uses = new Map<Storage, Use[]>();
  const record = ({ pointer, volatile }: Access, type: ValueType): void => {
    const place = (pointer.type as PointerType).space === 'private' && !volatile && placeOf(pointer);
    if (!place || place.start < 0 || endOf({ ...place, type }) > sizeOf(place.storage.type))
      return scan(pointer);
    uses.get(place.storage)?.push({ start: place.start, type });
  };
  const scan = (node: Expression | Statement): void => {
    if (node.kind === 'reserve') uses.set(node.storage, []);
    else if (node.kind === 'address') uses.delete(node.storage);
    else if (node.kind === 'load') record(node, node.type);
    else if (node.kind === 'store') {
      record(node, node.value.type);
      scan(node.value);
    } else for (const operand of operandsOf(node)) scan(operand);
  };
  walkStatements(block, scan);
  return uses;
}

function typesOfCell(run: readonly Use[], end: number): ValueType[] | undefined {
  const { start, type } = run[0]!;
  if (type.kind === 'pointer' || !run.every((use) => isNumeric(use.type))) {
    const isAlike = (use: Use): boolean =>
      use.start === start && use.type.kind === 'pointer' && use.type.space === (type as PointerType).space;
    return run.every(isAlike) ? [type] : undefined;
  }
  const elements = new Set(run.map((use) => elementOf(use.type as NumericType)));
  const strides = run.reduce(
    (bits, use) => bits | (use.start - start) | elementOf(use.type as NumericType).size,
    0,
  );
  const size = strides & -strides;
  // Integers carry mixed contents, since a target may not keep the bits of a NaN.
  const unit =
    elements.size === 1 && elementOf(type).size === size ? elementOf(type) : integerOf(size, false);
  const count = (end - start) / size;
  const isSpanned = count > 1 && run.some((use) => lanesOf(use.type) === count);
  return isSpanned ? [vectorOf(unit, count)] : Array<ValueType>(count).fill(unit);
}

/** The cell for each offset at which an access starts. */
function cellsOf(storage: Storage, uses: Use[]): Map<number, Cell> | undefined {
  const cells = new Map<number, Cell>();
  uses.sort((a, b) => a.start - b.start);
  for (let first = 0, next = 0; first < uses.length; first = next) {
    const { start } = uses[first]!;
    let end = start + 1;
    while (next < uses.length && uses[next]!.start < end) end = Math.max(end, endOf(uses[next++]!));
    const run = uses.slice(first, next);
    const variables = typesOfCell(run, end)?.map((type, index) => {
      const isWhole = sizeOf(type) === sizeOf(storage.type);
      return {
        name: isWhole ? storage.name : `${storage.name}_${Math.ceil(start / sizeOf(type)) + index}`,
        type,
      };
    });
    if (!variables) return undefined;
    const cell = { start, variables };
    for (const use of run) cells.set(use.start, cell);
  }
  return cells;
}

/** The variable that `use` covers exactly, lane for lane, if there is one. */
function exactVariable({ variables }: Cell, { type }: Use): Variable | undefined {
  const [first] = variables as [Variable];
  return variables.length === 1 && lanesOf(first.type) === lanesOf(type) ? first : undefined;
}

function unitsOf(
  { start, variables }: Cell,
  use: Use,
): { readonly unit: ScalarType; readonly first: number } {
  const unit = elementOf(variables[0]!.type as NumericType);
  return { unit, first: (use.start - start) / unit.size };
}

function loadFrom(cell: Cell, use: Use): Expression {
  const exact = exactVariable(cell, use);
  if (exact) return bitcast(use.type, read(exact));
  const { variables } = cell;
  const { unit, first } = unitsOf(cell, use);
  const element = elementOf(use.type as NumericType);
  const length = element.size / unit.size;
  const piece = (index: number): Expression =>
    variables.length > 1 ? read(variables[index]!) : lane(read(variables[0]!), index);
  return construct(
    Array.from({ length: lanesOf(use.type) }, (_, index) =>
      fromPieces(
        element,
        Array.from({ length }, (_, part) => piece(first + index * length + part)),
      ),
    ),
  );
}

function storeTo(cell: Cell, use: Use, { value, span }: Store, before: Emitter): Block {
  const exact = exactVariable(cell, use);
  if (exact) return [assign(exact, bitcast(exact.type, value), span)];
  const { variables } = cell;
  const { unit, first } = unitsOf(cell, use);
  const shared = endOf(use) - use.start > unit.size ? before.share(value) : value;
  const pieces = Array.from({ length: lanesOf(use.type) }, (_, index) =>
    toPieces(lane(shared, index), unit),
  ).flat();
  if (variables.length > 1)
    return pieces.map((piece, index) => assign(variables[first + index]!, piece, span));
  const vector = variables[0]!;
  return pieces.map((piece, index) => assign(vector, insert(read(vector), first + index, piece), span));
}

/** Returns `block` itself when there is nothing to promote. */
export function promoteStorage(block: Block): Block {
  const promoted = new Map<Storage, Map<number, Cell>>();
  for (const [storage, uses] of findUses(block)) {
    const cells = cellsOf(storage, uses);
    if (cells) promoted.set(storage, cells);
  }
  if (promoted.size === 0) return block;

  const resolve = ({ pointer }: Access, type: ValueType): [Cell, Use] | undefined => {
    const place = placeOf(pointer);
    const cell = place && promoted.get(place.storage)?.get(place.start);
    return cell && [cell, { start: place.start, type }];
  };
  return rewrite(block, {
    expression(node) {
      const target = node.kind === 'load' && resolve(node, node.type);
      return target ? loadFrom(...target) : node;
    },
    statement(statement, before) {
      if (statement.kind === 'store') {
        const target = resolve(statement, statement.value.type);
        return target ? storeTo(...target, statement, before) : statement;
      }
      const cells = statement.kind === 'reserve' && promoted.get(statement.storage);
      if (!cells) return statement;
      return [...new Set(cells.values())].flatMap(({ variables }) =>
        variables.map((each) => declare(each, undefined, statement.span)),
      );
    },
  });
}
