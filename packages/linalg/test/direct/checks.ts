/** LAPACK's acceptance tests of each direct method, on a batch of its generated matrices. */
import { array } from '@warpline/array';
import {
  cholesky,
  choleskySolve,
  inv,
  lu,
  luSolve,
  qr,
  slogdet,
  solve,
  solveTriangular,
} from '@warpline/linalg';
import { expect } from 'vitest';
import { generate, KINDS, REGULAR_KINDS } from '../oracle/generate.js';
import {
  adjoint,
  entryOf,
  fromDevice,
  identityLike,
  isSingle,
  matrixOf,
  product,
  roundoffOf,
  toDevice,
  transposed,
} from '../oracle/host-matrix.js';
import { callLapack } from '../oracle/lapack.js';
import { orthogonalityRatio, residualRatio, solutionRatio, THRESHOLD } from '../oracle/ratios.js';

/** Past this side only uniform matrices are quick to generate, and Netlib is slow to factor them. */
const MOST_GENERATED = 300;

function membersFor({ dtype, count, kind, seed }, kinds, rows, cols, symmetry) {
  return Array.from({ length: count }, (_, member) => {
    const own = Math.max(rows, cols) > MOST_GENERATED ? 'uniform' : kinds[(kind + member) % kinds.length];
    return generate({ dtype, rows, cols, kind: own, symmetry, seed: seed + member });
  });
}

const send = (device, { dtype, layout, count }, members) =>
  toDevice(device, dtype, members, count > 1 ? [count] : [], members[0].data.length > 1e5 ? 0 : layout);

const accept = (what, ratio) => expect(ratio, what).toBeLessThan(THRESHOLD);

/** Zeros where `keeps` is false, or `other`. */
function masked(a, keeps, other = () => 0) {
  const parts = a.complex ? 2 : 1;
  const data = a.data.map((x, at) => {
    const [i, j] = [Math.floor(at / parts / a.cols), Math.floor(at / parts) % a.cols];
    return keeps(i, j) ? x : at % parts ? 0 : other(i, j);
  });
  return { ...a, data };
}

const isMasked = (a, keeps) => masked(a, keeps).data.every((x, at) => x === a.data[at]);

/** Right-hand sides whose solutions are of ordinary size. */
function sidesFor({ dtype, sides, seed }, members) {
  return members.map((a, member) => {
    const b = product(
      a,
      generate({ dtype, rows: a.cols, cols: sides, kind: 'uniform', seed: seed - member }),
    );
    return isSingle(dtype) ? { ...b, data: b.data.map(Math.fround) } : b;
  });
}

async function checkSolutions(what, { dtype }, members, sides, promise) {
  const found = await fromDevice(await promise);
  members.forEach((a, member) => accept(what, solutionRatio(dtype, a, found[member], sides[member])));
}

async function checkCholesky(device, draw) {
  const members = membersFor(draw, REGULAR_KINDS, draw.rows, draw.rows, 'positive-definite');
  const lower = members.map((a) =>
    masked(
      a,
      (i, j) => j <= i,
      () => NaN,
    ),
  );
  const a = send(device, draw, lower);
  const factor = await cholesky(a);
  (await fromDevice(factor)).forEach((l, member) => {
    accept('L·Lᴴ', residualRatio(draw.dtype, members[member], l, adjoint(l)));
    expect(isMasked(l, (i, j) => j <= i)).toBe(true);
    const diagonal = Array.from({ length: l.rows }, (_, i) => entryOf(l, i, i));
    expect(diagonal.every(([re, im]) => re > 0 && im === 0)).toBe(true);
  });
  const sides = sidesFor(draw, members);
  const b = send(device, draw, sides);
  await checkSolutions('choleskySolve', draw, members, sides, choleskySolve(factor, b));
  await checkSolutions('solve', draw, members, sides, solve(a, b, { assume: 'positive-definite' }));
}

