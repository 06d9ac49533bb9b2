/** Writes the instructions that leave an expression's value on the stack. Assumes `legalize` has run. */
import { address, swizzle } from '../../ir/build.js';
import type { Constant, Construct, Expression, Select, Swizzle } from '../../ir/expressions.js';
import { encodeFloat, FORMATS } from '../../ir/formats.js';
import { operandsOf } from '../../ir/traverse.js';
import { F16, sizeOf, U32, type ValueType, type VectorType } from '../../ir/types.js';
import {
  instructionFor,
  isShift,
  laneTypeOf,
  scalarOf,
  shapeOf,
  shuffleOf,
} from '../../passes/wasm/instructions.js';
import { peelConstant } from '../../passes/wasm/peel-constant.js';
import { littleEndian, type FunctionWriter } from './binary.js';
import { SCRATCH, type Frame } from './frame.js';
import { LAUNCH_RECORD, type MemoryLayout } from './memory-layout.js';
import { ANY_ALIGNMENT, writeBitcast, writeLoad, writeShuffle, writeWrap } from './write-access.js';

/**
 * No data lies below this address. An access's immediate offset does not wrap as C's arithmetic does, so only
 * a smaller constant may go there: the rest of a valid address is then never negative.
 */
const LOWEST_ADDRESS = 65536;

function bitsOf({ type, value }: Constant): number | bigint {
  return type === F16 ? encodeFloat(FORMATS.f16, Number(value)) : value;
}

/** Where byte `index` of a register comes from, when it takes the given lanes of a `type`. */
function byteOf(type: ValueType, lanes: readonly number[], index: number): number {
  const size = Math.max(scalarOf(type).size, 4);
  return size * (lanes[Math.floor(index / size)] ?? 0) + (index % size);
}

export class ExpressionWriter {
  readonly #frame: Frame;
  readonly #code: FunctionWriter;
  readonly #layout: MemoryLayout;
  readonly #relaxedSimd: boolean;

  constructor(frame: Frame, layout: MemoryLayout, relaxedSimd: boolean) {
    this.#frame = frame;
    this.#code = frame.code;
    this.#layout = layout;
    this.#relaxedSimd = relaxedSimd;
  }

  write(node: Expression): FunctionWriter {
    const code = this.#code;
    switch (node.kind) {
      case 'constant':
        return code.constant(laneTypeOf(node.type), bitsOf(node));
      case 'read':
        return code.get(this.#frame.localOf(node.variable));
      case 'argument':
        return code.get(this.#frame.fieldAt(LAUNCH_RECORD.arguments + node.offset, node.type));
      case 'address':
      case 'offset':
      case 'member':
        return this.#add(this.#writeBase(node));
      case 'load':
        writeLoad(code, node.type, this.writeAddress(node.pointer));
        return code;
      case 'bitcast':
        writeBitcast(this.write(node.operand), node.operand.type, node.type);
        return code;
      case 'select':
        return this.#writeSelect(node);
      case 'splat':
        return this.#writeSplat(node.type, node.operand);
      case 'construct':
        return this.#writeConstruct(node);
      case 'swizzle':
        return this.#writeSwizzle(node);
      case 'insert':
        this.write(node.vector);
        return this.write(node.value).write(`${shapeOf(node.type)}.replace_lane`, node.lane);
      case 'unary':
      case 'binary':
      case 'compare':
      case 'convert':
      case 'intrinsic':
        return this.#writeOperation(node);
      case 'workItem':
        throw new Error(`the query ${node.query} was not replaced`);
    }
  }

  /** Writes most of an address, and returns the rest as the access's immediate offset. */
  writeAddress(pointer: Expression): number {
    const offset = this.#writeBase(pointer);
    if (offset >= 0 && offset < LOWEST_ADDRESS) return offset;
    this.#add(offset);
    return 0;
  }

  #add(addend: number): FunctionWriter {
    return addend === 0 ? this.#code : this.#code.i32(addend).write('i32.add');
  }

  /** Writes an address without its constant terms, and returns their sum. */
  #writeBase(pointer: Expression): number {
    const code = this.#code;
    switch (pointer.kind) {
      case 'address': {
        const { base, offset } = this.#layout.placeOf(pointer.storage);
        code.get(base === 'scratch' ? SCRATCH : this.#frame.fieldAt(base, U32));
        return offset;
      }
      case 'bitcast':
        return this.#writeBase(pointer.operand);
      case 'member':
        return this.#writeBase(pointer.pointer) + pointer.field.offset;
      case 'offset': {
        const offset = this.#writeBase(pointer.pointer);
        const size = sizeOf(pointer.type.pointee);
        const [index, addend] = peelConstant(pointer.index);
        if (index) {
          this.write(index);
          if (laneTypeOf(index.type) === 'i64') code.write('i32.wrap_i64');
          if (size !== 1) code.i32(size).write('i32.mul');
          code.write('i32.add');
        }
        return (offset + Math.imul(addend, size)) | 0;
      }
      default:
        this.write(pointer);
        return 0;
    }
  }

  #writeOperation(node: Expression): FunctionWriter {
    const code = this.#code;
    const operands = operandsOf(node);
    const [first, second] = operands as [Expression, Expression];
    if (node.kind === 'intrinsic' && node.name === 'mad') {
      for (const operand of operands) this.write(operand);
      return code.write(`${shapeOf(node.type)}.relaxed_madd`);
    }
    this.write(first);
    if (node.kind === 'binary' && isShift(node.operator) && second.kind === 'splat') {
      this.write(second.operand);
      if (laneTypeOf(second.type) === 'i64') code.write('i32.wrap_i64');
    } else if (operands.length > 1) {
      this.write(second);
    }
    const instruction = instructionFor(node)!;
    if (instruction !== 'nop') {
      code.write(
        this.#relaxedSimd ? instruction.replace('trunc_sat_f32x4', 'relaxed_trunc_f32x4') : instruction,
      );
    }
    if (node.kind !== 'compare') writeWrap(code, node.type);
    return code;
  }

