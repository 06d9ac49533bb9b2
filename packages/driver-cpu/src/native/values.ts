/** How the arguments of a launch look to a JavaScript function. */
import { decodeFloat, FORMATS, type NumberName } from '@warpline/compiler/unstable/formats';
import type { ValueLayout } from '@warpline/core/driver';

/** A `half` or `bf16` array is its bits, as it is everywhere on the host. */
function arrayOf(
  scalar: NumberName,
  buffer: ArrayBufferLike,
  byteOffset: number,
  length: number,
): ArrayBufferView & ArrayLike<number | bigint> {
  return new globalThis[`${FORMATS[scalar].js}Array`](buffer as ArrayBuffer, byteOffset, length);
}

/** An array of the pointee's scalars over `bytes`. A struct or `void` stays bytes. */
export function arrayOver(bytes: Uint8Array, pointee: ValueLayout | undefined): ArrayBufferView {
  if (pointee?.kind === 'vector' || pointee?.kind === 'array') return arrayOver(bytes, pointee.element);
  if (pointee?.kind !== 'scalar') return bytes;
  const { buffer, byteOffset, length } = bytes;
  return arrayOf(pointee.scalar, buffer, byteOffset, Math.floor(length / pointee.size));
}

/** A number or a `bigint` for a scalar, an array for a vector, and an object for a struct. */
export function valueAt(block: Uint8Array<ArrayBuffer>, offset: number, layout: ValueLayout): unknown {
  switch (layout.kind) {
    case 'scalar': {
      const stored = arrayOf(layout.scalar, block.buffer, block.byteOffset + offset, 1)[0];
      const format = FORMATS[layout.scalar];
      return format.storage === layout.scalar ? stored : decodeFloat(format, Number(stored));
    }
    case 'vector':
    case 'array': {
      const { length, element } = layout;
      return Array.from({ length }, (_, index) => valueAt(block, offset + index * element.size, element));
    }
    case 'struct':
    case 'union':
      return Object.fromEntries(
        layout.fields.map((field) => [field.name, valueAt(block, offset + field.offset, field.layout)]),
      );
  }
}
