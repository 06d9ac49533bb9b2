import type { Precision } from '@warpline/kit';
import { kernelCode } from '../frame/kernel-code.js';

/** The bits in a real number's significand. */
export const digitsOf = ({ realDtype }: Precision): number => (realDtype === 'f32' ? 24 : 53);

/** A literal of the kernel's `real` for 2 to the `exponent`. */
export function powerOfTwo({ realDtype }: Precision, exponent: number): string {
  return `0x1p${exponent}${realDtype === 'f32' ? 'f' : ''}`;
}

/** `kernelCode`, with `ROUNDOFF`, `NEGLIGIBLE` and products with a conjugate. */
export function arithmeticCode(precision: Precision): string {
  const digits = digitsOf(precision);
  return `${kernelCode(precision)}
    #define ROUNDOFF ${powerOfTwo(precision, -digits)}
    // A squared length that is far below rounding in a matrix of norm 1, and far above underflow.
    #define NEGLIGIBLE ${powerOfTwo(precision, digits === 24 ? -80 : -212)}
    value times_conjugate(value a, value b) { return multiply(a, conjugate(b)); }
    real real_product(value a, value b) { return real_part(times_conjugate(a, b)); }`;
}
