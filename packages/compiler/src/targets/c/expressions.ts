/** Every expression is printed so that its C type is its IR type, whatever C's promotions would make it. */
import { bitcast, constant, convert, retarget } from '../../ir/build.js';
import type {
  Access,
  Address,
  Argument,
  Binary,
  Constant,
  Convert,
  Expression,
  Member,
  Offset,
  Storage,
  Unary,
} from '../../ir/expressions.js';
import { patternsOf } from '../../ir/formats.js';
import {
  BOOL,
  elementOf,
  F16,
  F32,
  formatOf,
  integerOf,
  isInteger,
  U16,
  U32,
  U64,
  U8,
  type PointerType,
  type StructType,
  type ValueType,
  type VectorType,
} from '../../ir/types.js';
import { isDecay, pointeeOf } from '../../passes/c/aliasing.js';
import { cast, conditional, infix, postfix, prefix, primary, type Code } from './code.js';
import type { Dialect } from './dialect.js';
import { literal } from './literals.js';
import { hasPlainLayout, type TypePrinter } from './types.js';

/** What the names in a kernel's expressions refer to. */
export interface Scope {
  argument(node: Argument): Code;
  /** The object that holds `storage`, or a pointer to it where that has another type. */
  storage(storage: Storage): { readonly object: Code } | { readonly pointer: Code };
}

const LOGICAL = { '&': '&&', '|': '||', '^': '!=' } as const;

/** Whether C computes with this type as an `int`. */
function isPromoted(type: ValueType): boolean {
  return type.kind === 'scalar' && isInteger(type) && type.size < 4;
}

export function laneName(lane: number, length: number): string {
  return length > 4 ? `s${lane.toString(16)}` : 'xyzw'[lane]!;
}

export class ExpressionPrinter {
  readonly types: TypePrinter;
  readonly #dialect: Dialect;
  readonly #scope: Scope;

  constructor(dialect: Dialect, types: TypePrinter, scope: Scope) {
    this.types = types;
    this.#dialect = dialect;
    this.#scope = scope;
  }

