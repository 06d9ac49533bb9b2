/** BLAS picks its kernels by the device, so it is shown a GPU that builds each with NVRTC and runs nothing. */
import { createBlas, fillCache, matrix } from '@warpline/blas';
import { nvidiaMatrixShapes, printCuda } from '@warpline/compiler/cuda';
import { expect, it } from 'vitest';
import { buildFor, findCompiler } from './find-compiler.js';
import { H100, openStandIn } from './stand-in-gpu.js';

const FULL = process.env.WARPLINE_SWEEP === 'full';
const nvrtc = findCompiler();

/** The CUBIN of each kernel that `enqueue` launches, of those that `wants`. */
async function buildKernels(enqueue, facts = {}, wants = () => true) {
  const info = { ...H100, ...facts };
  const images = [];
  const device = await openStandIn(info, {
    load: async ({ code }) => images.push(await buildFor(nvrtc, 90, code, undefined, true)),
    compile: async (variant) =>
      wants(variant) && images.push(await buildFor(nvrtc, 90, printCuda(variant, info).source, variant)),
  });
  await enqueue(createBlas(device), device);
  await device.sync();
  await device.close();
  return images;
}

const SHAPES = [
  [4096, 4096, 4096],
  [4097, 4097, 4097],
  [1024, 1024, 1024],
  [256, 256, 256],
  [33, 17, 9],
  [64, 64, 65536],
];

const TYPES = [['f32'], ['f32', { tf32: true }], ['f16'], ['f64']];

function expectBuilt(images, least) {
  expect(images.length).toBeGreaterThanOrEqual(least);
  for (const image of images) expect(image.toString('latin1', 1, 4)).toBe('ELF');
}

function multiplyEach([m, n, k], types) {
  return (blas, device) => {
    for (const [dtype, options] of types) {
      const operand = (rows, cols, layout) =>
        matrix(device.alloc(dtype, rows * cols), { rows, cols, layout });
      const c = operand(m, n, 'row-major');
      blas.gemm({ a: operand(m, k, 'row-major'), b: operand(k, n, 'row-major'), c, ...options });
      const [alpha, beta, bias] = [1, 1, n].map((length) => device.alloc(dtype, length));
      const turned = { a: operand(m, k, 'column-major'), b: operand(k, n, 'column-major') };
      blas.gemm({ ...turned, c, alpha, beta, bias, activation: m > 256 ? 'relu' : 'gelu', ...options });
    }
  };
}

if (nvrtc) {
  it.for(SHAPES)('NVRTC builds GEMM for %i×%i×%i, in each layout and type', async (shape) => {
    expectBuilt(await buildKernels(multiplyEach(shape, TYPES)), 4);
  });

  it('NVRTC builds GEMM on the matrix units of a GPU without wgmma', async () => {
    const older = { features: ['f16', 'f64', 'subgroups'], matrixShapes: nvidiaMatrixShapes(80) };
    expectBuilt(await buildKernels(multiplyEach(SHAPES[2], TYPES.slice(1)), older), 6);
  });

  it('NVRTC builds a split product', async () => {
    const split = [['f32', { splitF32: true }]];
    expectBuilt(await buildKernels(multiplyEach([2048, 2048, 2048], split)), 12);
  });

  it.for(['f32', 'c128'])('NVRTC builds every routine in %s', { timeout: 300_000 }, async (dtype) => {
    // A GPU of no known kind has one set of parameters for each kernel.
    const plain = { kind: 'accelerator', vendor: 'other', architecture: 'other' };
    // Unless the sweep is full, f32 has all the forms of GEMM's kernels, and c128 one of each for each routine.
    const seen = new Set();
    const wants = ({ name }) =>
      FULL || dtype === 'f32' || !name.startsWith('gemm') || (!seen.has(name) && seen.add(name));
    const fill = (_, device) => fillCache(device, { dtypes: [dtype], onProgress: () => seen.clear() });
    expectBuilt(await buildKernels(fill, plain, wants), 40);
  });
}
