/** Checks JavaScript values and stores them with C's layout. */
import { encodeFloat, FORMATS } from '@warpline/compiler/unstable/formats';
import type { ValueLayout } from '@warpline/compiler';
import { DTYPES, type Dtype, type Scalar } from '../dtype.js';
import { describe, invalidArgument, type WarplineError } from '../errors.js';

export type Packer = (value: unknown) => void;

type ScalarName = Extract<ValueLayout, { kind: 'scalar' }>['scalar'];

function mismatch(label: string, value: unknown, wanted: string): WarplineError {
  return invalidArgument(`${label} is ${describe(value)}. Pass ${wanted}.`);
}

function floatPacker(scalar: ScalarName, view: DataView, offset: number, label: string): Packer {
  return (value) => {
    if (typeof value !== 'number') throw mismatch(label, value, 'a number');
    if (scalar === 'f32') view.setFloat32(offset, value, true);
    else if (scalar === 'f64') view.setFloat64(offset, value, true);
    else view.setUint16(offset, encodeFloat(FORMATS[scalar], value), true);
  };
}

function integerPacker(scalar: ScalarName, view: DataView, offset: number, label: string): Packer {
  const bits = DTYPES[scalar].size * 8;
  const least = FORMATS[scalar].category === 'signed' ? -(2 ** (bits - 1)) : 0;
  const most = least + 2 ** bits - 1;
  return (value) => {
    if (typeof value !== 'number' || !Number.isInteger(value) || value < least || value > most) {
      throw mismatch(label, value, `a whole number from ${least} to ${most}`);
    }
    if (bits === 32) view.setInt32(offset, value, true);
    else if (bits === 16) view.setInt16(offset, value, true);
    else view.setInt8(offset, value);
  };
}

function longPacker(scalar: ScalarName, view: DataView, offset: number, label: string): Packer {
  const least = scalar === 'i64' ? -(2n ** 63n) : 0n;
  const most = least + 2n ** 64n - 1n;
  return (value) => {
    if (typeof value === 'number' && Number.isSafeInteger(value) && (value >= 0 || scalar === 'i64')) {
      setLong(view, offset, value);
    } else if (typeof value === 'bigint' && value >= least && value <= most) {
      view.setBigInt64(offset, value, true);
    } else {
      throw mismatch(label, value, `a safe integer or a bigint from ${least} to ${most}`);
    }
  };
}

/** Stores a safe integer in 64 bits without making a bigint. */
export function setLong(view: DataView, offset: number, value: number): void {
  view.setInt32(offset, value, true);
  view.setInt32(offset + 4, Math.floor(value / 2 ** 32), true);
}

function scalarPacker(scalar: ScalarName, view: DataView, offset: number, label: string): Packer {
  if (FORMATS[scalar].category === 'float') return floatPacker(scalar, view, offset, label);
  return (DTYPES[scalar].size === 8 ? longPacker : integerPacker)(scalar, view, offset, label);
}

function listPacker(elements: readonly Packer[], label: string): Packer {
  return (value) => {
    const list = (Array.isArray(value) || ArrayBuffer.isView(value) ? value : []) as ArrayLike<unknown>;
    if (list.length !== elements.length) throw mismatch(label, value, `an array of ${elements.length}`);
    for (let index = 0; index < elements.length; index++) elements[index]!(list[index]);
  };
}

function recordPacker(fields: ReadonlyMap<string, Packer>, union: boolean, label: string): Packer {
  const [names, packers] = [[...fields.keys()], [...fields.values()]];
  const wanted = `an object with ${union ? 'one' : 'each'} of the fields ${names.join(', ')}`;
  return (value) => {
    if (typeof value !== 'object' || value === null) throw mismatch(label, value, wanted);
    let count = 0;
    // Callers nearly always write the fields in order, and `for in` reads each value without a lookup.
    for (const name in value) {
      const pack = names[count] === name ? packers[count] : fields.get(name);
      if (!pack) throw invalidArgument(`${label} has the unknown field ${describe(name)}. Pass ${wanted}.`);
      pack((value as Record<string, unknown>)[name]);
      count++;
    }
    if (count !== (union ? 1 : names.length)) {
      throw invalidArgument(`${label} has the fields {${Object.keys(value).join(', ')}}. Pass ${wanted}.`);
    }
  };
}

/** A function that stores a value at `offset`. Its errors begin with `label`. */
export function createPacker(layout: ValueLayout, view: DataView, offset: number, label: string): Packer {
  switch (layout.kind) {
    case 'scalar':
      return scalarPacker(layout.scalar, view, offset, label);
    case 'vector':
    case 'array': {
      const { element, length } = layout;
      const packers = Array.from({ length }, (_, index) =>
        createPacker(element, view, offset + index * element.size, `${label}[${index}]`),
      );
      return listPacker(packers, label);
    }
    case 'struct':
    case 'union': {
      const fields = layout.fields.map((field): [string, Packer] => [
        field.name,
        createPacker(field.layout, view, offset + field.offset, `${label}.${field.name}`),
      ]);
      const pack = recordPacker(new Map(fields), layout.kind === 'union', label);
      if (layout.kind === 'struct') return pack;
      const bytes = new Uint8Array(view.buffer, offset, layout.size);
      return (value) => {
        // A short member must not show what a longer one left in an earlier launch.
        bytes.fill(0);
        pack(value);
      };
    }
  }
}

/** The bytes of one element of a buffer. */
export function elementBytes(dtype: Dtype, value: Scalar, label: string): Uint8Array {
  const { size, component } = DTYPES[dtype];
  const view = new DataView(new ArrayBuffer(size));
  if (component !== dtype && typeof value === 'object' && value !== null) {
    scalarPacker(component, view, 0, `${label}.re`)(value.re);
    scalarPacker(component, view, size / 2, `${label}.im`)(value.im);
  } else {
    scalarPacker(component, view, 0, label)(value);
  }
  return new Uint8Array(view.buffer);
}