  readonly print = (node: Expression): Code => {
    switch (node.kind) {
      case 'constant':
        return this.#constant(node);
      case 'read':
        return primary(this.types.names.of(node.variable));
      case 'argument':
        return this.#scope.argument(node);
      case 'unary':
        return this.#unary(node);
      case 'binary':
        return this.#binary(node);
      case 'compare':
        return infix(this.#promoted(node.left), node.operator, this.#promoted(node.right));
      case 'select':
        return (
          this.#dialect.expression(node, this) ??
          this.narrow(
            node.type,
            conditional(
              this.print(node.condition),
              this.#promoted(node.whenTrue),
              this.#promoted(node.whenFalse),
            ),
          )
        );
      case 'convert':
        return this.#convert(node);
      case 'bitcast':
        if (node.type.kind === 'pointer') return this.#pointerCast(node, node.operand);
        return this.#dialect.expression(node, this) ?? this.cast(node.type, this.print(node.operand));
      case 'swizzle': {
        const { length } = node.operand.type as VectorType;
        const wide = Math.max(length, node.lanes.length);
        const lanes = node.lanes.map((lane) => laneName(lane, wide).at(-1)).join('');
        return postfix(this.print(node.operand), wide > 4 ? `.s${lanes}` : `.${lanes}`);
      }
      case 'address':
      case 'member':
      case 'offset':
        return this.#pointer(node);
      case 'load':
        return this.#dialect.access?.(node, undefined, this) ?? this.accessed(node);
      case 'intrinsic':
      case 'insert':
      case 'splat':
      case 'construct':
      case 'workItem':
        return this.#dialect.expression(node, this)!;
    }
  };

  cast(type: ValueType, code: Code): Code {
    return cast(this.types.name(type), code);
  }

  /** Undoes the promotion of a result to `int`. */
  narrow(type: ValueType, code: Code): Code {
    return isPromoted(type) ? this.cast(type, code) : code;
  }

  /** The object that an access reads or writes. */
  accessed({ pointer, volatile, punned }: Access): Code {
    if (!volatile && !punned) return this.#object(pointer);
    const { pointee, space } = pointer.type as PointerType & { pointee: ValueType };
    const qualifier = `${volatile ? 'volatile ' : ''}${this.#dialect.spaceQualifier(space)}`.trim();
    const type = punned
      ? `${qualifier} ${this.types.aliasing(pointee)} *`.trim()
      : this.types.declare(pointee, '*', qualifier);
    return prefix('*', cast(type, this.print(this.#uncast(pointer))));
  }

  /** For a place where C promotes anyway, so that a narrow constant needs no cast. */
  #promoted(node: Expression): Code {
    if (node.kind !== 'constant' || node.type.kind === 'pointer' || !isPromoted(node.type))
      return this.print(node);
    return literal(node.type, node.value, this.#dialect.longSuffix);
  }

  #constant({ type, value }: Constant): Code {
    if (type.kind === 'pointer') return this.cast(type, primary('0'));
    if (type === F16) return this.print(convert(F16, constant(F32, value)));
    if (typeof value === 'bigint' || Number.isFinite(value)) {
      return this.narrow(type, literal(type, value, this.#dialect.longSuffix));
    }
    // C has no literal for an infinity or a NaN.
    const { infinity, nan } = patternsOf(formatOf(type));
    const bits = constant(type === F32 ? U32 : U64, Number.isNaN(value) ? nan : infinity);
    const name = `${Number.isNaN(value) ? 'NAN' : 'INFINITY'}_${type.name.toUpperCase()}`;
    this.types.define(name, () => `#define ${name} ${this.print(bitcast(type, bits)).text}`);
    return value < 0 ? prefix('-', primary(name)) : primary(name);
  }

  #unary({ type, operator, operand }: Unary): Code {
    const symbol = operator === 'negate' ? '-' : type === BOOL ? '!' : '~';
    return this.narrow(type, prefix(symbol, this.print(operand)));
  }

  #binary(node: Binary): Code {
    const { type, operator } = node;
    const native = type === F16 ? this.#dialect.expression(node, this) : undefined;
    if (native) return native;
    let left = this.#promoted(node.left);
    let right = this.#promoted(node.right);
    if (type === BOOL) return infix(left, LOGICAL[operator as keyof typeof LOGICAL], right);
    // The product of two ushorts can overflow the int that they are promoted to.
    if (operator === '*' && type === U16) left = this.cast(U32, left);
    if ((operator === '<<' || operator === '>>') && (isPromoted(type) || !this.#dialect.masksShifts)) {
      const mask = elementOf(type).size * 8 - 1;
      right =
        node.right.kind === 'constant'
          ? primary(String(BigInt(node.right.value) & BigInt(mask)))
          : infix(right, '&', primary(String(mask)));
    }
    return this.narrow(type, infix(left, operator, right));
  }

  #convert(node: Convert): Code {
    const { type, operand } = node;
    // A pointer converts only to and from the integer of its own size.
    const pointer = [type, operand.type].find((each) => each.kind === 'pointer');
    if (pointer) {
      const address = integerOf(pointer.size, false);
      const code = this.print(operand);
      return this.cast(type, type === address || operand.type === address ? code : this.cast(address, code));
    }
    if (operand.kind === 'convert' && isInnerConversionIdle(node, operand)) {
      return this.print(convert(type, operand.operand));
    }
    return this.#dialect.expression(node, this) ?? this.cast(type, this.print(operand));
  }

  /** A pointer without the casts that another cast makes pointless. */
  #uncast(pointer: Expression): Expression {
    return pointer.kind === 'bitcast' && !isDecay(pointer) ? this.#uncast(pointer.operand) : pointer;
  }

  #pointerCast(node: Expression, operand: Expression): Code {
    if (isDecay(node) && !this.#isIndirect(operand)) return this.#object(operand);
    const source = this.#uncast(operand);
    const held = source.kind === 'address' ? this.#scope.storage(source.storage) : undefined;
    if (held && 'pointer' in held) return this.cast(node.type, held.pointer);
    const type = this.types.name(node.type);
    return type === this.types.name(source.type) ? this.print(source) : cast(type, this.print(source));
  }

  /** Whether the object that `pointer` points at has no name or subscript of its own. */
  #isIndirect(pointer: Expression): boolean {
    if (pointer.kind === 'address') return 'pointer' in this.#scope.storage(pointer.storage);
    if (pointer.kind === 'member') return !hasPlainLayout(pointeeOf(pointer.pointer) as StructType);
    return pointer.kind !== 'offset';
  }

  #pointer(node: Address | Member | Offset): Code {
    if (node.kind === 'offset') {
      if (node.type.pointee.kind === 'void') return this.#plusBytes(node, node.index);
      return infix(this.print(node.pointer), '+', this.print(node.index));
    }
    if (!this.#isIndirect(node)) return prefix('&', this.#object(node));
    if (node.kind === 'member') return this.#plusBytes(node, constant(U32, node.field.offset));
    return this.#pointerCast(node, node);
  }

  #plusBytes({ type, pointer }: Member | Offset, bytes: Expression): Code {
    return this.cast(type, infix(this.print(retarget(pointer, U8)), '+', this.print(bytes)));
  }

  /** What `pointer` points at. */
  #object(pointer: Expression): Code {
    if (pointer.kind === 'offset')
      return postfix(this.print(pointer.pointer), `[${this.print(pointer.index).text}]`);
    if (pointer.kind === 'address') {
      const held = this.#scope.storage(pointer.storage);
      if ('object' in held) return held.object;
    }
    if (pointer.kind !== 'member' || this.#isIndirect(pointer)) return prefix('*', this.print(pointer));
    const owner = pointer.pointer;
    const field = this.types.fieldName(pointeeOf(owner) as StructType, pointer.field);
    return this.#isIndirect(owner)
      ? postfix(this.print(owner), `->${field}`)
      : postfix(this.#object(owner), `.${field}`);
  }
}

/** As in `(int)(size_t)id`: bits that one integer conversion adds and the next drops again. */
function isInnerConversionIdle(outer: Convert, inner: Convert): boolean {
  const sizes = [outer.type, inner.type, inner.operand.type].map((type) =>
    type.kind === 'scalar' && isInteger(type) ? type.size : NaN,
  );
  return sizes[0]! <= sizes[1]! && sizes[2]! > 0;
}
