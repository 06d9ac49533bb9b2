/** The routines as `createBlas` shows them. The first operand fixes the dtype. */
import type { Dtype } from '@warpline/core';
import type { MixOf } from './operands/mixes.js';
import type { Alpha, AlphaBeta, Complex } from './operands/scalar.js';
import type { BlasDtype, ComplexDtype, FactorDtype, ProductDtype, RealDtype, RealOf } from './dtypes.js';
import type {
  AxpyBatchedArguments,
  GemmBatchedArguments,
  MixedGemmBatchedArguments,
} from './routines/batched.js';
import type { ConvgemmArguments, PatchArguments } from './routines/convolution.js';
import type { GemmArguments, MixedGemmArguments, ThreeMatrices } from './routines/gemm.js';
import type { GemvArguments, MixedGemvArguments } from './routines/gemv.js';
import type { HadArguments, OneVector, ScalArguments, TwoVectors } from './routines/level1.js';
import type { Diagonal, MatrixAndVector, MatrixAndVectors, RealAlpha, Triangle } from './routines/level2.js';
import type { RankKArguments, RealBeta, Sided, TwoMatrices } from './routines/level3.js';
import type { RotArguments, RotgArguments, RotmArguments, RotmgArguments } from './routines/rotations.js';
import type { BandMatrix } from './views/band-matrix.js';
import type { PackedMatrix } from './views/packed-matrix.js';
import type { BufferLike, MatrixLike } from './views/strided.js';

interface Out<T extends Dtype> {
  /** Its first element receives the result, and the call returns at once. */
  readonly out: BufferLike<NoInfer<T>>;
}

/** Keeps a call whose `out` has the wrong dtype from passing as one without. */
interface NoOut {
  readonly out?: undefined;
}

/** Keeps i8 from passing as the dtype of all three operands. */
interface Floating {
  readonly a: MatrixLike<ProductDtype>;
}

/** What a sum of dtype `T` is on the host. */
export type HostValue<T extends BlasDtype> = T extends ComplexDtype ? Complex : number;

interface Dot<Allowed extends BlasDtype> {
  <T extends Allowed>(args: TwoVectors<T> & Out<T>): void;
  <T extends Allowed>(args: TwoVectors<T> & NoOut): Promise<HostValue<T>>;
}

interface MixedDot<Result extends Dtype, More = unknown> {
  (args: TwoVectors<'f32'> & More & Out<Result>): void;
  (args: TwoVectors<'f32'> & More & NoOut): Promise<number>;
}

interface Sum {
  <T extends BlasDtype>(args: OneVector<T> & Out<T>): void;
  <T extends BlasDtype>(args: OneVector<T> & NoOut): Promise<HostValue<T>>;
}

interface Norm {
  <T extends RealDtype>(args: OneVector<T> & Out<T>): void;
  <T extends BlasDtype>(args: OneVector<T> & Out<RealOf<T>>): void;
  (args: OneVector & NoOut): Promise<number>;
}

interface Index {
  (args: OneVector & Out<'u32'>): void;
  (args: OneVector & NoOut): Promise<number>;
}

export interface Level1 {
  /** Makes the Givens rotation that zeroes `b`. */
  rotg<T extends BlasDtype>(args: RotgArguments<T>): void;
  /** Makes the modified Givens rotation that zeroes `y1`. */
  rotmg<T extends RealDtype>(args: RotmgArguments<T>): void;
  /** `(x, y) = (c * x + s * y, c * y - s * x)`. */
  rot<T extends BlasDtype>(args: RotArguments<T>): void;
  /** Applies a modified Givens rotation to `x` and `y`. */
  rotm<T extends RealDtype>(args: RotmArguments<T>): void;
  /** Exchanges `x` and `y`. */
  swap<T extends BlasDtype>(args: TwoVectors<T>): void;
  /** `x = alpha * x`. An `alpha` of 0 multiplies too, so NaN stays NaN. */
  scal<T extends BlasDtype>(args: ScalArguments<T>): void;
  /** `y = x`. */
  copy<T extends BlasDtype>(args: TwoVectors<T>): void;
  /** `y += alpha * x`. */
  axpy<T extends BlasDtype>(args: TwoVectors<T> & Alpha<T>): void;
  /** `xᵀ * y`. */
  readonly dot: Dot<RealDtype>;
  /** `xᵀ * y`, with no conjugation. */
  readonly dotu: Dot<ComplexDtype>;
  /** `xᴴ * y`. */
  readonly dotc: Dot<ComplexDtype>;
  /** `sb + xᵀ * y`, summed in f64 and rounded to f32. */
  readonly sdsdot: MixedDot<'f32', { readonly sb?: number }>;
  /** `xᵀ * y` of f32 vectors, in f64. */
  readonly dsdot: MixedDot<'f64'>;
  /** The Euclidean norm. It overflows or underflows only if the result does. */
  readonly nrm2: Norm;
  /** The sum of `|re| + |im|`. */
  readonly asum: Norm;
  /** The first index of the greatest `|re| + |im|`, or of a NaN. It is 0 for an empty vector. */
  readonly iamax: Index;
}