async function checkLu(device, draw) {
  const { dtype, rows, cols } = draw;
  const steps = Math.min(rows, cols);
  const members = membersFor(draw, KINDS, rows, cols);
  const factors = await lu(send(device, draw, members));
  const pivots = await factors.pivots.read();
  (await fromDevice(factors.lu)).forEach((both, member) => {
    const order = [...Array(rows).keys()];
    pivots.subarray(member * steps, (member + 1) * steps).forEach((other, row) => {
      [order[row], order[other]] = [order[other], order[row]];
    });
    const swapped = matrixOf(both, rows, cols, (i, j) => entryOf(members[member], order[i], j));
    const l = matrixOf(both, rows, steps, (i, j) => (j < i ? entryOf(both, i, j) : Number(i === j)));
    const u = matrixOf(both, steps, cols, (i, j) => (j < i ? 0 : entryOf(both, i, j)));
    accept('L·U', residualRatio(dtype, swapped, l, u));

    // Complex pivots are chosen by the sum of their parts, as in LAPACK.
    expect(l.data.every((x) => Math.abs(x) <= (l.complex ? 1.4143 : 1))).toBe(true);
  });
}

/** Uniform elements leave no near ties, so the choice must be Netlib's until rounding has had time to tell. */
async function checkPivots(device, draw) {
  const { dtype, rows, cols, seed } = draw;
  const steps = Math.min(rows, cols, isSingle(dtype) ? 3 : MOST_GENERATED);
  if (steps === 0) return;
  const a = generate({ dtype, rows, cols, kind: 'uniform', seed });
  const theirs = new Int32Array(steps);
  callLapack(a.complex ? 'zgetrf' : 'dgetrf', rows, steps, transposed(a).data, rows, theirs);
  const { pivots } = await lu(toDevice(device, dtype, [a]));
  expect([...(await pivots.read()).subarray(0, steps)]).toEqual(Array.from(theirs, (row) => row - 1));
}

async function checkQr(device, draw) {
  const { dtype, rows, cols } = draw;
  const fullMatrices = draw.seed % 3 === 0 && rows < 1000;
  const members = membersFor(draw, KINDS, rows, cols);
  const found = await qr(send(device, draw, members), { fullMatrices });
  expect(found.q.shape.slice(-2)).toEqual([rows, fullMatrices ? rows : Math.min(rows, cols)]);
  const [qs, rs] = [await fromDevice(found.q), await fromDevice(found.r)];
  members.forEach((a, member) => {
    accept('Q·R', residualRatio(dtype, a, qs[member], rs[member]));
    accept('Qᴴ·Q', orthogonalityRatio(dtype, qs[member]));
    expect(isMasked(rs[member], (i, j) => j >= i)).toBe(true);
  });
}

function determinantByLapack(a) {
  const [factors, pivots] = [transposed(a), new Int32Array(a.rows)];
  if (a.rows > 0) callLapack(a.complex ? 'zgetrf' : 'dgetrf', a.rows, a.rows, factors.data, a.rows, pivots);
  let [angle, logarithm] = [0, 0];
  pivots.forEach((other, i) => {
    const [re, im] = entryOf(factors, i, i);
    angle += Math.atan2(im, re) + (other === i + 1 ? 0 : Math.PI);
    logarithm += Math.log(Math.hypot(re, im));
  });
  return { sign: [Math.cos(angle), Math.sin(angle)], logarithm };
}

async function checkDeterminants(device, draw) {
  const kinds = ['well conditioned', 'near underflow', 'near overflow', 'diagonal', 'tridiagonal'];
  const n = Math.min(draw.rows, MOST_GENERATED);
  const members = membersFor(draw, kinds, n, n);
  const { sign, logabsdet } = await slogdet(send(device, draw, members));
  const [signs, logarithms] = [await sign.read(), await logabsdet.read()];
  members.forEach((a, member) => {
    const wanted = determinantByLapack(a);
    const unit = (n + 1 + Math.abs(wanted.logarithm)) * roundoffOf(draw.dtype);
    accept('logabsdet', Math.abs(logarithms[member] - wanted.logarithm) / unit);
    const [re, im] = a.complex ? signs.subarray(2 * member) : [signs[member], 0];
    expect(Math.hypot(re - wanted.sign[0], im - wanted.sign[1])).toBeLessThan(1e-4);
  });
}

