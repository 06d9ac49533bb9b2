/** From any dtype to any other, but for complex to real. Each rounds once. */
import { formatOf, sizeOf, type Dtype } from '@warpline/core';
import { restateFunction } from '@warpline/core/kernel';
import { isComplex, isInteger } from '../dtypes.js';
import { builtIn, valueTypeOf, type ElementFunction } from './elements.js';

/** Defines `name`, between the `valueTypeOf` the two. A 16-bit float may be left for its store to round. */
export function conversionCode(name: string, from: Dtype, to: Dtype): string {
  const define = (result: string): string =>
    `${valueTypeOf(to)} ${name}(${valueTypeOf(from)} x) { return ${result}; }`;
  const { typeName, category } = formatOf(to);
  if (isComplex(to))
    return define(isComplex(from) ? `convert_${typeName}2(x)` : `(${typeName}2)((${typeName})x, 0)`);
  const isWhole = isInteger(from);
  // C leaves a float outside an integer's range undefined, and would round a double to `float` on its way to 16 bits.
  if (!isWhole && !isComplex(from) && (category !== 'float' || (from === 'f64' && sizeOf(to) === 2)))
    return restateFunction((x: number) => x, { name, parameters: [from], returns: to }).source;
  // An integer that `float` would round is too large for `half`.
  return define(to === 'f16' || (to === 'bf16' && !isWhole) ? 'x' : `(${typeName})x`);
}

const converter = /* @__PURE__ */ builtIn(([from], to) => conversionCode('apply', from!, to));

export function conversion(from: Dtype, to: Dtype): ElementFunction {
  return converter([from], to);
}
