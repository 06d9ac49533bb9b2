import { bandMatrix, createBlas, matrix, packedMatrix, vector } from '@warpline/blas';
import { createCblas } from '@warpline/blas/cblas';
import { gemmAcross } from '@warpline/blas/multi';
import { openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';

const [device, other] = [
  await openDevice([cpu({ mode: 'basic' })]),
  await openDevice([cpu({ mode: 'basic' })]),
];
afterAll(() => Promise.all([device.close(), other.close()]));

const ones = (length) => device.upload(new Float32Array(length).fill(1));
const refusal = (message, code = 'invalid-argument') =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

describe('views', () => {
  const view = matrix(ones(40), { rows: 3, cols: 4, ld: 10 });

  it('show their strides', () => {
    expect(view).toMatchObject({ offset: 0, rows: 3, cols: 4, rowStride: 10, colStride: 1 });
    expect(matrix(ones(12), { rows: 3, cols: 4, layout: 'column-major' })).toMatchObject({
      rowStride: 1,
      colStride: 3,
    });
    expect(view.T.block({ row: 1, col: 2, rows: 3, cols: 1 })).toMatchObject({
      offset: 21,
      rows: 3,
      rowStride: 1,
      colStride: 10,
    });
    expect(view.H.H).toEqual(view);
    expect(view.row(2)).toMatchObject({ offset: 20, length: 4, stride: 1 });
    expect(view.col(3)).toMatchObject({ offset: 3, length: 3, stride: 10 });
    expect(view.diagonal()).toMatchObject({ offset: 0, length: 3, stride: 11 });
    expect(vector(ones(5), { length: 3, stride: -2 })).toMatchObject({ offset: 4, length: 3, stride: -2 });
  });

  it.each([
    [() => matrix(ones(23), { rows: 3, cols: 4, ld: 10 }), /buffer has 23 elements.*needs 24/],
    [() => matrix(ones(12), { rows: 3, cols: 4, ld: 3 }), /ld must be .* at least 4, but is 3/],
    [() => matrix(ones(12), { rows: 1.5, cols: 4 }), /rows .* 1\.5/],
    [() => matrix(ones(12), { rows: 3, cols: 4, layout: 'rows' }), /layout .* 'rows'/],
    [() => matrix(ones(12), { rows: 2, cols: 2, batch: { count: 4, stride: 4 } }), /batch of 4.*needs 16/],
    [() => matrix([1, 2, 3, 4], { rows: 2, cols: 2 }), /JavaScript list.*upload/],
    [() => matrix(new Uint16Array(4), { rows: 2, cols: 2 }), /dtype must be 'f16'/],
    [() => matrix(ones(4)), /rows .* undefined/],
    [() => view.block({ row: 2, col: 0, rows: 2, cols: 1 }), /does not fit in a 3×4/],
    [() => view.row(3), /index 3/],
    [() => vector(ones(4), { length: 3, stride: 2 }), /needs 5/],
    [() => vector(ones(5), { length: 2, offset: 3 }), /no offset option.*subarray\(3\)/],
    [() => matrix(ones(5), { rows: 2, cols: 2, offset: 1 }), /no offset option/],
    [() => matrix(ones(5), { rows: 2, cols: 2, lda: 3 }), /nearest is 'ld'/],
    [
      () => matrix(ones(8), { rows: 2, cols: 2, batch: { count: 2, stride: 4, strides: 1 } }),
      /batch: .*nearest is 'stride'/,
    ],
    [() => view.block({ row: 0, col: 0, rows: 1, cols: 1, column: 1 }), /block: .*"column"/],
    [() => vector(ones(5), { length: 2, strid: 2 }), /nearest is 'stride'/],
    [() => bandMatrix(ones(5), { rows: 1, cols: 1, kl: 0, ku: 0, layot: '' }), /nearest is 'layout'/],
    [() => packedMatrix(ones(5), { n: 1, uplo: 'lower', ld: 2 }), /packedMatrix: .*"ld"/],
  ])('refuse %s', (make, message) => {
    expect(make).toThrow(refusal(message));
  });
});

describe('an unknown argument', () => {
  const blas = createBlas(device);

  it.each(Object.keys(blas).filter((name) => name !== 'scratchBytes'))('is refused by %s', (name) => {
    const args = name === 'gemm' || name === 'gemv' ? { out: ones(1) } : { bias: ones(1) };
    const refused = refusal(
      `^${name}: there is no argument called "${Object.keys(args)[0]}". The nearest is`,
    );
    expect(() => blas[name](args)).toThrow(refused);
    expect(() => blas.scratchBytes(name, args)).toThrow(refused);
  });

  it('is refused among offsets, and by gemmAcross', async () => {
    const offsets = { x: [0], y: [0], z: [0] };
    expect(() => blas.axpyBatched({ x: ones(1), y: ones(1), offsets })).toThrow(refusal(/offsets: .*"z"/));
    await expect(gemmAcross([device], { memorybudget: 1 })).rejects.toEqual(
      refusal(/nearest is 'memoryBudget'/),
    );
  });
});

describe('gemm', () => {
  const shaped = (rows, cols, buffer = ones(rows * cols), batch = undefined) =>
    matrix(buffer, { rows, cols, batch });
  const good = { a: shaped(2, 3), b: shaped(3, 4), c: shaped(2, 4) };

  it.each([
    [{ b: shaped(4, 3) }, /b needs 3 rows/],
    [{ c: good.c.T }, /c is 4×2/],
    [{ a: ones(6) }, /a must be a matrix/],
    [{ b: shaped(3, 4, device.alloc('f64', 12)) }, /b is f64/],
    [{ a: shaped(2, 3, device.alloc('i32', 6)) }, /but a is i32/],
    [{ b: shaped(3, 4, other.alloc('f32', 12)) }, /b is on another device/],
    [{ alpha: '2' }, /alpha .* '2'/],
    [{ beta: ones(2) }, /beta .* 2 f32/],
    [{ a: shaped(2, 3, ones(12), { count: 2, stride: 6 }) }, /a is a batch of 2, but c holds 1/],
    [{ b: shaped(3, 4, new Float32Array(12)) }, /b is a view of host memory/],
    [{ transA: 'transpose' }, /no trans argument/],
    [{ transposeA: true }, /no argument called "transposeA".*\.T or \.H/],
    [{ Alpha: 2 }, /nearest is 'alpha'/],
    [{ activation: 'step' }, /activation must be 'relu'/],
    [{ bias: ones(3) }, /bias has 3 elements/],
    [{ c: shaped(2, 4, good.c.buffer, { count: 2, stride: 0 }) }, /overwrite/],
  ])('refuses argument set %#, and writes nothing', async (change, message) => {
    expect(() => createBlas(device).gemm({ ...good, ...change })).toThrow(refusal(message));
    expect([...(await good.c.buffer.read())]).toEqual(Array(8).fill(1));
  });

  it.each([
    [0, 101, /sgemm: layout .* 101/],
    [2, 'T', /sgemm: transB .* 'T'/],
    [5, -1, /sgemm: k .* -1/],
    [8, 2, /sgemm: lda .* at least 3/],
    [9, ones(11), /sgemm: b has 11 elements/],
    [7, device.alloc('f64', 6), /sgemm: a is f64/],
  ])('names argument %i as CBLAS does', (index, value, message) => {
    const args = [
      'row-major',
      'no-transpose',
      'no-transpose',
      2,
      4,
      3,
      1,
      ones(6),
      3,
      ones(12),
      4,
      0,
      ones(8),
      4,
    ];
    expect(() => createCblas(device).sgemm(...args.with(index, value))).toThrow(refusal(message));
  });

  it('refuses a batch of results exactly when two of them share an element', () => {
    const upTo = (max, min = 1) => fc.integer({ min, max });
    const room = ones(400);
    const property = fc.property(
      upTo(4),
      upTo(4),
      upTo(12, 0),
      upTo(4),
      upTo(30, 0),
      fc.boolean(),
      (rows, cols, gap, count, stride, turned) => {
        const ld = cols + gap;
        const stored = matrix(room, { rows, cols, ld, batch: { count, stride } });
        const c = turned ? stored.T : stored;
        const places = Array.from(
          { length: count * rows * cols },
          (_, at) =>
            (at % cols) + (Math.floor(at / cols) % rows) * ld + Math.floor(at / cols / rows) * stride,
        );
        const call = () =>
          createBlas(device).scratchBytes('gemm', {
            a: shaped(c.rows, 1, good.b.buffer),
            b: shaped(1, c.cols, good.b.buffer),
            c,
          });
        if (new Set(places).size < places.length) expect(call).toThrow(refusal(/overwrite each other/));
        else expect(call).not.toThrow();
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('refuses bf16 by name', () => {
    const a = shaped(2, 3, device.alloc('bf16', 6));
    expect(() => createBlas(device).symm({ ...good, a, uplo: 'lower' })).toThrow(
      refusal(/defined for f16, .* but a is bf16/, 'unsupported'),
    );
    expect(() => createCblas(device).hscal(6, 2, a.buffer, 1)).toThrow(refusal(/x is bf16, but must be f16/));
  });

  it('needs a device or a stream', () => {
    expect(() => createBlas(Promise.resolve(device))).toThrow(refusal(/device or a stream.*promise/));
  });
});

describe('mixed dtypes', () => {
  const [blas, cblas] = [createBlas(device), createCblas(device)];
  const of = (dtype, length = 4) => device.alloc(dtype, length);
  const square = (dtype) => matrix(of(dtype), { rows: 2, cols: 2 });
  const gemm = (a, b, c, more) => () => blas.gemm({ a: square(a), b: square(b), c: square(c), ...more });
  const gemv = (a, x, y) => () => blas.gemv({ a: square(a), x: of(x, 2), y: of(y, 2) });

  it.each([
    [gemm('f16', 'bf16', 'f32'), /b is bf16, but must be f16 or f32 when a is f16/],
    [gemm('f32', 'bf16', 'bf16'), /c is bf16, but must be f32 when a is f32 and b is bf16/],
    [gemm('bf16', 'bf16', 'f16'), /c is f16, but must be bf16 or f32 when/],
    [gemm('f64', 'f32', 'f64'), /b is f32, but must be f64 when a is f64/],
    [gemm('i8', 'i8', 'i8'), /c is i8, but must be i32/],
    [gemm('i8', 'u8', 'i32'), /b is u8, but must be i8/],
    [gemm('i32', 'i32', 'i32'), /defined for .*bf16, i8, but a is i32/],
    [gemm('i8', 'i8', 'i32', { alpha: 0.5 }), /alpha must be a whole number .* 0\.5/],
    [gemm('i8', 'i8', 'i32', { beta: 2 ** 31 }), /beta must be a whole number that fits in i32/],
    [gemm('i8', 'i8', 'i32', { alpha: of('i8', 1) }), /alpha is i8, but must be i32/],
    [gemm('i8', 'i8', 'i32', { activation: 'gelu' }), /activation of an i32 result must be .*relu/],
    [gemm('f16', 'f32', 'f32', { bias: of('f16', 2) }), /bias is f16, but must be f32/],
    [gemv('f16', 'f32', 'f16'), /y is f16, but must be f32 when a is f16 and x is f32/],
    [gemv('i8', 'f32', 'f32'), /x is f32, but must be i8/],
    [
      () => cblas.sgemv('row-major', 'no-transpose', 2, 2, 1, of('f32'), 2, of('f16'), 1, 0, of('f32'), 1),
      /x is f16, but must be f32/,
    ],
  ])('are refused in call %#', (call, message) => {
    expect(call).toThrow(refusal(message));
  });
});

describe('a batch of vectors', () => {
  const blas = createBlas(device);
  const a = matrix(ones(4), { rows: 2, cols: 2 });
  const batchOf = (count, stride, buffer = ones(12)) =>
    vector(buffer, { length: 2, batch: { count, stride } });

  it.each([
    [() => batchOf(3, 2, ones(5)), /has 5 elements, but a batch of 3, .* needs 6/],
    [() => blas.gemv({ a, x: batchOf(2, 2), y: batchOf(3, 2) }), /x is a batch of 2, but y holds 3/],
    [() => blas.gemv({ a, x: batchOf(2, 2), y: ones(2) }), /x is a batch of 2, but y holds 1/],
    [() => blas.gemv({ a, x: ones(2), y: batchOf(3, 1) }), /3 results would overwrite each other/],
    [() => blas.axpy({ x: batchOf(2, 2), y: ones(2) }), /x is a batch/],
  ])('is refused in call %#', (call, message) => {
    expect(call).toThrow(refusal(message));
  });

  it('must be apart from the other operands in every member', () => {
    const shared = ones(12);
    const y = batchOf(2, 4, shared);
    expect(() => blas.gemv({ a, x: shared.subarray(5, 7), y })).toThrow(
      refusal(/y is written, and overlaps x/),
    );
    blas.gemv({ a, x: shared.subarray(2, 4), y });
  });

  it('may be the rows of a batch of matrices, or empty', async () => {
    const shape = { rows: 2, cols: 2, batch: { count: 2, stride: 4 } };
    const as = matrix(device.upload(Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8)), shape);
    const y = batchOf(2, 2, ones(4));
    blas.gemv({ a: as, x: as.row(1), y });
    blas.gemv({ a, x: ones(2), y: batchOf(0, 2, ones(0)) });
    expect([...(await y.buffer.read())]).toEqual([11, 25, 83, 113]);
  });

  it('takes a bias when there is nothing to multiply', async () => {
    const y = batchOf(2, 2, ones(4));
    const bias = device.upload(Float32Array.of(-5, 5));
    blas.gemv({
      a: a.block({ row: 0, col: 0, rows: 2, cols: 0 }),
      x: ones(0),
      y,
      beta: 2,
      bias,
      activation: 'relu',
    });
    expect([...(await y.buffer.read())]).toEqual([0, 7, 0, 7]);
  });
});
