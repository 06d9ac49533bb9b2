/** Writes a kernel's functions: its callees, one that runs a group, and `run`, which steps through groups. */
import type { Expression, Variable } from '../../ir/expressions.js';
import type { GroupStatement, SplitKernel } from '../../ir/split-kernel.js';
import type { Atomic, Call, FunctionDefinition, Statement } from '../../ir/statements.js';
import { laneTypeOf, scalarOf } from '../../passes/wasm/instructions.js';
import { LANE_BITS } from '../../passes/wasm/vectorize/lane-bits.js';
import { encodeModule, FunctionWriter, type Label } from './binary.js';
import { Frame, LAUNCH, SCRATCH } from './frame.js';
import { LAUNCH_RECORD, type MemoryLayout } from './memory-layout.js';
import { ANY_ALIGNMENT, writeStore } from './write-access.js';
import { ExpressionWriter } from './write-expression.js';

/** What the engine that will run a module has. */
export interface WasmOptions {
  /** Whether the imported memory is shared between threads. */
  readonly sharedMemory: boolean;
  /** Whether to use relaxed SIMD, which makes `mad` a fused multiply-add where the processor has one. */
  readonly relaxedSimd: boolean;
}

type AnyStatement = Statement | GroupStatement;

/** Where each jump goes. With no label, `return` leaves the function. */
type JumpTargets = Readonly<Partial<Record<'break' | 'continue' | 'return', Label>>>;

const ATOMICS: Readonly<Partial<Record<Atomic['operator'], string>>> = {
  subtract: 'sub',
  exchange: 'xchg',
  compareExchange: 'cmpxchg',
};

class StatementWriter {
  readonly #frame: Frame;
  readonly #expressions: ExpressionWriter;
  readonly #indexOf: (callee: FunctionDefinition) => number;

  constructor(frame: Frame, expressions: ExpressionWriter, indexOf: (callee: FunctionDefinition) => number) {
    this.#frame = frame;
    this.#expressions = expressions;
    this.#indexOf = indexOf;
  }

  writeBlock(block: readonly AnyStatement[], targets: JumpTargets): void {
    for (const statement of block) this.#write(statement, targets);
  }

  #write(statement: AnyStatement, targets: JumpTargets): void {
    const { code } = this.#frame;
    switch (statement.kind) {
      case 'declare':
      case 'assign':
        if (statement.value)
          this.#expressions.write(statement.value).set(this.#frame.localOf(statement.variable));
        break;
      case 'store': {
        const offset = this.#expressions.writeAddress(statement.pointer);
        writeStore(this.#expressions.write(statement.value), statement.value.type, offset);
        break;
      }
      case 'if':
        this.#expressions.write(statement.condition).nest('if', () => {
          this.writeBlock(statement.then, targets);
          if (statement.otherwise.length > 0) code.write('else');
          this.writeBlock(statement.otherwise, targets);
        });
        break;
      case 'loop':
        code.nest('block', (end) =>
          code.nest('loop', (start) => {
            const inner = { ...targets, break: end };
            code.nest('block', (next) => this.writeBlock(statement.body, { ...inner, continue: next }));
            this.writeBlock(statement.continuing, inner);
            code.branch('br', start);
          }),
        );
        break;
      case 'region':
        code.nest('block', (end) => this.writeBlock(statement.body, { return: end }));
        break;
      case 'break':
      case 'continue':
      case 'return': {
        const label = targets[statement.kind];
        if (statement.kind === 'return' && statement.value) this.#expressions.write(statement.value);
        if (label) code.branch('br', label);
        else code.write('return');
        break;
      }
      case 'call':
        return this.#writeCall(statement);
      case 'atomic':
        return this.#writeAtomic(statement);
      case 'fence':
        code.write('atomic.fence', 0);
        break;
      case 'reserve':
      case 'barrier':
        break;
      case 'print':
      case 'collective':
      case 'matrix':
        throw new Error(`A ${statement.kind} statement has not been lowered.`);
    }
  }

  #writeAll(operands: readonly Expression[]): FunctionWriter {
    for (const operand of operands) this.#expressions.write(operand);
    return this.#frame.code;
  }

  #keep(result: Variable | undefined): void {
    if (result) this.#frame.code.set(this.#frame.localOf(result));
    else this.#frame.code.write('drop');
  }

  #writeCall({ callee, operands, result }: Call): void {
    if (callee.name === LANE_BITS.name) {
      this.#writeAll(operands).write('i32x4.bitmask');
    } else {
      this.#frame.code.get(LAUNCH).get(SCRATCH);
      this.#writeAll(operands).write('call', this.#indexOf(callee));
    }
    if (callee.result) this.#keep(result);
  }

  #writeAtomic({ operator, operands, result }: Atomic): void {
    const { type } = operands[1]!;
    const offset = this.#expressions.writeAddress(operands[0]!);
    const instruction = `${laneTypeOf(type)}.atomic.rmw.${ATOMICS[operator] ?? operator}`;
    this.#writeAll(operands.slice(1)).write(instruction, Math.log2(scalarOf(type).size), offset);
    this.#keep(result);
  }
}

/**
 * V8 optimises a function only for its later calls, never the one in progress. So `run`, which may last for a
 * whole launch, does nothing but call the function for a group.
 */
function writeRun(groupFunction: number): FunctionWriter {
  const code = new FunctionWriter('run', ['i32', 'i32', 'i32', 'i32', 'i32', 'i32'], []);
  const [x, y, z, count] = [2, 3, 4, 5];
  const step = (local: number, by: number): FunctionWriter =>
    code.get(local).i32(by).write('i32.add').set(local);
  code.nest('loop', (next) => {
    code.get(count).nest('if', () => {
      code.get(LAUNCH).get(SCRATCH).get(x).get(y).get(z).write('call', groupFunction);
      step(count, -1);
      [x, y].forEach((id, axis) => {
        step(id, 1).get(id);
        code.get(LAUNCH).write('i32.load', ANY_ALIGNMENT, LAUNCH_RECORD.groupCounts + 4 * axis);
        code.write('i32.lt_u').branch('br_if', next).i32(0).set(id);
      });
      step(z, 1).branch('br', next);
    });
  });
  return code;
}

/** A function whose body may hold regions, each of which stands for one turn. */
interface GroupFunction extends Pick<FunctionDefinition, 'name' | 'parameters' | 'result'> {
  readonly body: readonly AnyStatement[];
}

export function writeModule(
  { name, groupIds, body }: SplitKernel,
  layout: MemoryLayout,
  options: WasmOptions,
): Uint8Array<ArrayBuffer> {
  const functions: FunctionWriter[] = [];
  const indices = new Map<GroupFunction, number>();
  const indexOf = (definition: GroupFunction): number => {
    if (!indices.has(definition)) {
      const frame = new Frame(definition.name, definition.parameters, definition.result);
      const expressions = new ExpressionWriter(frame, layout, options.relaxedSimd);
      new StatementWriter(frame, expressions, indexOf).writeBlock(definition.body, {});
      // C lets a function run off its end, with an unspecified result: that of a local never set.
      if (definition.result) frame.code.get(frame.localOf({ name: 'unspecified', type: definition.result }));
      indices.set(definition, functions.push(frame.finish()) - 1);
    }
    return indices.get(definition)!;
  };
  const run = writeRun(indexOf({ name, parameters: groupIds!, body }));
  return encodeModule([...functions, run], options.sharedMemory);
}
