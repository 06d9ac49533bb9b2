/** Views of one buffer, drawn at random. The oracle lists every element that a call uses. */
import { bandMatrix, createBlas, matrix, packedMatrix, vector } from '@warpline/blas';
import { createCblas } from '@warpline/blas/cblas';
import { gemmAcross } from '@warpline/blas/multi';
import { openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { integers } from './exact-product.js';
import { cells, inTriangle } from './sweep/draw.js';

const device = await openDevice([cpu({ mode: 'basic' })]);
afterAll(() => device.close());
const blas = createBlas(device);

const ROOM = 400;
const OVERLAP = expect.objectContaining({
  code: 'invalid-argument',
  message: expect.stringMatching(/overlaps \w+\.|overwrite each other/),
});
const range = (length) => Array.from({ length }, (_, index) => index);

/** Each operand is a function that views a buffer, with the elements of each of its members. */
function drawer(generate) {
  const integer = (min, max) => generate(() => fc.noBias(fc.integer({ min, max })));
  const pick = (...choices) => choices[integer(0, choices.length - 1)];
  const reach = pick(3, 15, 60);
  const operand = (view, elements, shifts = [0], offset = integer(0, reach)) => ({
    view: (buffer) => view(buffer.subarray(offset)),
    members: shifts.map((shift) => elements.map((element) => offset + shift + element)),
  });
  return {
    pick,
    size: () => integer(1, 4),
    offsets: (count) => range(count).map(() => integer(0, pick(4, 60))),
    buffer: (length) => operand((buffer) => buffer.subarray(0, length), range(length)),
    vector(length, shifts) {
      const stride = pick(1, 1, 2, 2, 3, 7, 8, -1, -2, -7);
      const elements = range(length).map((index) => index * Math.abs(stride));
      return operand(
        (buffer) => vector(buffer, { length, stride }),
        stride < 0 ? elements.reverse() : elements,
        shifts,
      );
    },
    matrix(rows, cols, { keep = () => true, count, shifts } = {}) {
      const [layout, ld] = [pick('row-major', 'column-major'), pick(4, 7, 8, 8, 13)];
      const batch = count && { count, stride: pick(0, 1, 2, 4, 4, 17, 32, 50) };
      return operand(
        (buffer) => matrix(buffer, { rows, cols, layout, ld, batch }),
        cells(rows, cols, keep).map(([i, j]) => (layout === 'row-major' ? i * ld + j : j * ld + i)),
        batch ? range(count).map((member) => member * batch.stride) : shifts,
      );
    },
    band(rows, cols, kl, ku, keep = () => true) {
      const [layout, ld] = [pick('row-major', 'column-major'), kl + ku + pick(1, 2, 5)];
      return operand(
        (buffer) => bandMatrix(buffer, { rows, cols, kl, ku, layout, ld }),
        cells(rows, cols, (i, j) => j - i <= ku && i - j <= kl && keep(i, j)).map(([i, j]) =>
          layout === 'row-major' ? i * ld + kl + j - i : j * ld + ku + i - j,
        ),
      );
    },
    packed(n, uplo, keep) {
      const layout = pick('row-major', 'column-major');
      const order = cells(n, n, () => true).map((cell) => (layout === 'row-major' ? cell : cell.reverse()));
      const stored = order.filter(([i, j]) => inTriangle(uplo)(i, j));
      return operand(
        (buffer) => packedMatrix(buffer, { n, uplo, layout }),
        range(stored.length).filter((at) => keep(...stored[at])),
      );
    },
  };
}

const scalar = (draw) => (draw.pick(true, false, false) ? draw.buffer(1) : 2);
const scalars = (draw) => ({ alpha: scalar(draw), beta: scalar(draw) });

function square(draw, storage, n, uplo, diag) {
  const [keep, k] = [inTriangle(uplo, diag), draw.size() - 1];
  if (storage === 'packed') return draw.packed(n, uplo, keep);
  if (storage === 'dense') return draw.matrix(n, n, { keep });
  return draw.band(n, n, uplo === 'lower' ? k : 0, uplo === 'upper' ? k : 0, keep);
}

const WINDOW = { channels: 2, height: 2, width: 3, kernelSize: 2 };
const pair = (draw, { n }) => ({ x: draw.vector(n), y: draw.vector(n) });
const symmetric = (storage) => [
  'y',
  (draw, { n, uplo }) => ({
    a: square(draw, storage, n, uplo),
    ...pair(draw, { n }),
    uplo,
    ...scalars(draw),
  }),
];
const triangular = (storage) => [
  'x',
  (draw, { n, uplo, diag }) => ({ a: square(draw, storage, n, uplo, diag), x: draw.vector(n), uplo, diag }),
];
const rankOne = (storage) => [
  'a',
  (draw, { n, uplo }) => ({
    a: square(draw, storage, n, uplo),
    x: draw.vector(n),
    uplo,
    alpha: scalar(draw),
  }),
];
const rankTwo = (storage) => [
  'a',
  (draw, { n, uplo }) => ({
    a: square(draw, storage, n, uplo),
    ...pair(draw, { n }),
    uplo,
    alpha: scalar(draw),
  }),
];
const triangularMatrix = [
  'b',
  (draw, { m, n, uplo, diag }) => ({
    a: square(draw, 'dense', m, uplo, diag),
    b: draw.matrix(m, n),
    uplo,
    diag,
    alpha: scalar(draw),
  }),
];

/** The outputs, the arguments, and how an output may share with a vector or matrix: at each `index`, or as a `whole`. */
const CASES = {
  rotg: [
    'a b c s',
    (draw) => ({ a: draw.buffer(1), b: draw.buffer(1), c: draw.buffer(1), s: draw.buffer(1) }),
  ],
  rotmg: [
    'd1 d2 x1 param',
    (draw) => ({ d1: draw.buffer(1), d2: draw.buffer(1), x1: draw.buffer(1), y1: 1, param: draw.buffer(5) }),
  ],
  rot: ['x y', (draw, sizes) => ({ ...pair(draw, sizes), c: scalar(draw), s: scalar(draw) })],
  rotm: ['x y', (draw, sizes) => ({ ...pair(draw, sizes), param: draw.buffer(5) })],
  swap: ['x y', pair, 'index'],
  copy: ['y', pair, 'index'],
  scal: ['x', (draw, { n }) => ({ x: draw.vector(n), alpha: draw.buffer(1) })],
  axpy: ['y', (draw, sizes) => ({ ...pair(draw, sizes), alpha: scalar(draw) }), 'index'],
  had: ['z', (draw, { n }) => ({ ...pair(draw, { n }), z: draw.vector(n), ...scalars(draw) }), 'index'],
  gemv: [
    'y',
    (draw, { m, n }) => ({ a: draw.matrix(m, n), x: draw.vector(n), y: draw.vector(m), ...scalars(draw) }),
  ],
  gbmv: [
    'y',
    (draw, { m, n, k }) => ({
      a: draw.band(m, n, k - 1, draw.size() - 1),
      x: draw.vector(n),
      y: draw.vector(m),
    }),
  ],
  symv: symmetric('dense'),
  sbmv: symmetric('band'),
  spmv: symmetric('packed'),
  trmv: triangular('dense'),
  tbmv: triangular('band'),
  tpmv: triangular('packed'),
  trsv: triangular('dense'),
  tbsv: triangular('band'),
  tpsv: triangular('packed'),
  ger: [
    'a',
    (draw, { m, n }) => ({ a: draw.matrix(m, n), x: draw.vector(m), y: draw.vector(n), alpha: scalar(draw) }),
  ],
  syr: rankOne('dense'),
  spr: rankOne('packed'),
  syr2: rankTwo('dense'),
  spr2: rankTwo('packed'),
  gemm: [
    'c',
    (draw, { m, n, k }) => {
      const count = draw.pick(undefined, 2, 3);
      const [a, b] = [
        draw.matrix(m, k, { count }),
        draw.matrix(k, n, { count: draw.pick(undefined, count) }),
      ];
      return {
        a,
        b,
        c: draw.matrix(m, n, { count }),
        bias: draw.pick(undefined, draw.vector(n)),
        ...scalars(draw),
      };
    },
  ],
  gemmt: [
    'c',
    (draw, { n, k, uplo }) => ({
      a: draw.matrix(n, k),
      b: draw.matrix(k, n),
      c: square(draw, 'dense', n, uplo),
      uplo,
      ...scalars(draw),
    }),
  ],
  symm: [
    'c',
    (draw, { m, n, uplo }) => ({
      a: square(draw, 'dense', m, uplo),
      b: draw.matrix(m, n),
      c: draw.matrix(m, n),
      uplo,
      ...scalars(draw),
    }),
  ],
  syrk: [
    'c',
    (draw, { n, k, uplo }) => ({
      a: draw.matrix(n, k),
      c: square(draw, 'dense', n, uplo),
      uplo,
      ...scalars(draw),
    }),
  ],
  syr2k: [
    'c',
    (draw, { n, k, uplo }) => ({
      a: draw.matrix(n, k),
      b: draw.matrix(n, k),
      c: square(draw, 'dense', n, uplo),
      uplo,
      ...scalars(draw),
    }),
  ],
  trmm: triangularMatrix,
  trsm: triangularMatrix,
  omatcopy: [
    'b',
    (draw, { m, n }) => ({ a: draw.matrix(m, n), b: draw.matrix(m, n), alpha: scalar(draw) }),
    'whole',
  ],
  im2col: ['columns', (draw) => ({ ...WINDOW, image: draw.buffer(12), columns: draw.buffer(16) })],
  col2im: ['image', (draw) => ({ ...WINDOW, image: draw.buffer(12), columns: draw.buffer(16) })],
  convgemm: [
    'result',
    (draw) => ({
      ...WINDOW,
      image: draw.buffer(12),
      filters: draw.buffer(8),
      filterCount: 1,
      result: draw.buffer(2),
    }),
  ],
  axpyBatched: [
    'y',
    (draw, { n, k }) => {
      const x = draw.offsets(k);
      const offsets = { x, y: draw.pick(x, draw.offsets(k)) };
      return { x: draw.vector(n, offsets.x), y: draw.vector(n, offsets.y), offsets, alpha: scalar(draw) };
    },
    'whole',
  ],
  gemmBatched: [
    'c',
    (draw, { m, n, k }) => {
      const count = draw.size();
      const offsets = { a: draw.offsets(count), b: draw.offsets(count), c: draw.offsets(count) };
      const [a, b, c] = [
        [m, k, 'a'],
        [k, n, 'b'],
        [m, n, 'c'],
      ].map(([rows, cols, name]) => draw.matrix(rows, cols, { shifts: offsets[name] }));
      return { a, b, c, offsets, ...scalars(draw) };
    },
  ],
};

function clashes(args, outputs, sharing) {
  return outputs.some((output) => {
    const written = args[output].members;
    if (new Set(written.flat()).size < written.flat().length) return true;
    return Object.entries(args).some(([name, other]) => {
      if (name === output || !other?.members) return false;
      const mayShare = (member, index) =>
        !['alpha', 'beta'].includes(name) &&
        (sharing === 'whole'
          ? String(other.members[member]) === String(written[member])
          : sharing === 'index' && other.members[member][index] === written[member][index]);
      return other.members.some((elements, member) =>
        elements.some((element, index) => written.flat().includes(element) && !mayShare(member, index)),
      );
    });
  });
}

const viewsOf = (args, bufferOf) =>
  Object.fromEntries(
    Object.entries(args).map(([name, arg]) => [name, arg?.members ? arg.view(bufferOf(name)) : arg]),
  );

it.each(Object.keys(CASES))(
  '%s refuses exactly the overlaps, and else works as if apart',
  async (routine) => {
    const [names, make, sharing] = CASES[routine];
    const [outputs, values] = [names.split(' '), integers(ROOM, 1).map((value) => value || 5)];
    const verdicts = new Set();
    const property = fc.asyncProperty(fc.gen(), async (generate) => {
      const draw = drawer(generate);
      const [uplo, diag] = [draw.pick('upper', 'lower'), draw.pick('unit', 'non-unit')];
      const args = make(draw, { m: draw.size(), n: draw.size(), k: draw.size(), uplo, diag });
      const shared = device.upload(values);
      const call = () => blas[routine](viewsOf(args, () => shared));
      const expected = values.slice();
      const isRefused = clashes(args, outputs, sharing);
      verdicts.add(isRefused);
      if (isRefused) expect(call).toThrow(OVERLAP);
      else {
        const own = {};
        blas[routine](viewsOf(args, (name) => (own[name] = device.upload(values))));
        call();
        for (const name of outputs) {
          const result = await own[name].read();
          for (const element of args[name].members.flat()) expected[element] = result[element];
        }
      }
      expect(String(await shared.read())).toBe(String(expected));
    });
    await fc.assert(property, { seed: 1, numRuns: 300, endOnFailure: true });
    expect(verdicts.size).toBe(2);
  },
);

it('gemmAcross refuses exactly the overlaps', async () => {
  const property = fc.asyncProperty(fc.gen(), async (generate) => {
    const draw = drawer(generate);
    const { a, b, c } = CASES.gemm[1](draw, { m: draw.size(), n: draw.size(), k: draw.size() });
    const array = new Float32Array(ROOM);
    const done = gemmAcross(
      [device],
      viewsOf({ a, b, c }, () => array),
    );
    if (clashes({ a, b, c }, ['c'])) await expect(done).rejects.toEqual(OVERLAP);
    else await done;
  });
  await fc.assert(property, { seed: 1, numRuns: 300, endOnFailure: true });
});

it('tells large interleaved views apart without visiting their elements', () => {
  const n = 2 ** 22;
  const buffer = device.alloc('f32', 6 * n + 8);
  const every = (stride, first) => vector(buffer.subarray(first), { length: n, stride });
  expect(blas.scratchBytes('axpy', { x: every(4, 0), y: every(6, 1) })).toBe(0);
  expect(() => blas.axpy({ x: every(4, 0), y: every(6, 2) })).toThrow(OVERLAP);

  const count = 200_000;
  const column = vector(buffer, { length: 50, stride: 2 * count });
  const offsets = {
    x: range(count).map((index) => 2 * index),
    y: range(count).map((index) => 2 * index + 1),
  };
  expect(() => blas.scratchBytes('axpyBatched', { x: column, y: column, offsets })).not.toThrow();
  offsets.y[count - 1] = 2 * count + 1;
  expect(() => blas.axpyBatched({ x: column, y: column, offsets })).toThrow(/members 0 and 199999 of y/);
  buffer.dispose();
});

it('sees through another dtype, and through CBLAS', () => {
  const [x, a] = [device.alloc('c64', 4), device.alloc('f32', 4)];
  const part = (index) => x.reinterpret('f32').subarray(index, index + 1);
  const evens = vector(x, { length: 2, stride: 2 });
  expect(() => blas.scal({ x: evens, alpha: part(5) })).toThrow(/x is written, and overlaps alpha/);
  blas.scal({ x: evens, alpha: part(3) });
  expect(() => createCblas(device).somatcopy('row-major', 'transpose', 2, 2, 1, a, 2, a, 2)).toThrow(
    /somatcopy: b is written, and overlaps a/,
  );
});
