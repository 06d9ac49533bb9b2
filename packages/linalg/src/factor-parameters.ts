/** What can be tuned in the direct methods. Each one's size is the number of rows. */
import { groupFlaw, powersOfTwo, type Entry, type Tunable } from '@warpline/kit';

const BUCKETS = { small: 0, large: 3000 };

/** Of equally specific entries, the first that a device can run is taken. */
function shipped(kernel: string, entries: readonly Omit<Entry, 'kernel'>[]): Entry[] {
  return entries.map((entry) => ({ kernel, ...entry }));
}

export type StripParameters = {
  readonly groupSize: number;
  /** The 32-bit words of a strip that a work-item holds. A taller strip is narrower, and one too tall stays in memory. */
  readonly registers: number;
  /** The columns of the widest strip. */
  readonly width: number;
};

const STRIP_CHOICES = {
  groupSize: powersOfTwo(16, 1024),
  registers: powersOfTwo(8, 128),
  width: powersOfTwo(2, 32),
};

const stripFlaw: Tunable<StripParameters>['flaw'] = ({ groupSize, width }, info, precision) =>
  info.kind !== 'cpu' && groupSize < 2 * width
    ? 'a group needs two work-items for each column of a strip'
    : groupFlaw(info, precision, groupSize, Math.max(2 * width * width, 2 * groupSize) + 256);

export type LuParameters = StripParameters & {
  /** Those of a panel. Wider parts are halved, with GEMM between the halves. */
  readonly strips: number;
};

const LU_ON_NVIDIA = { groupSize: 256, registers: 128, width: 16, strips: 64 };

/** A launch costs more there, so wider strips pay. */
const F32_ON_WEBGPU = { vendor: 'nvidia', driver: 'webgpu', dtypes: ['f32'] } as const;

export const LU: Tunable<LuParameters> = {
  name: 'linalg/lu',
  shipped: shipped('linalg/lu', [
    { parameters: { groupSize: 256, registers: 64, width: 16, strips: 16 } },
    { parameters: { groupSize: 64, registers: 64, width: 8, strips: 16 } },
    { vendor: 'nvidia', parameters: LU_ON_NVIDIA },
    {
      vendor: 'nvidia',
      driver: 'cuda',
      bucket: 'large',
      parameters: { ...LU_ON_NVIDIA, groupSize: 512, registers: 64 },
    },
    { ...F32_ON_WEBGPU, bucket: 'small', parameters: { ...LU_ON_NVIDIA, width: 32 } },
    {
      ...F32_ON_WEBGPU,
      bucket: 'large',
      parameters: { ...LU_ON_NVIDIA, groupSize: 512, registers: 64, width: 32 },
    },
    { kind: 'emulated-gpu', parameters: { groupSize: 64, registers: 16, width: 4, strips: 16 } },
    { kind: 'cpu', parameters: { groupSize: 16, registers: 8, width: 16, strips: 2 } },
  ]),
  choices: { ...STRIP_CHOICES, strips: powersOfTwo(2, 128) },
  buckets: BUCKETS,
  flaw: stripFlaw,
};

export type QrParameters = StripParameters & {
  /** The reflectors that GEMM applies together: within a block, and beyond it. */
  readonly panel: number;
  readonly blockSize: number;
  /** A tall, thin matrix is cut into pieces of about this many rows. */
  readonly pieceRows: number;
};

const QR_ON_NVIDIA = {
  groupSize: 256,
  registers: 128,
  width: 16,
  panel: 256,
  blockSize: 256,
  pieceRows: 2048,
};

export const QR: Tunable<QrParameters> = {
  name: 'linalg/qr',
  shipped: shipped('linalg/qr', [
    { parameters: { groupSize: 256, registers: 64, width: 16, panel: 128, blockSize: 128, pieceRows: 1024 } },
    { parameters: { groupSize: 64, registers: 64, width: 8, panel: 64, blockSize: 64, pieceRows: 512 } },
    { vendor: 'nvidia', parameters: QR_ON_NVIDIA },
    { ...F32_ON_WEBGPU, bucket: 'small', parameters: { ...QR_ON_NVIDIA, width: 32 } },
    { vendor: 'nvidia', bucket: 'large', parameters: { ...QR_ON_NVIDIA, panel: 128, blockSize: 512 } },
    {
      kind: 'emulated-gpu',
      parameters: { groupSize: 64, registers: 16, width: 4, panel: 64, blockSize: 64, pieceRows: 256 },
    },
    {
      kind: 'cpu',
      parameters: { groupSize: 16, registers: 8, width: 16, panel: 64, blockSize: 64, pieceRows: 1024 },
    },
  ]),
  choices: {
    ...STRIP_CHOICES,
    panel: powersOfTwo(8, 256),
    blockSize: powersOfTwo(8, 1024),
    pieceRows: powersOfTwo(64, 8192),
  },
  buckets: BUCKETS,
  flaw: stripFlaw,
};

export type CholeskyParameters = {
  /** The columns of a step. On a GPU a group has a work-item for each 4×4 block of a tile. */
  readonly tile: number;
  /** Those of a GPU's panel. Larger parts are halved, with GEMM between the halves. */
  readonly tiles: number;
};

export const CHOLESKY: Tunable<CholeskyParameters> = {
  name: 'linalg/cholesky',
  shipped: shipped('linalg/cholesky', [
    { parameters: { tile: 32, tiles: 512 } },
    { kind: 'gpu', dtypes: ['f32'], parameters: { tile: 64, tiles: 1024 } },
    { kind: 'gpu', dtypes: ['f64'], parameters: { tile: 64, tiles: 256 } },
  ]),
  choices: { tile: powersOfTwo(16, 64), tiles: powersOfTwo(1, 4096) },
  buckets: BUCKETS,
  flaw: ({ tile }, info, precision) => groupFlaw(info, precision, (tile / 4) ** 2, tile * (tile / 2 + 16)),
};

export type SubstitutionParameters = {
  /** The side of a diagonal block. On a GPU a group has a work-item for each of its rows. */
  readonly blockSize: number;
  /** The right-hand sides of a group. */
  readonly columns: number;
};

export const SUBSTITUTION: Tunable<SubstitutionParameters> = {
  name: 'linalg/substitution',
  shipped: shipped('linalg/substitution', [
    { parameters: { blockSize: 32, columns: 8 } },
    { kind: 'gpu', parameters: { blockSize: 128, columns: 4 } },
  ]),
  choices: { blockSize: powersOfTwo(16, 256), columns: powersOfTwo(4, 16) },
  buckets: BUCKETS,
  flaw: ({ blockSize, columns }, info, precision) =>
    groupFlaw(info, precision, blockSize, 6 * blockSize + 8 * columns),
};

export type SmallParameters = {
  /** Matrices up to this side are factored whole in local memory, if they fit. */
  readonly side: number;
  readonly groupSize: number;
};

export const SMALL: Tunable<SmallParameters> = {
  name: 'linalg/small',
  shipped: shipped('linalg/small', [
    { parameters: { side: 64, groupSize: 128 } },
    { parameters: { side: 64, groupSize: 64 } },
    { kind: 'cpu', parameters: { side: 32, groupSize: 32 } },
  ]),
  choices: { side: [0, ...powersOfTwo(8, 64)], groupSize: powersOfTwo(32, 256) },
  buckets: { any: 0 },
  flaw: ({ side, groupSize }, info, precision) => groupFlaw(info, precision, Math.max(side, groupSize), 0),
};
