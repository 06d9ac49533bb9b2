/**
 * Makes every load and store one of 32-bit words, for memory that has no other unit.
 *
 * Assumes resolved pointers, and aligned accesses of at most 16 bytes whose lanes, unless they are words already,
 * number a power of two. Values keep their types, by bitcasts. A store of less than a word updates the word, and does
 * so atomically where other work-items may own the rest of it. Guarantees that no access has lanes of another size.
 */
import * as build from '../ir/build.js';
import type { Access, Expression, Load } from '../ir/expressions.js';
import type { Block, Store } from '../ir/statements.js';
import { rewrite, type Emitter } from '../ir/traverse.js';
import {
  elementOf,
  integerOf,
  sizeOf,
  U32,
  vectorOf,
  type NumericType,
  type PointerType,
  type ValueType,
} from '../ir/types.js';
import { countOf } from './byte-offset.js';
import { locate, pointerAt } from './resolve-pointers.js';

function isOfWords(type: ValueType): boolean {
  return elementOf(type as NumericType).size === 4;
}

/** The unsigned integers that have the same bits. */
function bitsFor(type: ValueType): NumericType {
  const size = sizeOf(type);
  return size > 4 ? vectorOf(U32, size / 4) : integerOf(size, false);
}

/** The word that holds a smaller access, and the number of bits below the access in it. */
function findWord({ pointer }: Access, before: Emitter): { pointer: Expression; shift: Expression } {
  const { storage, offset } = locate(pointer);
  const terms = offset.terms.map((term) => ({ ...term, value: before.share(term.value, 'index') }));
  const byte = countOf({ terms: terms.filter(({ scale }) => scale % 4 !== 0), fixed: offset.fixed & 3 }, 1);
  const type = { ...(pointer.type as PointerType), pointee: U32 };
  return {
    pointer: pointerAt(storage, countOf({ ...offset, terms }, 4), 4, type),
    shift: build.binary('*', build.binary('&', byte, build.constant(U32, 3)), build.constant(U32, 8)),
  };
}

function loadWords(node: Load, before: Emitter): Expression {
  const type = bitsFor(node.type);
  if (sizeOf(type) >= 4)
    return build.bitcast(node.type, { ...node, type, pointer: build.retarget(node.pointer, type) });
  const { pointer, shift } = findWord(node, before);
  const word = { ...node, type: U32, pointer, alignment: 4 };
  return build.bitcast(node.type, build.convert(type, build.binary('>>', word, shift)));
}

function storeWords(node: Store, before: Emitter): Block {
  const type = bitsFor(node.value.type);
  const value = build.bitcast(type, node.value);
  if (sizeOf(type) >= 4) return [{ ...node, pointer: build.retarget(node.pointer, type), value }];

  const { span } = node;
  const { pointer, shift: bitsBelow } = findWord(node, before);
  const shift = before.share(bitsBelow, 'shift');
  const ones = before.share(build.binary('<<', build.convert(U32, value), shift), 'bits');
  const others = build.unary('not', build.binary('<<', build.constant(U32, 256 ** sizeOf(type) - 1), shift));
  if ((pointer.type as PointerType).space === 'private') {
    const rest = build.binary('&', build.load(pointer, span), others);
    return [build.store(pointer, build.binary('|', rest, ones), span)];
  }
  // Only the bits that must be zero are cleared, so work-items that store the same value never show another.
  return [
    { kind: 'atomic', operator: 'and', operands: [pointer, build.binary('|', others, ones)], span },
    { kind: 'atomic', operator: 'or', operands: [pointer, ones], span },
  ];
}

export function accessWords(block: Block): Block {
  return rewrite(block, {
    expression: (node, before) =>
      node.kind === 'load' && !isOfWords(node.type) ? loadWords(node, before) : node,
    statement: (node, before) =>
      node.kind === 'store' && !isOfWords(node.value.type) ? storeWords(node, before) : node,
  });
}
