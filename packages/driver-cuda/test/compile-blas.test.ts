/** BLAS picks its kernels by the device, so it is shown a GPU that builds each with NVRTC and runs nothing. */
import { createBlas, fillCache, matrix } from '@warpline/blas';
import { nvidiaMatrixShapes, printCuda } from '@warpline/compiler/cuda';
import { openDevice } from '@warpline/core';
import { expect, it } from 'vitest';
import { PARAMETER_LIMITS } from '../src/describe-device.js';
import { buildFor, findCompiler } from './find-compiler.js';

const nvrtc = findCompiler();

const H100 = {
  driver: 'cuda',
  name: 'H100',
  vendor: 'nvidia',
  kind: 'gpu',
  architecture: 'sm_90',
  computeUnits: 132,
  addressBits: 64,
  subgroupSize: 32,
  memory: { global: 80 * 2 ** 30, local: 227 * 1024 },
  limits: {
    maxAllocation: 80 * 2 ** 30,
    maxBindingSize: 80 * 2 ** 30,
    maxWorkGroupSize: 1024,
    maxLocalSize: [1024, 1024, 64],
    maxGroupCount: [2 ** 31 - 1, 65535, 65535],
    ...PARAMETER_LIMITS,
  },
  matrixShapes: nvidiaMatrixShapes(90),
  features: [
    'f16',
    'f64',
    'subgroups',
    'native:cuda',
    'dynamic-shared-memory',
    'clusters',
    'tensor-maps',
    'wgmma',
  ],
};

/** The CUBIN of each kernel that `enqueue` launches. */
async function buildKernels(enqueue, facts = {}) {
  const info = { ...H100, ...facts };
  const images = [];
  const ignore = async () => {};
  const queue = { write: ignore, read: ignore, copy: ignore, launch: ignore, fence: ignore, close: ignore };
  const open = async () => ({
    allocate: () => ({}),
    free: ignore,
    release: ignore,
    close: ignore,
    createQueue: () => ({ ...queue, fill: () => true }),
    nativePrograms: {
      viewAlignment: 1,
      load: async ({ code }) => images.push(await buildFor(nvrtc, 90, code, undefined, true)),
      kernel: async () => ({}),
      encodeTensorMap: () => new Uint8Array(128),
      unload: ignore,
    },
    async compile(variant) {
      return images.push(await buildFor(nvrtc, 90, printCuda(variant, info).source, variant));
    },
  });
  const driver = { name: 'cuda', apiVersion: 1, discover: async () => [{ info, open }] };
  const device = await openDevice([driver], { select: 'cuda' });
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

  it('NVRTC builds every routine', async () => {
    // A GPU of no known kind has one set of parameters for each kernel.
    const plain = { kind: 'accelerator', vendor: 'other', architecture: 'other' };
    expectBuilt(await buildKernels((_, device) => fillCache(device, { dtypes: ['f32', 'c128'] }), plain), 60);
  });
}
