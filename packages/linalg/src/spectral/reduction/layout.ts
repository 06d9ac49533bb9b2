/** What the kernels of a reduction agree on. */
import { groupFlaw, powersOfTwo, repeat, type Entry, type Precision, type Tunable } from '@warpline/kit';
import { arithmeticCode } from '../arithmetic.js';

export type ReductionParameters = {
  /** The columns between updates of the trailing matrix. */
  readonly panelWidth: number;
  /** Of a GPU's product: the side of a tile, and the work-items that take different columns of it. */
  readonly tileSize: number;
  readonly itemsAcross: number;
  /** The most groups that share the products of a batch. */
  readonly groups: number;
  /** The work-items that share a row in a step. */
  readonly slices: number;
  /** A GPU reduces the last so many rows and columns with one launch each. */
  readonly fusedSide: number;
};

/** The rows of one group in a step. No tile is lower. */
export const STEP_ROWS = 32;

const NAME = 'linalg/reduction';
const ANYWHERE = { panelWidth: 16, tileSize: 32, itemsAcross: 8, groups: 256, slices: 4, fusedSide: 256 };
const ON_GPU = { panelWidth: 32, tileSize: 64, itemsAcross: 8, groups: 512, slices: 8, fusedSide: 512 };
const ON_NVIDIA = { ...ON_GPU, fusedSide: 1024 };

/** Of equally specific entries, the first that a device can run is taken. */
const SHIPPED: readonly Omit<Entry, 'kernel'>[] = [
  { parameters: ANYWHERE },
  { kind: 'cpu', parameters: { ...ANYWHERE, slices: 1, fusedSide: 0 } },
  { kind: 'emulated-gpu', parameters: { ...ANYWHERE, slices: 2, fusedSide: 16 } },
  { kind: 'gpu', parameters: ON_GPU },
  { kind: 'gpu', bucket: 'small', parameters: { ...ANYWHERE, panelWidth: 8, groups: 4096, slices: 2 } },
  { kind: 'gpu', vendor: 'nvidia', bucket: 'medium', parameters: ON_NVIDIA },
  { kind: 'gpu', vendor: 'nvidia', bucket: 'large', parameters: { ...ON_NVIDIA, slices: 16 } },
];

/** Its size is the longer side of the matrix. */
export const REDUCTION: Tunable<ReductionParameters> = {
  name: NAME,
  shipped: SHIPPED.map((entry) => ({ kernel: NAME, ...entry })),
  choices: {
    panelWidth: powersOfTwo(4, 64),
    tileSize: powersOfTwo(STEP_ROWS, 128),
    itemsAcross: powersOfTwo(4, 32),
    groups: powersOfTwo(1, 4096),
    slices: powersOfTwo(1, 32),
    fusedSide: [0, ...powersOfTwo(16, 2048)],
  },
  buckets: { small: 0, medium: 256, large: 3072 },
  flaw({ tileSize, itemsAcross, slices }, info, precision) {
    const items = (itemsAcross * tileSize) / 4;
    return (
      groupFlaw(info, precision, items, tileSize * (tileSize / 4 + 1 + itemsAcross) + items) ??
      groupFlaw(info, precision, STEP_ROWS * slices, 5 * STEP_ROWS * slices)
    );
  },
};

/** Which lines a step forms: columns, conjugated rows, or the columns of a Hermitian matrix's lower triangle. */
export type Side = 'columns' | 'rows' | 'hermitian';

/** Columns are formed after a reflector from the right, which is kept conjugated, as the transposed matrix sees it. */
export function sideCode(side: Side): string {
  return `
    enum { OF_COLUMNS = ${Number(side === 'columns')}, OF_ROWS = ${Number(side === 'rows')}, HERMITIAN = ${Number(side === 'hermitian')} };
    // Which sums of the stored matrix a product takes.
    enum { SUMS_ROWS = !OF_ROWS, SUMS_COLUMNS = !OF_COLUMNS };`;
}

/** Column-major matrices. Their columns are padded with zeros to whole quads. */
export interface Extent {
  readonly rows: number;
  readonly cols: number;
  readonly ld: number;
  readonly stride: number;
}

/** Where a step's vectors lie in each member's workspace, which is `stride` long and starts as zeros. */
export interface Places {
  readonly stride: number;
  /** From one vector to the next of its kind: whole tiles, and some zeros. */
  readonly pitch: number;
  /** The line to reflect, with zeros up to its head and in it. The head itself is `pitch` further on. */
  readonly line: number;
  readonly next_line: number;
  /** From a line to its whole product with the matrix, and to the head's column, in a fused launch. */
  readonly product: number;
  readonly entry: number;
  /** The updates that the matrix has yet to get are `own` times the adjoint of `other`, as this side sees it. */
  readonly own: number;
  readonly other: number;
  /** The line's product with each of `other`, and then with itself. */
  readonly dots: number;
  /** Shares of its product with the matrix, and of the quadratic form. */
  readonly parts: number;
  readonly forms: number;
}

/** Every kernel begins with these. A replay freezes numbers, so the panel's first column is in a buffer. */
export const COMMON_PARAMETERS = `global const uint *panel_start, uint turn,
      global value *a, Extent extent, global value *work, Places at`;

/** Where the band and the reflectors go. `kept` has no rows if the reflectors are not wanted. */
export const RESULT_PARAMETERS =
  'global real *band, global value *taus, global value *reflectors, Extent kept';

export const COMMON_SETUP = `
      uint head = *panel_start + turn, member = get_group_id(1);
      a += member * extent.stride;
      work += member * at.stride;`;

export function commonCode(precision: Precision): string {
  return `${arithmeticCode(precision)}
    typedef struct { uint rows, cols, ld, stride; } Extent;
    typedef struct { uint stride, pitch, line, next_line, product, entry, own, other, dots, parts, forms; } Places;

    // I − τvvᴴ, with v = e + scale·x, takes the line alpha·e + x to beta·e. The tail is the squared norm of x.
    typedef struct { value tau, scale; real beta; } Reflector;

    Reflector reflector_of(value alpha, real tail) {
      Reflector h = { 0, 0, real_part(alpha) };
      if (tail + imaginary_part(alpha) * imaginary_part(alpha) < NEGLIGIBLE) return h;
      h.beta = -copysign(sqrt(squared(alpha) + tail), h.beta);
      value difference = alpha - from_real(h.beta);
      h.tau = -difference / h.beta;
      h.scale = conjugate(difference) / squared(difference);
      return h;
    }

    // Reflected from both sides, A becomes A − vwᴴ − wvᴴ, where w = τAv − excess·v. This takes eᴴAe, eᴴAx and xᴴAx.
    real excess_of(Reflector h, real corner, value head_product, real form) {
      return squared(h.tau) / 2 * (corner + 2 * real_part(multiply(h.scale, head_product)) + squared(h.scale) * form);
    }

    value total_of(quad x) { return ${repeat(4, (lane) => precision.lane('x', lane), ' + ')}; }
    quad add_products(quad conjugated, quad x, quad sums) {
      return multiply_add_quad(conjugate_quad_if(true, conjugated), x, sums);
    }

    // The diagonal is halved, since it is also part of the mirror image.
    quad lower_part(quad entries, int row, int col) {
      #define WEIGHT(lane) from_real(row + lane < col ? 0.0f : row + lane == col ? 0.5f : 1.0f)
      return multiply_add_quad(entries, make_quad(WEIGHT(0), WEIGHT(1), WEIGHT(2), WEIGHT(3)), (quad)(0));
    }`;
}
