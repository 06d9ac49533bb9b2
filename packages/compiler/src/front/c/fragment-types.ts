/** The fragment types, such as `fragment_a_half_16x16`. Each is a struct with room for its emulation. */
import { FORMATS } from '../../ir/formats.js';
import { FRAGMENT_LANES, slotTypeOf, type Fragment, type MatrixElement } from '../../ir/fragments.js';
import { arrayOf, sizeOf } from '../../ir/types.js';
import type { CRecord } from './check/types.js';

const SIDES = [8, 16];
const DEPTHS = [4, 8, 16];
const BYTE_DEPTHS = [8, 16, 32];
const INPUTS: readonly MatrixElement[] = ['f16', 'bf16', 'tf32', 'f32', 'f64'];

function named(
  role: Fragment['role'],
  elements: readonly MatrixElement[],
  heights: number[],
  widths: number[],
): [string, Fragment][] {
  return elements.flatMap((element) =>
    heights.flatMap((rows) =>
      widths.map((cols): [string, Fragment] => [
        `fragment_${role}_${element === 'tf32' ? element : FORMATS[element].c}_${rows}x${cols}`,
        { role, element, rows, cols },
      ]),
    ),
  );
}

export const FRAGMENTS: ReadonlyMap<string, Fragment> = new Map([
  ...named('a', INPUTS, SIDES, DEPTHS),
  ...named('b', INPUTS, DEPTHS, SIDES),
  ...named('a', ['i8'], SIDES, BYTE_DEPTHS),
  ...named('b', ['i8'], BYTE_DEPTHS, SIDES),
  ...named('c', ['i32', 'f32', 'f64'], SIDES, SIDES),
]);

function recordOf(name: string, fragment: Fragment, subgroupSize: number): CRecord {
  const { role, rows, cols } = fragment;
  // A lane owns every eighth row and two of every eight columns of c, and has all of a and b that those need.
  const length =
    (role === 'b' ? rows : rows / 8) *
    (role === 'a' ? cols : cols / 4) *
    Math.ceil(FRAGMENT_LANES / subgroupSize);
  const element = slotTypeOf(fragment);
  const ir = arrayOf(element, length);
  const field = { name: 'slots', type: ir, offset: 0 };
  return {
    kind: 'struct',
    ir: {
      kind: 'struct',
      name,
      union: false,
      fields: [field],
      size: sizeOf(ir),
      alignment: element.size,
      fragment,
    },
    spelling: name,
    members: [{ type: { kind: 'array', element, length, ir, depth: 1 }, field }],
    paths: new Map(),
    leaves: 1,
    holdsPointer: false,
    depth: 2,
  };
}

const bySubgroupSize = new Map<number, [string, CRecord][]>();

export function fragmentTypes(subgroupSize = FRAGMENT_LANES): readonly [string, CRecord][] {
  if (!bySubgroupSize.has(subgroupSize))
    bySubgroupSize.set(
      subgroupSize,
      [...FRAGMENTS].map(([name, fragment]) => [name, recordOf(name, fragment, subgroupSize)]),
    );
  return bySubgroupSize.get(subgroupSize)!;
}