export interface Level2 {
  /**
   * `y = activation(alpha * a * x + beta * y + bias)`, with the dtypes and batches of `gemm`. As in Netlib, an empty `a`
   * leaves `y` unscaled, unless there is a bias or an activation.
   */
  gemv<T extends FactorDtype>(args: (GemvArguments<T> & Floating) | MixedGemvArguments<MixOf<T>>): void;
  /** `y = alpha * a * x + beta * y` for a band matrix. */
  gbmv<T extends BlasDtype>(args: MatrixAndVectors<BandMatrix<T>, T> & AlphaBeta<T>): void;
  /** `y = alpha * a * x + beta * y` for a symmetric matrix. */
  symv<T extends RealDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Triangle & AlphaBeta<T>): void;
  /** `y = alpha * a * x + beta * y` for a symmetric band matrix. */
  sbmv<T extends RealDtype>(args: MatrixAndVectors<BandMatrix<T>, T> & Triangle & AlphaBeta<T>): void;
  /** `y = alpha * a * x + beta * y` for a symmetric packed matrix. */
  spmv<T extends RealDtype>(
    args: MatrixAndVectors<PackedMatrix<T>, T> & Partial<Triangle> & AlphaBeta<T>,
  ): void;
  /** `y = alpha * a * x + beta * y` for a Hermitian matrix. */
  hemv<T extends ComplexDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Triangle & AlphaBeta<T>): void;
  /** `y = alpha * a * x + beta * y` for a Hermitian band matrix. */
  hbmv<T extends ComplexDtype>(args: MatrixAndVectors<BandMatrix<T>, T> & Triangle & AlphaBeta<T>): void;
  /** `y = alpha * a * x + beta * y` for a Hermitian packed matrix. */
  hpmv<T extends ComplexDtype>(
    args: MatrixAndVectors<PackedMatrix<T>, T> & Partial<Triangle> & AlphaBeta<T>,
  ): void;
  /** `x = a * x` for a triangular matrix. */
  trmv<T extends BlasDtype>(args: MatrixAndVector<MatrixLike<T>, T> & Triangle & Diagonal): void;
  /** `x = a * x` for a triangular band matrix. */
  tbmv<T extends BlasDtype>(args: MatrixAndVector<BandMatrix<T>, T> & Triangle & Diagonal): void;
  /** `x = a * x` for a triangular packed matrix. */
  tpmv<T extends BlasDtype>(args: MatrixAndVector<PackedMatrix<T>, T> & Partial<Triangle> & Diagonal): void;
  /** `x = a⁻¹ * x` for a triangular matrix. */
  trsv<T extends BlasDtype>(args: MatrixAndVector<MatrixLike<T>, T> & Triangle & Diagonal): void;
  /** `x = a⁻¹ * x` for a triangular band matrix. */
  tbsv<T extends BlasDtype>(args: MatrixAndVector<BandMatrix<T>, T> & Triangle & Diagonal): void;
  /** `x = a⁻¹ * x` for a triangular packed matrix. */
  tpsv<T extends BlasDtype>(args: MatrixAndVector<PackedMatrix<T>, T> & Partial<Triangle> & Diagonal): void;
  /** `a += alpha * x * yᵀ`. */
  ger<T extends RealDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Alpha<T>): void;
  /** `a += alpha * x * yᵀ`. */
  geru<T extends ComplexDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Alpha<T>): void;
  /** `a += alpha * x * yᴴ`. */
  gerc<T extends ComplexDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Alpha<T>): void;
  /** `a += alpha * x * xᵀ` for a symmetric matrix. */
  syr<T extends RealDtype>(args: MatrixAndVector<MatrixLike<T>, T> & Triangle & Alpha<T>): void;
  /** `a += alpha * x * xᵀ` for a symmetric packed matrix. */
  spr<T extends RealDtype>(args: MatrixAndVector<PackedMatrix<T>, T> & Partial<Triangle> & Alpha<T>): void;
  /** `a += alpha * x * yᵀ + alpha * y * xᵀ` for a symmetric matrix. */
  syr2<T extends RealDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Triangle & Alpha<T>): void;
  /** `a += alpha * x * yᵀ + alpha * y * xᵀ` for a symmetric packed matrix. */
  spr2<T extends RealDtype>(args: MatrixAndVectors<PackedMatrix<T>, T> & Partial<Triangle> & Alpha<T>): void;
  /** `a += alpha * x * xᴴ` for a Hermitian matrix. */
  her<T extends ComplexDtype>(args: MatrixAndVector<MatrixLike<T>, T> & Triangle & RealAlpha<T>): void;
  /** `a += alpha * x * xᴴ` for a Hermitian packed matrix. */
  hpr<T extends ComplexDtype>(
    args: MatrixAndVector<PackedMatrix<T>, T> & Partial<Triangle> & RealAlpha<T>,
  ): void;
  /** `a += alpha * x * yᴴ + conj(alpha) * y * xᴴ` for a Hermitian matrix. */
  her2<T extends ComplexDtype>(args: MatrixAndVectors<MatrixLike<T>, T> & Triangle & Alpha<T>): void;
  /** `a += alpha * x * yᴴ + conj(alpha) * y * xᴴ` for a Hermitian packed matrix. */
  hpr2<T extends ComplexDtype>(
    args: MatrixAndVectors<PackedMatrix<T>, T> & Partial<Triangle> & Alpha<T>,
  ): void;
}

