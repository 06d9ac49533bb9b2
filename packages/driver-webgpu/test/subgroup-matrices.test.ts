import { describeDevice } from '@warpline/conformance';
import { generatedSource } from '@warpline/core/programs';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { declareFragmentCases } from '../../conformance/src/language/fragments.js';

// Dawn reads these as it starts. SwiftShader has no subgroup matrices, so CI names an adapter that has.
const { WARPLINE_MATRIX_ICD } = process.env;
process.env.WARPLINE_DAWN_FLAGS = 'enable-dawn-features=allow_unsafe_apis';
if (WARPLINE_MATRIX_ICD) process.env.VK_ICD_FILENAMES = WARPLINE_MATRIX_ICD;

const TYPES = {
  f16: { element: 'half', sum: 'float', sumDtype: 'f32', ones: new Uint16Array(1024).fill(0x3c00) },
  i8: { element: 'char', sum: 'int', sumDtype: 'i32', ones: new Int8Array(1024).fill(-1) },
};

await describeDevice(webgpu({ subgroupMatrices: true }), (fixture) => {
  declareFragmentCases(fixture);

  it.for([
    ['f16', 'as subgroup matrices', '&c', true],
    ['i8', 'as subgroup matrices', '&c', true],
    ['f16', 'emulated when one is copied', '&copy', false],
  ])('prints %s fragments %s', async ([dtype, , stored, isNative], { skip }) => {
    const { device } = fixture;
    const shape = device.info.matrixShapes?.find(({ input }) => input === dtype);
    if (!shape && !WARPLINE_MATRIX_ICD) skip('the adapter has no subgroup matrices');
    const { m, n, k } = shape;
    const { element, sum, sumDtype, ones } = TYPES[dtype];
    const source = `kernel void test(global ${sum} *out, global const ${element} *ones) {
      fragment_a_${element}_${m}x${k} a;
      fragment_b_${element}_${k}x${n} b;
      fragment_c_${sum}_${m}x${n} c;
      fragment_load(&a, ones, 32);
      fragment_load(&b, ones, 32);
      fragment_fill(&c, 3);
      fragment_multiply_add(&c, &a, &b);
      ${isNative ? '' : '__typeof__(c) copy = c;'}
      fragment_store(${stored}, out, ${n});
    }`;
    const kernel = device.createProgram(source).createKernel('test');
    const args = [device.alloc(sumDtype, m * n), device.upload(ones, dtype)];
    const dims = { groups: 1, local: device.info.subgroupSize };
    expect([...(await device.stream.launch(kernel, dims, args).read(args[0]))]).toEqual(
      Array(m * n).fill(k + 3),
    );
    const generated = await generatedSource(device, kernel, dims, args);
    expect(generated.source.includes('subgroupMatrixMultiplyAccumulate')).toBe(isNative);
  });
});
