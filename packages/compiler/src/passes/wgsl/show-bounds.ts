/**
 * Makes it plain to the WGSL compiler that indices into local memory are in range.
 *
 * WebGPU clamps each index that it cannot prove safe, and a clamp on `tile[i + 33]` also keeps the 33 from being folded
 * into the instruction: several operations for every load of an unrolled inner loop. Where `i` is known to be at most
 * some `n` that keeps the access inside, this writes `tile[min(i, n) + 33]`. That changes no value, the one `min`
 * serves all the accesses around `i`, and the compiler can prove the rest.
 *
 * Assumes resolved pointers, and that nothing is folded afterwards. Guarantees the same addresses.
 */
import * as build from '../../ir/build.js';
import type { Binary, Expression, Variable } from '../../ir/expressions.js';
import type { BoundKernel, Size3 } from '../../ir/kernel.js';
import type { Block } from '../../ir/statements.js';
import { rewriteAccesses } from '../../ir/traverse.js';
import { I32, sizeOf, U32, type PointerType } from '../../ir/types.js';
import { addOffsets, countOf, fixedOffset, scaledOffset, unitOf } from '../byte-offset.js';
import { locate, pointerAt } from '../resolve-pointers.js';
import { settleVariables } from '../settle.js';

/** A 32-bit integer from 0 to `max` that has no bits outside `bits`. The bits bound a toggle such as `i ^= 264`. */
interface Bound {
  readonly max: number;
  readonly bits: number;
}

const ZERO: Bound = { max: 0, bits: 0 };
const UNKNOWN: Bound = { max: Infinity, bits: -1 };

/** A variable that grows more often than this is taken for a counter. */
const MAX_GROWTHS = 4;

function atMost(max: number, bits = 2 ** (32 - Math.clz32(max)) - 1): Bound {
  return max < 2 ** 31 ? { max: Math.min(max, bits), bits } : UNKNOWN;
}

function either(a: Bound, b: Bound): Bound {
  return atMost(Math.max(a.max, b.max), a.bits | b.bits);
}

function boundOfBinary({ operator, right }: Binary, a: Bound, b: Bound): Bound {
  if (operator === '&') return atMost(Math.min(a.max, b.max), a.bits & b.bits);
  if (a === UNKNOWN || b === UNKNOWN) return UNKNOWN;
  if (operator === '+') return atMost(a.max + b.max);
  if (operator === '*') return atMost(a.max * b.max);
  if (operator === '|' || operator === '^') return atMost(a.max + b.max, a.bits | b.bits);
  if (right.kind !== 'constant' || b.max === 0) return UNKNOWN;
  if (operator === '/') return atMost(Math.floor(a.max / b.max));
  if (operator === '%') return atMost(Math.min(a.max, b.max - 1));
  if (operator === '>>') return atMost(a.max >> b.max);
  return operator === '<<' ? atMost(a.max * 2 ** b.max) : UNKNOWN;
}

/** Bounds integer expressions by every value that their variables are given, wherever that happens. */
function analyzeBounds(block: Block, localSize: Size3): (node: Expression) => Bound {
  const variables = new Map<Variable, Bound & { readonly growths: number }>();
  const boundOf = (node: Expression): Bound => {
    if (node.type !== U32 && node.type !== I32) return UNKNOWN;
    switch (node.kind) {
      case 'constant':
        return node.value < 0 ? UNKNOWN : atMost(Number(node.value), Number(node.value));
      case 'read': {
        const { max, bits } = variables.get(node.variable) ?? ZERO;
        return atMost(max, bits);
      }
      case 'workItem':
        return node.query === 'localId' ? atMost(localSize[node.axis] - 1) : UNKNOWN;
      case 'convert':
        return boundOf(node.operand);
      case 'select':
        return either(boundOf(node.whenTrue), boundOf(node.whenFalse));
      case 'binary':
        return boundOfBinary(node, boundOf(node.left), boundOf(node.right));
      default:
        return UNKNOWN;
    }
  };

  settleVariables(block, (variable, statement) => {
    const given = statement.kind === 'assign' || statement.kind === 'declare';
    const old = variables.get(variable) ?? { ...ZERO, growths: 0 };
    const bound = either(old, given ? (statement.value ? boundOf(statement.value) : ZERO) : UNKNOWN);
    if (bound.max === old.max && bound.bits === old.bits) return false;
    variables.set(variable, { ...(old.growths < MAX_GROWTHS ? bound : UNKNOWN), growths: old.growths + 1 });
    return true;
  });
  return boundOf;
}

export function showBounds(kernel: BoundKernel): BoundKernel {
  const boundOf = analyzeBounds(kernel.body, kernel.localSize);
  const bounded = (pointer: Expression): Expression => {
    const { storage, offset, unit } = locate(pointer);
    if (storage.space !== 'local' || offset.terms.length === 0 || offset.fixed <= 0) return pointer;
    const varying = { terms: offset.terms, fixed: 0 };
    const step = unitOf(varying);
    const count = countOf(varying, step);
    const { max } = boundOf(count);
    if (max * step + offset.fixed >= sizeOf(storage.type)) return pointer;
    const shown = scaledOffset(build.intrinsic('min', [count, build.constant(U32, max)]), step);
    const index = countOf(addOffsets(shown, fixedOffset(offset.fixed)), unit);
    return pointerAt(storage, index, unit, pointer.type as PointerType);
  };
  return {
    ...kernel,
    body: rewriteAccesses(kernel.body, (access) => ({ ...access, pointer: bounded(access.pointer) })),
  };
}
