/** A deep product, or one with too little output to fill a GPU, is summed in parts, which a second kernel adds in a fixed order. */
import { ONE, ZERO } from '@warpline/kit';
import type { Call } from '../../call.js';
import { denseMatrix, isDense } from '../../operands/stored-matrix.js';
import { addSums } from './add-sums.js';
import type { Operand, Product } from './product.js';

/** `multiply` is given the parts as a batch. */
export function multiplyInParts(
  call: Call,
  product: Product,
  partDepth: number,
  multiply: (parts: Product) => void,
): void {
  const { precision, executor } = call;
  const { c, batchCount, offsets } = product;
  // Every part of a lone product reads the same operands, whatever stride their batch of one has.
  const [a, b] = [product.a, product.b].map((operand) =>
    batchCount > 1 || offsets ? operand : { ...operand, batchStride: 0 },
  ) as [Operand, Operand];
  const count = Math.ceil(a.cols / partDepth);
  // Whole quads are written, whose lanes past the edge are never used.
  const cols = Math.ceil(c.cols / 4) * 4;
  executor.withScratch(precision.valueDtype, batchCount * count * c.rows * cols, (storage) => {
    const parts = {
      ...denseMatrix(storage, c.rows, cols),
      batchStride: c.rows * cols,
      ...(isDense(c) ? {} : { lowest: c.lowest, highest: c.highest }),
    };
    multiply({
      ...product,
      a,
      b,
      c: parts,
      alpha: ONE,
      beta: ZERO,
      batchCount: batchCount * count,
      partDepth,
      epilogue: {},
    });
    addSums(call, product, { of: 'parts', storage, count });
  });
}