  #writeSelect({ condition, whenTrue, whenFalse }: Select): FunctionWriter {
    this.write(whenTrue);
    this.write(whenFalse);
    const code = this.write(condition);
    if (condition.type.kind !== 'vector') return code.write('select');
    return code.write(this.#relaxedSimd ? `${shapeOf(condition.type)}.relaxed_laneselect` : 'v128.bitselect');
  }

  /** V8 builds any other `v128.const` from several instructions at each use, so one load is quicker. */
  #writeLiteral(lanes: readonly Constant[]): FunctionWriter {
    const bytes = lanes.flatMap((lane) => littleEndian(laneTypeOf(lane.type), bitsOf(lane)));
    const fill = ([0, 0xff] as const).find((each) => bytes.every((byte) => byte === each));
    if (fill !== undefined) return this.#code.filled(fill);
    const offset = this.writeAddress(address(this.#layout.literal(bytes), 4));
    return this.#code.write('v128.load', ANY_ALIGNMENT, offset);
  }

  #writeSplat(type: VectorType, value: Expression): FunctionWriter {
    const bits = 8 * type.element.size;
    if (value.kind === 'constant')
      return this.#writeLiteral(Array.from({ length: type.length }, () => value));
    if (value.kind === 'swizzle' && shapeOf(value.operand.type) === shapeOf(type)) {
      return this.write(
        swizzle(
          value.operand,
          Array.from({ length: type.length }, () => value.lanes[0]!),
        ),
      );
    }
    if (value.kind !== 'load' || bits < 32) return this.write(value).write(`${shapeOf(type)}.splat`);
    const offset = this.writeAddress(value.pointer);
    return this.#code.write(`v128.load${bits}_splat`, ANY_ALIGNMENT, offset);
  }

  #writeConstruct(node: Construct): FunctionWriter {
    const { type, operands } = node;
    const code = this.#code;
    if (operands.every((operand) => operand.kind === 'constant')) {
      return this.#writeLiteral(operands);
    }
    const shuffle = shuffleOf(node);
    if (shuffle) {
      const { sources, lanes } = shuffle;
      code.get(this.#frame.localOf(sources[0]!)).get(this.#frame.localOf(sources.at(-1)!));
      return code.write(
        'i8x16.shuffle',
        ...Array.from({ length: 16 }, (_, index) => byteOf(type, lanes, index)),
      );
    }
    const partial = code.newLocal('v128');
    this.#writeSplat(type, operands[0]!);
    operands.forEach((operand, lane) => {
      if (lane === 0) return;
      if (operand.kind !== 'load' || type.element.size < 4) {
        this.write(operand).write(`${shapeOf(type)}.replace_lane`, lane);
        return;
      }
      code.set(partial);
      const offset = this.writeAddress(operand.pointer);
      code.get(partial).write(`v128.load${8 * type.element.size}_lane`, ANY_ALIGNMENT, offset, lane);
    });
    return code;
  }

  #writeSwizzle({ operand, lanes }: Swizzle): FunctionWriter {
    const code = this.write(operand);
    if (lanes.length === 1) return code.write(`${shapeOf(operand.type)}.extract_lane`, lanes[0]!);
    // Lanes past a vector's length may hold anything.
    if (lanes.some((lane, index) => lane !== index))
      writeShuffle(code, (index) => byteOf(operand.type, lanes, index));
    return code;
  }
}
