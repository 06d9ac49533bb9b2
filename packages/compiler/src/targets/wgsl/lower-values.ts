/** Removes the types and operations that WGSL lacks, and pointers as values. */
import * as build from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import type { IntrinsicName } from '../../ir/intrinsics.js';
import type { Block } from '../../ir/statements.js';
import { calleesOf, operandsOf, rewriteFunctions, someExpression, someStatement } from '../../ir/traverse.js';
import {
  BOOL,
  elementOf,
  F32,
  isInteger,
  isNumeric,
  U16,
  U32,
  type ScalarType,
  type VectorType,
} from '../../ir/types.js';
import { accessWords } from '../../passes/access-words.js';
import { BASE_ALIGNMENT } from '../../passes/align-accesses.js';
import { keepCancellations } from '../../passes/keep-cancellations.js';
import { lowerHalves } from '../../passes/lower-halves.js';
import { lowerIntrinsics } from '../../passes/lower-intrinsics.js';
import { optimize } from '../../passes/optimize.js';
import { proveAlignment } from '../../passes/prove-alignment.js';
import { resolvePointers } from '../../passes/resolve-pointers.js';
import { scalarize } from '../../passes/scalarize.js';
import { PAIR, splitLongs } from '../../passes/split-longs.js';
import { splitUnalignedAccesses } from '../../passes/split-unaligned.js';
import { widenNarrowValues } from '../../passes/widen-narrow.js';
import { BUILT_INS } from './spelling.js';

/** Whether the lanes of any value, in `body` or a function that it reaches, pass `test`. */
export function someValue(body: Block, test: (element: ScalarType) => boolean): boolean {
  const passes = ({ type }: Expression): boolean => isNumeric(type) && test(elementOf(type));
  return [{ body }, ...calleesOf(body)].some((each) =>
    someStatement(each.body, (node) => operandsOf(node).some((operand) => someExpression(operand, passes))),
  );
}

function hasVector({ element, length }: VectorType): boolean {
  return element.size === 4 && length <= 4;
}

function hasIntrinsic(name: IntrinsicName, element: ScalarType): boolean {
  if (element.size === 4) return name in BUILT_INS;
  return isInteger(element) && element.size < 4 && (name === 'min' || name === 'max');
}

/** The rest of `f16` is too loose for OpenCL: it divides to 2.5 ulp, and may convert in either direction. */
function isExactOnHalves(node: Expression): boolean {
  return node.kind === 'binary' && node.operator !== '/';
}

/** Needs no feature. Its opposite, `pack2x16float`, is of no use: some devices round it toward zero. */
function decodeHalf(half: Expression): Expression {
  return build.intrinsic('decode_half', [build.convert(U32, build.bitcast(U16, half))], F32);
}

function lowerToWords(body: Block, shaderF16: boolean): Block {
  body = scalarize(rewriteFunctions(body, accessWords), hasVector);
  body = lowerHalves(body, shaderF16 ? isExactOnHalves : undefined, decodeHalf);
  if (someValue(body, ({ size }) => size === 8)) {
    body = lowerIntrinsics(splitLongs(body), hasIntrinsic);
    body = scalarize(body, (type) => type !== PAIR, { wholeAccesses: true });
    // A volatile pair is accessed in two steps, through a new pointer.
    body = rewriteFunctions(body, resolvePointers);
  }
  return optimize(widenNarrowValues(body));
}

export function lowerValues(body: Block, shaderF16: boolean, fastMath: boolean): Block {
  // Optimising comes first, since it takes pointers out of private memory.
  body = proveAlignment(optimize(body, { forLocalMemory: true }), BASE_ALIGNMENT);
  if (!fastMath) body = rewriteFunctions(body, keepCancellations);
  body = scalarize(body, hasVector, { wholeAccesses: true });
  body = splitUnalignedAccesses(body);
  body = lowerIntrinsics(body, hasIntrinsic);
  body = optimize(rewriteFunctions(body, resolvePointers));
  const hasOtherWidths = someValue(body, (element) => element !== BOOL && element.size !== 4);
  return hasOtherWidths ? lowerToWords(body, shaderF16) : body;
}