export interface Level3 {
  /**
   * `c = activation(alpha * a * b + beta * c + bias)`. If `c` is a batch, an operand that is not one is used every time.
   * An f32 `c` may come from f16 or bf16 times the same or times f32, and an i32 `c` comes from i8 times i8.
   */
  gemm<T extends FactorDtype>(args: (GemmArguments<T> & Floating) | MixedGemmArguments<MixOf<T>>): void;
  /** `gemm` on one triangle of a square `c`. */
  gemmt<T extends ProductDtype>(args: ThreeMatrices<T> & Triangle & AlphaBeta<T>): void;
  /** `gemm` with a symmetric `a`, on either side of `b`. */
  symm<T extends BlasDtype>(args: ThreeMatrices<T> & Triangle & Sided & AlphaBeta<T>): void;
  /** `gemm` with a Hermitian `a`, on either side of `b`. */
  hemm<T extends ComplexDtype>(args: ThreeMatrices<T> & Triangle & Sided & AlphaBeta<T>): void;
  /** `c = alpha * a * aᵀ + beta * c`, on one triangle. */
  syrk<T extends BlasDtype>(args: RankKArguments<T> & AlphaBeta<T>): void;
  /** `c = alpha * a * aᴴ + beta * c`, on one triangle. */
  herk<T extends ComplexDtype>(args: RankKArguments<T> & RealAlpha<T> & RealBeta<T>): void;
  /** `c = alpha * a * bᵀ + alpha * b * aᵀ + beta * c`, on one triangle. */
  syr2k<T extends BlasDtype>(args: ThreeMatrices<T> & Triangle & AlphaBeta<T>): void;
  /** `c = alpha * a * bᴴ + conj(alpha) * b * aᴴ + beta * c`, on one triangle. */
  her2k<T extends ComplexDtype>(args: ThreeMatrices<T> & Triangle & Alpha<T> & RealBeta<T>): void;
  /** `b = alpha * a * b`, or `alpha * b * a`, for a triangular `a`. */
  trmm<T extends BlasDtype>(args: TwoMatrices<T> & Triangle & Diagonal & Sided & Alpha<T>): void;
  /** `b = alpha * a⁻¹ * b`, or `alpha * b * a⁻¹`, for a triangular `a`. */
  trsm<T extends BlasDtype>(args: TwoMatrices<T> & Triangle & Diagonal & Sided & Alpha<T>): void;
}

export interface Extensions {
  /** The sum of the elements. */
  readonly sum: Sum;
  /** `iamax` for the least `|re| + |im|`. */
  readonly iamin: Index;
  /** `iamax` for the greatest `re + im`. */
  readonly imax: Index;
  /** `iamax` for the least `re + im`. */
  readonly imin: Index;
  /** `z = alpha * x * y + beta * z`, element by element. */
  had<T extends BlasDtype>(args: HadArguments<T>): void;
  /** `b = alpha * a`, between any layouts. */
  omatcopy<T extends BlasDtype>(args: TwoMatrices<T> & Alpha<T>): void;
  /** Unfolds the patches of an image into `columns`. */
  im2col<T extends BlasDtype>(args: PatchArguments<T>): void;
  /** Adds `columns` to the pixels that `im2col` would take them from. */
  col2im<T extends BlasDtype>(args: PatchArguments<T>): void;
  /** Convolves a batch of images with a bank of filters. */
  convgemm<T extends ProductDtype>(args: ConvgemmArguments<T>): void;
  /** `axpy` at each of the listed offsets. The outputs must not overlap. */
  axpyBatched<T extends BlasDtype>(args: AxpyBatchedArguments<T>): void;
  /** `gemm` at each of the listed offsets. The outputs must not overlap. */
  gemmBatched<T extends FactorDtype>(
    args: (GemmBatchedArguments<T> & Floating) | MixedGemmBatchedArguments<MixOf<T>>,
  ): void;
}
