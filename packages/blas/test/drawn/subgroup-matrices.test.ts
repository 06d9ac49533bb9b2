/** Products on WebGPU's subgroup matrices, whichever way the planner would have chosen. */
import { describeDevice } from '@warpline/conformance';
import { generatedSource } from '@warpline/core/programs';
import { webgpu } from '@warpline/driver-webgpu';
import { Executor, ONE, ZERO } from '@warpline/kit';
import { expect, it, vi } from 'vitest';
import { Call } from '../../dist/call.js';
import { denseMatrix } from '../../dist/operands/stored-matrix.js';
import { followPlan } from '../../dist/templates/gemm/gpu-dispatch.js';
import { searchPlans } from '../../dist/templates/gemm/search.js';
import { MATRIX_UNITS } from '../../dist/templates/gemm/unit-schedule.js';
import { eachDraw } from './products.js';

// Dawn reads these as it starts. SwiftShader has no subgroup matrices, so CI names an adapter that has.
const { WARPLINE_MATRIX_ICD } = process.env;
process.env.WARPLINE_DAWN_FLAGS = 'enable-dawn-features=allow_unsafe_apis';
if (WARPLINE_MATRIX_ICD) process.env.VK_ICD_FILENAMES = WARPLINE_MATRIX_ICD;

/** Both operands lie along the depth, or both along their lines. Each is `element` throughout, if that is given. */
async function check(device, draw, [m, n, k], alongLines, element) {
  const operand = (lines) => {
    const values = Int8Array.from({ length: lines * k }, () => element ?? draw.element('i8'));
    const [rowStride, colStride] = alongLines ? [1, lines] : [k, 1];
    const at = (line, depth) => values[line * rowStride + depth * colStride];
    return [denseMatrix(device.upload(values), lines, k, rowStride, colStride), at];
  };
  const [[a, left], [b, right]] = [operand(m), operand(n)];
  const c = denseMatrix(device.alloc('i32', m * n), m, n);
  const product = { a, b, c, alpha: ONE, beta: ZERO, batchCount: 1, partDepth: 0, epilogue: {} };
  const [call, plans] = [new Call('gemm', 'i8', new Executor(device.stream)), []];
  searchPlans(call, product, MATRIX_UNITS, { limit: Infinity, consider: (plan) => plans.push(plan) });
  const launch = vi.spyOn(call.executor, 'launch');
  // A software device is slow to compile the larger tiles.
  const isOffered = ({ launches, tiling }) =>
    launches === 1 && (device.info.kind === 'gpu' || tiling.rows * tiling.cols <= 1024);
  followPlan(call, product, draw.pick(...plans.filter(isOffered)));

  const expected = new Int32Array(m * n).map((_, at) => {
    let sum = 0;
    for (let depth = 0; depth < k; depth++) sum += left(Math.floor(at / n), depth) * right(at % n, depth);
    return sum;
  });
  expect(await c.storage.read()).toEqual(expected);
  const { source } = await generatedSource(device, ...launch.mock.calls[0]);
  expect(source).toContain('subgroupMatrixMultiplyAccumulate');
}

await describeDevice(webgpu({ subgroupMatrices: true }), (fixture) => {
  function deviceOr(skip) {
    const hasBytes = fixture.device.info.matrixShapes?.some(({ input }) => input === 'i8');
    if (!hasBytes && !WARPLINE_MATRIX_ICD) skip('the adapter has no subgroup matrices of bytes');
    return fixture.device;
  }

  it.for(['depth', 'lines'])('multiplies i8 along the %s', { timeout: 120_000 }, (runs, { skip }) => {
    const device = deviceOr(skip);
    return eachDraw(runs, device.info.kind === 'gpu' ? 8 : 1, (draw) =>
      check(
        device,
        draw,
        [12, 12, 40].map((most) => 16 * draw.count(most, 2)),
        runs === 'lines',
      ),
    );
  });

  it('wraps sums that pass 2³¹', { timeout: 120_000 }, ({ skip }) => {
    const device = deviceOr(skip);
    return eachDraw('depth', 1, (draw) => check(device, draw, [3, 4, 2 ** 17 + 48], false, -128));
  });
});
