/** The math functions that are intrinsics, or a short formula of them. */
import { intrinsic } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import { arityOf, FLOAT_INTRINSICS, NATIVE_INTRINSICS, type IntrinsicName } from '../../../ir/intrinsics.js';
import { elementOf, F16, F32, F64, I32, withElement, type ScalarType } from '../../../ir/types.js';
import { apply, bitsOf, choose, elementType, reinterpret, test } from '../check/arithmetic.js';
import { builtin, family, generic, repeating, type Builtin, type Builtins } from './call.js';
import { encodingOf } from './float-bits.js';

const NAN_TYPES: Readonly<Record<string, ScalarType>> = { u16: F16, u32: F32, u64: F64 };

export function math(name: IntrinsicName, ...operands: Expression[]): Expression {
  return intrinsic(name, operands);
}

/** With fast math, `f32` gets the hardware's version where there is one. */
function accurate(name: IntrinsicName): Builtin {
  const fast = NATIVE_INTRINSICS.find((candidate) => candidate === `native_${name}`);
  return builtin(arityOf(name), (call) => {
    const operands = call.unified('float');
    const { fastMath, correctlyRounded } = call.context.unit.settings;
    const relaxed = fastMath && elementType(operands[0]!) === F32 && !(correctlyRounded && name === 'sqrt');
    return intrinsic(fast && relaxed ? fast : name, operands);
  });
}

/** `fast` is the hardware's `f32` version of a function. Other types get the accurate one. */
function approximate(fast: (typeof NATIVE_INTRINSICS)[number]): Builtin {
  const name = fast.slice('native_'.length);
  return builtin(arityOf(fast), (call) => {
    const operands = call.unified('float');
    const [x, y] = operands as [Expression, Expression];
    if (call.name === fast && elementType(x) === F32) return intrinsic(fast, operands);
    if (name === 'divide') return apply('/', x, y);
    return name === 'recip' ? apply('/', 1, x) : intrinsic(name as IntrinsicName, operands);
  });
}

function withExponent(name: IntrinsicName): Builtin {
  return builtin(2, (call) => {
    const x = call.unified('float', 1)[0]!;
    return math(name, x, call.argument(1, withElement(x.type, I32)));
  });
}

function byMagnitude(operator: '<' | '>', tie: IntrinsicName): Builtin {
  return repeating('float', 2, (call, x, y) => {
    const [a, b] = [call.share(math('fabs', x)), call.share(math('fabs', y))];
    return choose(test(operator, a, b), x, choose(test(operator, b, a), y, math(tie, x, y)));
  });
}

export const mathBuiltins = (): Builtins => ({
  ...family(FLOAT_INTRINSICS, accurate),
  ...family(['ldexp', 'pown', 'rootn'], withExponent),
  ...family(NATIVE_INTRINSICS, approximate),
  // `half_` promises 8192 ulp over a range where the hardware's versions promise nothing.
  ...Object.fromEntries(NATIVE_INTRINSICS.map((name) => [name.replace('native', 'half'), approximate(name)])),
  ilogb: generic('float', 1, (_, x) => intrinsic('ilogb', [x], withElement(x.type, I32))),
  maxmag: byMagnitude('>', 'fmax'),
  minmag: byMagnitude('<', 'fmin'),
  nan: generic('integer', 1, (call, code) => {
    const type =
      NAN_TYPES[elementOf(call.typeOf(0)).name.replace('i', 'u')] ??
      call.mismatch('it takes a ushort, uint or ulong');
    const { nan, normal } = encodingOf(type);
    const payload = apply('&', bitsOf(code), normal - 1n);
    return reinterpret(withElement(code.type, type), apply('|', payload, nan));
  }),
});
