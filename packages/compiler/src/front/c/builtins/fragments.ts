/** The functions on fragments. */
import { retarget } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import {
  fitsShape,
  fragmentAt,
  matrixAlignmentOf,
  memoryElementOf,
  slotTypeOf,
  type Fragment,
  type MatrixShape,
} from '../../../ir/fragments.js';
import type { MatrixOperation } from '../../../ir/statements.js';
import { BF16, typeName, U32 } from '../../../ir/types.js';
import { builtin, type Builtin, type BuiltinCall, type Builtins } from './call.js';

function fragmentArgument(
  call: BuiltinCall,
  index: number,
  access: 'read' | 'write',
): [Expression, Fragment] {
  const { type, pointer, space = 'private' } = call.pointee(index, access);
  if (type.kind !== 'struct' || !type.ir.fragment || space !== 'private')
    call.mismatch(`argument ${index + 1} must be the address of a fragment in private memory`);
  return [pointer, type.ir.fragment];
}

function emit(
  call: BuiltinCall,
  operator: MatrixOperation['operator'],
  operands: Expression[],
  transposed = false,
): void {
  call.context.emit({
    kind: 'matrix',
    operator,
    operands,
    transposed,
    alignment: matrixAlignmentOf(fragmentAt(operands[0]!), transposed),
    span: call.span,
  });
}

function transfer(operator: 'load' | 'store', transposed: boolean): Builtin {
  return builtin(3, (call) => {
    const [address, fragment] = fragmentArgument(call, 0, operator === 'load' ? 'write' : 'read');
    const { type, pointer, space } = call.pointee(1, operator === 'load' ? 'read' : 'write');
    const element = fragment.element === 'bf16' ? BF16 : memoryElementOf(fragment);
    if (operator === 'store' && fragment.role !== 'c') call.mismatch('only a fragment_c can be stored');
    if (type !== element || (space !== 'global' && space !== 'local'))
      call.mismatch(`argument 2 must point at ${typeName(element)} in global or local memory`);
    const memory = element === BF16 ? retarget(pointer, memoryElementOf(fragment)) : pointer;
    emit(call, operator, [address, memory, call.argument(2, U32)], transposed);
  });
}

export const fragmentBuiltins = (): Builtins => ({
  fragment_fill: builtin(2, (call) => {
    const [address, fragment] = fragmentArgument(call, 0, 'write');
    if (fragment.role !== 'c') call.mismatch('only a fragment_c can be filled');
    emit(call, 'fill', [address, call.argument(1, slotTypeOf(fragment))]);
  }),
  fragment_load: transfer('load', false),
  fragment_load_transposed: transfer('load', true),
  fragment_store: transfer('store', false),
  fragment_store_transposed: transfer('store', true),
  fragment_multiply_add: builtin(3, (call) => {
    const given = [0, 1, 2].map((index) => fragmentArgument(call, index, index === 0 ? 'write' : 'read'));
    const [c, a, b] = given.map(([, fragment]) => fragment) as [Fragment, Fragment, Fragment];
    if (c.role + a.role + b.role !== 'cab')
      call.mismatch('it takes a fragment_c, a fragment_a and a fragment_b');
    const shape = { input: a.element as MatrixShape['input'], m: a.rows, n: b.cols, k: a.cols };
    if (!fitsShape(b, shape) || !fitsShape(c, shape))
      call.mismatch('their sizes or element types do not make a product');
    emit(
      call,
      'multiply',
      given.map(([address]) => address),
    );
  }),
});
