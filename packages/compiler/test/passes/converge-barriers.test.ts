import { describeDevice } from '@warpline/conformance';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import fc from 'fast-check';
import { expect, it } from 'vitest';

/** Statements that mean the same in OpenCL C and JavaScript. Barriers may stand anywhere, and change nothing. */
function statements(depth: number, inLoop: boolean): fc.Arbitrary<string> {
  const value = fc.constantFrom('id', 'own', 'common', 'limit', '(own + id)');
  const condition = fc
    .tuple(value, fc.integer({ min: 2, max: 4 }))
    .map(([of, modulus]) => `${of} % ${modulus} == 1`);
  const jump = fc.constantFrom('return', ...(inLoop ? ['break', 'continue'] : []));
  const simple = [
    fc.constant('barrier(CLK_LOCAL_MEM_FENCE);'),
    fc.constant('common = (common * 3 + 1) % 101;'),
    value.map((of) => `own = (own * 5 + ${of}) % 1009; x[id] = (x[id] * 7 + own + common) % 10007;`),
    fc.tuple(condition, jump).map(([test, word]) => `if (${test}) ${word};`),
  ];
  const nested = () => [
    fc
      .tuple(condition, statements(depth - 1, inLoop), statements(depth - 1, inLoop))
      .map(([test, then, otherwise]) => `if (${test}) { ${then} } else { ${otherwise} }`),
    fc
      .tuple(fc.constantFrom('limit', 'id % 4'), statements(depth - 1, true), fc.boolean())
      .map(([bound, body, testFirst]) =>
        testFirst
          ? `for (int i${depth} = 0; i${depth} < ${bound}; i${depth}++) { ${body} }`
          : `{ int i${depth} = 0; do { ${body} } while (++i${depth} < ${bound}); }`,
      ),
  ];
  const statement = fc.oneof(...simple, ...(depth > 0 ? nested() : []));
  return fc.array(statement, { minLength: 2, maxLength: 4 }).map((list) => list.join('\n'));
}

for (const [driver, runs] of [
  [webgpu(), 25],
  [opencl(), 5],
] as const) {
  await describeDevice(driver, (fixture) => {
    it('each work-item follows its own path through any nest of branches, loops, jumps and barriers', async ({
      skip,
    }) => {
      const { device } = fixture;
      if (driver.name === 'opencl' && device.info.vendor === 'nvidia') skip('NVIDIA needs no convergence');
      const property = fc.asyncProperty(statements(2, false), async (code) => {
        // OpenCL is left alone unless some work-item returns early.
        const body = `if (id == 7) return; int own = id, common = 1;\n${code}\nbarrier(CLK_LOCAL_MEM_FENCE); x[id] += own + common;`;
        const expected = [1, 2, 3, 4, 5, 6, 7, 8];
        const x = device.upload(Int32Array.from(expected));
        const reference = new Function(
          'x',
          'id',
          'limit',
          body.replace(/barrier\(\w+\)/g, '').replaceAll('int ', 'let '),
        );
        for (let id = 0; id < expected.length; id++) reference(expected, id, 3);
        const source = `kernel void test(global int *x, int limit) { int id = get_local_id(0);\n${body} }`;
        device.stream.launch(device.createProgram(source).createKernel('test'), { global: 8, local: 8 }, [
          x,
          3,
        ]);
        expect([...(await x.read())]).toEqual(expected);
      });
      await fc.assert(property, {
        seed: 1,
        numRuns: runs,
        endOnFailure: true,
      });
    });
  });
}