async function checkSolve(device, draw) {
  const members = membersFor(draw, REGULAR_KINDS, draw.rows, draw.rows);
  const sides = sidesFor(draw, members);
  const [a, b] = [send(device, draw, members), send(device, draw, sides)];
  await checkSolutions('solve', draw, members, sides, solve(a, b));
  await checkSolutions('luSolve', draw, members, sides, luSolve(await lu(a), b));
  const identities = members.map((each) => identityLike(each, each.rows));
  await checkSolutions('inv', draw, members, identities, inv(a));
}

async function checkTriangular(device, draw) {
  const [uplo, diag] = [['lower', 'upper'][draw.seed & 1], ['non-unit', 'unit'][(draw.seed >> 1) & 1]];
  const isRead = (i, j) => (i === j ? diag !== 'unit' : j < i === (uplo === 'lower'));
  const whole = membersFor(
    draw,
    ['well conditioned', 'tridiagonal'],
    draw.rows,
    draw.rows,
    'positive-definite',
  );
  // A unit diagonal must not be small beside the rest, or the solution would overflow.
  const scaled = whole.map((a) => ({
    ...a,
    data: a.data.map((x) => (a.rows > MOST_GENERATED ? x / 256 : x)),
  }));
  const members = scaled.map((a) => masked(a, isRead, (i, j) => Number(i === j)));
  const sides = sidesFor(draw, members);
  const a = send(
    device,
    draw,
    scaled.map((each) => masked(each, isRead, () => NaN)),
  );
  const solving = solveTriangular(a, send(device, draw, sides), { uplo, diag });
  await checkSolutions('solveTriangular', draw, members, sides, solving);
}

/** One member of the batch is spoiled at a drawn place, in each way. */
async function checkStatuses(device, draw) {
  const { dtype, seed, count } = draw;
  const n = Math.max(draw.rows, 1);
  const [bad, place] = [seed % count, (seed >> 4) % n];
  const good = generate({ dtype, rows: n, kind: 'uniform', symmetry: 'positive-definite', seed });
  const statusesOf = async (method, keeps, value) => {
    const members = Array(count)
      .fill(good)
      .with(
        bad,
        masked(good, keeps, () => value),
      );
    const info = array(device, new Int32Array(count).fill(77));
    method(send(device, draw, members), { info });
    return [...(await info.read())];
  };
  const only = (status) => Array(count).fill(0).with(bad, status);
  expect(await statusesOf(cholesky, (i, j) => i !== place || j !== place, -1)).toEqual(only(place + 1));
  for (const method of [lu, inv])
    expect(await statusesOf(method, (_, j) => j !== place, 0)).toEqual(only(place + 1));
  for (const method of [cholesky, lu, qr])
    expect(await statusesOf(method, (i, j) => i !== n - 1 || j !== place, Infinity)).toEqual(only(-1));
  if (n < 20) return;
  // With every pivot a tie, each column's elements double at each step.
  const huge = isSingle(dtype) ? 2 ** 120 : 2 ** 1016;
  const growing = matrixOf(good, n, n, (i, j) => (i === j || j >= n - 3 ? huge : j < i ? -huge : 0));
  await expect(lu(toDevice(device, dtype, [growing]))).rejects.toThrow(/too large/);
}

/** Each takes a device and `{ dtype, rows, cols, sides, count, kind, layout, seed }`. */
export const CHECKS = {
  cholesky: checkCholesky,
  lu: (device, draw) => checkLu(device, draw).then(() => checkPivots(device, draw)),
  qr: checkQr,
  solve: checkSolve,
  slogdet: checkDeterminants,
  solveTriangular: checkTriangular,
  info: checkStatuses,
};
