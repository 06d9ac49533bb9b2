/** `vload` and `vstore`, in all their forms. */
import { load, store } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import {
  BOOL,
  elementOf,
  F16,
  F32,
  F64,
  sizeOf,
  U16,
  vectorOf,
  withElement,
  type NumericType,
  type ScalarType,
} from '../../../ir/types.js';
import { apply, cast } from '../check/arithmetic.js';
import { advance, elementPlace, retarget } from '../check/places.js';
import { isIntegerScalar } from '../check/types.js';
import { builtin, type Builtin, type BuiltinCall } from './call.js';
import type { Rounding } from './conversions.js';
import { encodeHalf } from './half-bits.js';

interface Form {
  readonly lanes: number;
  readonly half: boolean;
  /** Whether the data is laid out and aligned as an array of vectors. */
  readonly aligned: boolean;
  readonly rounding: Rounding;
}

/** The last two arguments say where the data is. `stored` is the type that its elements are accessed as. */
function locate(
  call: BuiltinCall,
  { lanes, half, aligned }: Form,
  access: 'read' | 'write',
  stored?: ScalarType,
): { type: NumericType; pointer: Expression; alignment: number } {
  const last = call.operands.length - 1;
  const given = call.pointee(last, access);
  // As any C function would, the `half` forms convert a pointer of another type.
  const place = half ? elementPlace(given, U16, 0) : given;
  if (place.type.kind !== 'scalar' || place.type === BOOL)
    call.mismatch('the last argument must point to scalar values');
  const element = stored ?? place.type;
  const type = lanes === 1 ? element : vectorOf(element, lanes);
  const { sizeType } = call.context.unit;
  const offset = call.argument(last - 1, isIntegerScalar(call.typeOf(last - 1)) ? undefined : sizeType);
  const pointer =
    lanes === 3 && !aligned
      ? retarget(advance(place.pointer, apply('*', cast(sizeType, offset), 3)), type)
      : advance(retarget(place.pointer, type), offset);
  return { type, pointer, alignment: aligned ? sizeOf(type) : element.size };
}

/** Every target can convert halves, whether or not it computes with them. */
function vload(call: BuiltinCall, form: Form): Expression {
  const { pointer, alignment } = locate(call, form, 'read', form.half ? F16 : undefined);
  const data = load(pointer, call.span, alignment);
  return form.half ? cast(F32, data) : data;
}

function vstore(call: BuiltinCall, form: Form): void {
  const source = elementOf(call.typeOf(0)) === F64 ? F64 : F32;
  const native = form.rounding === 'rte' && source === F32;
  const { type, pointer, alignment } = locate(
    call,
    form,
    'write',
    form.half ? (native ? F16 : U16) : undefined,
  );
  let data: Expression;
  if (form.half) {
    const wide = call.argument(0, withElement(type, source));
    data = native ? cast(F16, wide) : encodeHalf(call, wide, form.rounding);
  } else data = call.argument(0, type);
  call.context.emit(store(pointer, data, call.span, alignment));
}

export function vectorDataBuiltin(name: string): Builtin | undefined {
  const match = /^v(load|store)(?:(a?)(_half)|(?=\d))(2|3|4|8|16)?(?:_(rt[ezpn]))?$/.exec(name);
  if (!match) return undefined;
  const [, verb, aligned, half, lanes = 1, rounding] = match;
  if (rounding && (verb === 'load' || !half)) return undefined;
  const form = {
    lanes: Number(lanes),
    half: Boolean(half),
    aligned: Boolean(aligned),
    rounding: (rounding ?? 'rte') as Rounding,
  };
  return verb === 'load' ? builtin(2, (call) => vload(call, form)) : builtin(3, (call) => vstore(call, form));
}
