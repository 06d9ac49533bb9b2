/** LAPACK's acceptance tests. Each gives the worst of each ratio over a batch of host matrices. */
import { eigh, eigvalsh, lstsq, pinv, svd, svdvals } from '@warpline/linalg';
import { valuesOf } from '../../../array/test/host.js';
import {
  adjoint,
  difference,
  entryOf,
  fromDevice,
  leadingBlock,
  matrixOf,
  norm,
  product,
  roundoffOf,
  scaledColumns,
  toDevice,
} from '../oracle/host-matrix.js';
import { eigenvaluesOf, leastSquaresOf, singularValuesOf } from '../oracle/lapack.js';
import { orthogonalityRatio, residualRatio, THRESHOLD, valuesRatio } from '../oracle/ratios.js';

/** Past this many multiply-adds Netlib takes too long, and the other ratios pin the values down. */
const MOST_FOR_NETLIB = 3e7;

const suitsNetlib = ({ rows, cols }) => rows * cols * Math.min(rows, cols) <= MOST_FOR_NETLIB;

export const failuresIn = (ratios) => Object.entries(ratios).filter(([, ratio]) => !(ratio < THRESHOLD));

function worstOf(members, ratiosOf) {
  const worst = {};
  members.forEach((a, index) => {
    for (const [name, ratio] of Object.entries(ratiosOf(a, index)))
      worst[name] = Math.max(worst[name] ?? 0, ratio);
  });
  return worst;
}

const verdict = (holds) => (holds ? 0 : Infinity);
const hasShape = (x, shape) => x.shape.join() === shape.join();
const isSorted = (values, direction) =>
  values.every((x, at) => at === 0 || direction * (x - values[at - 1]) >= 0);

/** Reads and frees a batch of lists, or of matrices. */
async function taken(x, read = fromDevice) {
  const members = await read(x);
  x.dispose();
  return members;
}

async function lists(x) {
  const [all, length] = [await valuesOf(x), x.shape.at(-1)];
  return (index) => all.slice(index * length, (index + 1) * length);
}

export async function acceptEigh(device, dtype, members, { batch = [], layout = 0 } = {}) {
  const [{ rows }] = members;
  // Only the lower triangle may be read.
  const lower = members.map((a) =>
    matrixOf(a, rows, rows, (i, j) => (j > i ? [NaN, NaN] : entryOf(a, i, j))),
  );
  const x = toDevice(device, dtype, lower, batch, layout);
  const { eigenvalues, eigenvectors } = await eigh(x);
  const shapes = verdict(hasShape(eigenvalues, [...batch, rows]) && hasShape(eigenvectors, x.shape));
  const [values, vectors] = [await taken(eigenvalues, lists), await taken(eigenvectors)];
  const alone = await taken(await eigvalsh(x), lists);
  x.dispose();
  return worstOf(members, (a, index) => ({
    shapes,
    order: verdict(isSorted(values(index), 1)),
    residual: residualRatio(dtype, a, scaledColumns(vectors[index], values(index)), adjoint(vectors[index])),
    orthogonality: orthogonalityRatio(dtype, vectors[index]),
    alone: valuesRatio(dtype, alone(index), values(index)),
    netlib: suitsNetlib(a) ? valuesRatio(dtype, values(index), eigenvaluesOf(a)) : 0,
  }));
}

export async function acceptSvd(
  device,
  dtype,
  members,
  { batch = [], layout = 0, fullMatrices = false } = {},
) {
  const [{ rows, cols }] = members;
  const [least, most] = [Math.min(rows, cols), Math.max(rows, cols)];
  const x = toDevice(device, dtype, members, batch, layout);
  const { u, s, vh } = await svd(x, { fullMatrices });
  const shapes = verdict(
    hasShape(u, [...batch, rows, fullMatrices ? rows : least]) &&
      hasShape(s, [...batch, least]) &&
      hasShape(vh, [...batch, fullMatrices ? cols : least, cols]),
  );
  const [left, values, right] = [await taken(u), await taken(s, lists), await taken(vh)];
  const alone = await taken(await svdvals(x), lists);
  x.dispose();
  return worstOf(members, (a, index) => ({
    shapes,
    order: verdict(isSorted([...values(index), 0], -1)),
    residual: residualRatio(
      dtype,
      a,
      scaledColumns(leadingBlock(left[index], rows, least), values(index)),
      leadingBlock(right[index], least, cols),
    ),
    left: orthogonalityRatio(dtype, left[index]),
    right: orthogonalityRatio(dtype, adjoint(right[index])),
    alone: valuesRatio(dtype, alone(index), values(index), most),
    netlib: suitsNetlib(a) ? valuesRatio(dtype, values(index), singularValuesOf(a), most) : 0,
  }));
}

/** No singular value may be near `rtol` times the largest. The solutions may differ from Netlib's by what the conditioning allows. */
export async function acceptLeastSquares(
  device,
  dtype,
  members,
  sides,
  { batch = [], layout = 0, rtol } = {},
) {
  const [a, b] = [members, sides].map((each) => toDevice(device, dtype, each, batch, layout));
  const { x, rank } = await lstsq(a, b, { rtol });
  const [solutions, ranks, inverses] = [
    await taken(x),
    await taken(rank, valuesOf),
    await taken(await pinv(a, { rtol })),
  ];
  for (const each of [a, b]) each.dispose();
  return worstOf(members, (member, index) => {
    const wanted = leastSquaresOf(member, sides[index], rtol);
    const values = singularValuesOf(member);
    const [largest = 0, least = Infinity] = [values[0], values[wanted.rank - 1]];
    const unit =
      Math.max(member.rows, member.cols) *
      roundoffOf(dtype) *
      (largest / least) *
      (norm(sides[index]) / least);
    const ratioOf = (found) => {
      const error = norm(difference(found, wanted.x));
      return error === 0 ? 0 : error / unit;
    };
    return {
      shapes: verdict(hasShape(x, [...batch, member.cols, sides[0].cols]) && hasShape(rank, batch)),
      rank: verdict(ranks[index] === wanted.rank),
      lstsq: ratioOf(solutions[index]),
      pinv: ratioOf(product(inverses[index], sides[index])),
    };
  });
}
