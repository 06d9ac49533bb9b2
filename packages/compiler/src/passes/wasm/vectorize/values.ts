/**
 * The values of several work-items at once. One with a stride stays a scalar, the first work-item's; any other is
 * a vector, in which a `bool` is a mask and a pointer is a `uint`.
 */
import {
  address,
  binary,
  bitcast,
  constant,
  construct,
  convert,
  filled,
  lane,
  load,
  offset,
  read,
  retarget,
  select,
  splat,
  store,
  unary,
} from '../../../ir/build.js';
import type { Expression, Load, Storage, Variable } from '../../../ir/expressions.js';
import type { Store } from '../../../ir/statements.js';
import { mapOperands, type Emitter } from '../../../ir/traverse.js';
import {
  arrayOf,
  BOOL,
  I32,
  maskOf,
  sizeOf,
  U32,
  U64,
  U8,
  vectorOf,
  type ValueType,
  type VectorType,
} from '../../../ir/types.js';
import { scalarOf } from '../instructions.js';
import { paddedSizeOf, type Strides } from './strides.js';

/** Where code is being added, and the mask of the lanes that are live there unless all are. */
export interface Site {
  readonly output: Emitter;
  readonly live: Expression | undefined;
}

/** What a scalar is in a lane. */
export function toLane(scalar: Expression): Expression {
  return scalar.type === BOOL
    ? unary('negate', convert(I32, scalar))
    : convert(scalarOf(scalar.type), scalar);
}

export function blend(mask: Expression, whenSet: Expression, whenClear: Expression): Expression {
  return select(convert(maskOf(whenSet.type), mask), whenSet, whenClear);
}

export class Values {
  readonly lanes: readonly number[];
  readonly mask: VectorType;
  readonly #width: number;
  /** What lanes that are not live load from and store to, which spares a branch for each. */
  readonly #sink = address({ name: 'sink', type: U64, space: 'local', alignment: U64.size }, 4);
  readonly #strides: Strides;
  readonly #variables = new Map<Variable, Variable>();
  readonly #storage = new Map<Storage, Storage>();

  constructor(strides: Strides, width: number) {
    this.#width = width;
    this.lanes = Array.from({ length: width }, (_, index) => index);
    this.mask = vectorOf(I32, width);
    this.#strides = strides;
  }

