import type { Storage } from '../../ir/expressions.js';
import { arrayOf, F16, F32, F64, integerOf, sizeOf, type ScalarType, type Type } from '../../ir/types.js';
import { literal } from './literals.js';

const VALUES_PER_LINE = 8;

export interface ConstantData {
  /** The type that it is declared with, which is words where its own has no plain initialiser. */
  readonly type: Type;
  readonly initializer: string;
}

function valueAt(bytes: DataView, offset: number, type: ScalarType): number | bigint {
  if (type === F32) return bytes.getFloat32(offset, true);
  if (type === F64) return bytes.getFloat64(offset, true);
  const { category, size } = type;
  let bits = 0n;
  for (let index = size - 1; index >= 0; index--)
    bits = (bits << 8n) | BigInt(bytes.getUint8(offset + index));
  return category === 'signed' ? BigInt.asIntN(size * 8, bits) : bits;
}

export function describeConstantData(
  { type, contents, alignment }: Storage,
  longSuffix: string,
): ConstantData {
  const bytes = new DataView(contents!.buffer, contents!.byteOffset, contents!.byteLength);
  const valuesAs = (scalar: ScalarType): (number | bigint)[] =>
    Array.from({ length: bytes.byteLength / scalar.size }, (_, index) =>
      valueAt(bytes, index * scalar.size, scalar),
    );
  const describe = (declared: Type, scalar: ScalarType): ConstantData => {
    const texts = valuesAs(scalar).map((value) => literal(scalar, value, longSuffix).text);
    if (declared.kind === 'scalar') return { type: declared, initializer: texts[0]! };
    const lines = Array.from({ length: Math.ceil(texts.length / VALUES_PER_LINE) }, (_, line) =>
      texts.slice(line * VALUES_PER_LINE, (line + 1) * VALUES_PER_LINE).join(', '),
    );
    return { type: declared, initializer: `{\n  ${lines.join(',\n  ')}\n}` };
  };

  let element = type;
  while (element.kind === 'array') element = element.element;
  if (
    element.kind === 'scalar' &&
    element !== F16 &&
    valuesAs(element).every((value) => Number.isFinite(Number(value)))
  ) {
    return describe(type, element);
  }
  const sizes = sizeOf(type) | alignment | 4;
  const word = integerOf(sizes & -sizes, false);
  return describe(arrayOf(word, sizeOf(type) / word.size), word);
}
