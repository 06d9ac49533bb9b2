/** How deep a product must be for its sums to go in parts, lest the later terms be lost in rounding. */
import { sizeOf, type Dtype } from '@warpline/core';
import { LONGEST_SUM } from '@warpline/kit';
import type { Call } from '../../call.js';
import type { Product } from './product.js';

/** Parts are whole tiles of depth in every schedule. */
const stepOf = ({ a }: Product): number => Math.max(64, 128 / sizeOf(a.storage.dtype));

/** The most bytes of a buffer that a kernel can be given, and index with 32 bits. */
export function bufferBytes({ precision, info }: Call, dtype: Dtype = precision.valueDtype): number {
  return Math.min(info.limits.maxAllocation, info.limits.maxBindingSize, 2 ** 31 * sizeOf(dtype));
}

/** The most bytes for the sums of a product's shares: those of its three matrices. */
export function roomForShares(call: Call, { a, c, batchCount }: Product): number {
  const operandBytes =
    batchCount * ((c.rows + c.cols) * a.cols + c.rows * c.cols) * call.precision.elementBytes;
  return Math.min(bufferBytes(call), operandBytes);
}

/** The most parts whose sums take no more memory than the operands do, and fit in a buffer. */
export function mostPartsOf(call: Call, product: Product): number {
  const { a, c, batchCount } = product;
  const valueBytes = sizeOf(call.precision.valueDtype);
  const operandBytes = (c.rows + c.cols) * a.cols * call.precision.elementBytes;
  return Math.min(
    a.cols / stepOf(product),
    operandBytes / (c.rows * c.cols * valueBytes),
    bufferBytes(call) / (batchCount * c.rows * (c.cols + 3) * valueBytes),
  );
}

/** The fewest parts that keep a product accurate. Its schedule adds `atOnce` terms between roundings. */
export function fewestPartsOf(call: Call, product: Product, atOnce = 1): number {
  const wanted = product.a.cols / (LONGEST_SUM * atOnce);
  if (wanted <= 2 || call.precision.realDtype !== 'f32') return 1;
  // Halves would gain little for their memory.
  const most = Math.floor(mostPartsOf(call, product));
  return most > 2 ? Math.min(Math.ceil(wanted), most) : 1;
}

export function partDepthOf(product: Product, parts: number): number {
  const step = stepOf(product);
  return Math.ceil(product.a.cols / parts / step) * step;
}