  /** A new variable to stand for this one from here on. Each copy of a block has its own. */
  declare(variable: Variable): Variable {
    const isVector = this.#strides.ofVariable(variable) === undefined;
    const replacement = { ...variable, type: isVector ? this.#vectorTypeOf(variable.type) : variable.type };
    this.#variables.set(variable, replacement);
    return replacement;
  }

  variableFor(variable: Variable): Variable {
    return this.#variables.get(variable) ?? variable;
  }

  /** Storage with a copy for each lane. */
  reserve(storage: Storage): Storage {
    const copies = this.#storage.get(storage) ?? {
      ...storage,
      type: arrayOf(U8, this.#width * paddedSizeOf(storage)),
    };
    this.#storage.set(storage, copies);
    return copies;
  }

  /** The first lane of a value that has a stride. */
  first(node: Expression): Expression {
    if (node.kind === 'read') return read(this.variableFor(node.variable));
    const copies = node.kind === 'address' && this.#storage.get(node.storage);
    if (copies) return retarget(address(copies, 4), node.storage.type);
    return mapOperands(node, (operand) => this.first(operand));
  }

  vector(node: Expression, site: Site): Expression {
    const type = this.#vectorTypeOf(node.type);
    const stride = this.#strides.of(node);
    if (stride !== undefined) {
      const first = splat(toLane(this.first(node)), this.#width);
      if (stride === 0) return first;
      return binary('+', first, construct(this.lanes.map((index) => constant(type.element, index * stride))));
    }
    const vector = (operand: Expression): Expression => this.vector(operand, site);
    switch (node.kind) {
      case 'read':
        return read(this.variableFor(node.variable));
      case 'load':
        return this.#load(node, site);
      case 'compare':
        return convert(this.mask, {
          ...mapOperands(node, vector),
          type: maskOf(this.#vectorTypeOf(node.left.type)),
        });
      case 'select': {
        const [whenTrue, whenFalse] = [vector(node.whenTrue), vector(node.whenFalse)];
        if (this.#strides.of(node.condition) === 0)
          return select(this.first(node.condition), whenTrue, whenFalse);
        return blend(vector(node.condition), whenTrue, whenFalse);
      }
      case 'convert':
        return convert(
          type,
          node.operand.type === BOOL ? unary('negate', vector(node.operand)) : vector(node.operand),
        );
      case 'bitcast':
        return bitcast(type, vector(node.operand));
      case 'member':
        return binary('+', vector(node.pointer), filled(type, node.field.offset));
      case 'offset': {
        const size = sizeOf(node.type.pointee);
        const shift = Math.log2(size);
        const index = convert(type, vector(node.index));
        const bytes = Number.isInteger(shift)
          ? binary('<<', index, filled(type, shift))
          : binary('*', index, filled(type, size));
        return binary('+', vector(node.pointer), bytes);
      }
      default:
        return { ...mapOperands(node, vector), type } as Expression;
    }
  }

  /** Each lane's value, with its original type. */
  scalars(node: Expression, site: Site): Expression[] {
    const { type } = node;
    const stride = this.#strides.of(node);
    if (stride === undefined) {
      const vector = site.output.share(this.vector(node, site), 'lanes');
      return this.lanes.map((index) =>
        type === BOOL
          ? { kind: 'compare', type, operator: '!=', left: lane(vector, index), right: constant(I32, 0) }
          : convert(type, lane(vector, index)),
      );
    }
    const first = site.output.share(this.first(node), 'first');
    return this.lanes.map((index) => {
      if (index * stride === 0) return first;
      if (type.kind !== 'pointer') return binary('+', first, constant(scalarOf(type), index * stride));
      return bitcast(type, offset(retarget(first, U8), constant(I32, index * stride)));
    });
  }

  #vectorTypeOf(type: ValueType): VectorType {
    return type === BOOL ? this.mask : vectorOf(scalarOf(type), this.#width);
  }

  /** The pointer to all the lanes' values, when they lie side by side and all are wanted. */
  #contiguous(pointer: Expression, type: ValueType, { live }: Site): Expression | undefined {
    if (live || this.#strides.of(pointer) !== sizeOf(type)) return undefined;
    return retarget(this.first(pointer), this.#vectorTypeOf(type));
  }

  #lanePointers(pointer: Expression, site: Site): Expression[] {
    if (!site.live) return this.scalars(pointer, site);
    const sinks = splat(convert(U32, this.#sink), this.#width);
    const addresses = site.output.share(select(site.live, this.vector(pointer, site), sinks), 'addresses');
    return this.lanes.map((index) => convert(pointer.type, lane(addresses, index)));
  }

  #load(node: Load, site: Site): Expression {
    const whole = this.#contiguous(node.pointer, node.type, site);
    if (whole) return load(whole, node.span, node.alignment);
    return construct(this.#lanePointers(node.pointer, site).map((pointer) => toLane({ ...node, pointer })));
  }

  store(statement: Store, site: Site): void {
    const { pointer, value, span, alignment } = statement;
    const whole = this.#contiguous(pointer, value.type, site);
    if (whole) return site.output.emit(store(whole, this.vector(value, site), span, alignment));
    if (this.#strides.of(pointer) === 0 && this.#strides.of(value) === 0) {
      return site.output.emit(mapOperands(statement, (operand) => this.first(operand)));
    }
    const values = this.scalars(value, site);
    this.#lanePointers(pointer, site).forEach((target, index) => {
      site.output.emit({ ...statement, pointer: target, value: values[index]! });
    });
  }
}
