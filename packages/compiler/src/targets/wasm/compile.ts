/** The passes from a bound kernel to a module, in order. */
import type { BoundKernel } from '../../ir/kernel.js';
import type { Block, FunctionDefinition } from '../../ir/statements.js';
import { calleesOf, walkStatements } from '../../ir/traverse.js';
import { codeSize } from '../../passes/code-size.js';
import { orderHandOvers } from '../../passes/hand-overs/order.js';
import { inlineCalls } from '../../passes/inline.js';
import { lowerIntrinsics } from '../../passes/lower-intrinsics.js';
import { optimize } from '../../passes/optimize.js';
import { groupFunctionOf, type Vectorization } from '../../passes/wasm/group-function.js';
import { lowerHalves } from '../../passes/lower-halves.js';
import { hasIntrinsic } from '../../passes/wasm/legalize.js';
import { MemoryLayout } from './memory-layout.js';
import { writeModule, type WasmOptions } from './write-module.js';

/** A module, and the memory that it needs besides its buffers. */
export interface WasmKernel {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** How much memory each thread needs for local memory and private values. */
  readonly scratchBytes: number;
  /** The program's constant data, for the driver to put in memory. */
  readonly constants: Uint8Array;
}

const INLINING_BUDGET = 20_000;

/** Only inlined code is vectorised. Functions that add least go first, while the budget lasts. */
function worthInlining(body: Block): Set<FunctionDefinition> {
  const sizes = new Map<FunctionDefinition, number>();
  const growth = new Map<FunctionDefinition, number>();
  const expandedSize = (block: Block): number => {
    let total = codeSize(block);
    walkStatements(block, (statement) => {
      if (statement.kind !== 'call') return;
      const size = sizes.get(statement.callee)!;
      growth.set(statement.callee, (growth.get(statement.callee) ?? 0) + size);
      total += size;
    });
    return total;
  };
  for (const callee of calleesOf(body)) sizes.set(callee, expandedSize(callee.body));
  expandedSize(body);
  let spent = 0;
  const chosen = [...growth]
    .sort(([, a], [, b]) => a - b)
    .filter(([, added]) => (spent += added) <= INLINING_BUDGET);
  return new Set(chosen.map(([callee]) => callee));
}

export function compileKernel(
  kernel: BoundKernel,
  options: WasmOptions,
  vectorization: Vectorization,
): WasmKernel {
  const lowered = lowerHalves(lowerIntrinsics(orderHandOvers(kernel).kernel.body, hasIntrinsic));
  const inlined = worthInlining(lowered);
  const body = optimize(
    inlineCalls(lowered, (callee) => inlined.has(callee)),
    { forLocalMemory: true },
  );
  const group = groupFunctionOf({ ...kernel, body }, vectorization, options.sharedMemory);
  const layout = new MemoryLayout(kernel);
  const bytes = writeModule(group, layout, options);
  return { bytes, scratchBytes: layout.scratchBytes, constants: layout.constants() };
}
