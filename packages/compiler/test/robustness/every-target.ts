import { compileFunction } from 'node:vm';
import { specialize, type CompiledKernel, type KernelVariant } from '../../src/index.js';
import { printCuda } from '../../src/targets/cuda/index.js';
import { printJs } from '../../src/targets/js/index.js';
import { printOpenCl } from '../../src/targets/opencl/index.js';
import { compileWasm } from '../../src/targets/wasm/index.js';
import { printWgsl } from '../../src/targets/wgsl/with-doubles.js';

export const WIDE = { addressBits: 64, features: ['f64', 'f16', 'subgroups', 'atomics64'] } as const;
export const NARROW = { addressBits: 32, features: ['subgroups'] } as const;

/** Each with a profile that it serves. What Node can check of the output, it does. */
export const TARGETS = [
  { target: 'CUDA', profile: WIDE, translate: printCuda },
  { target: 'OpenCL', profile: WIDE, translate: printOpenCl },
  {
    target: 'WGSL',
    profile: { ...NARROW, features: [...NARROW.features, 'emulated-f64'] },
    translate: printWgsl,
  },
  {
    target: 'JavaScript',
    profile: NARROW,
    translate: (variant: KernelVariant) => compileFunction(printJs(variant)),
  },
  {
    target: 'WebAssembly',
    profile: NARROW,
    translate: (variant: KernelVariant) =>
      new WebAssembly.Module(compileWasm(variant, { sharedMemory: true, relaxedSimd: false }).bytes),
  },
];

export function anyVariantOf(kernel: CompiledKernel): KernelVariant {
  const count = (wanted: string) => kernel.parameters.filter(({ kind }) => kind === wanted).length;
  const bindings = Array.from({ length: count('buffer') + (kernel.printing ? 1 : 0) }, (_, index) => index);
  return specialize(kernel, {
    localSize: [8, 4, 1],
    guarded: !kernel.usesGroup,
    localMemory: Array.from({ length: count('local') }, () => 256),
    bindings,
    alignments: bindings.map(() => 16),
  });
}
