/**
 * BLAS must fit the registers of AMD's GPUs, in every routine and dtype. One dtype has some 400 forms of kernels, which
 * differ in layouts and alignment, so the longest stands for those of one routine, template and tile. With
 * `WARPLINE_SWEEP=full` all are built, which takes ten times as long.
 */
import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import library from '@warpline/blas/unstable/library';
import { printOpenCl } from '@warpline/compiler/opencl';
import { fillCache } from '@warpline/kit';
import { expect, it } from 'vitest';
import { findTool } from './find-compiler.js';
import { DTYPES, FULL, multiplyShapes } from './spill-cases.js';
import { H100, openStandIn } from './stand-in-gpu.js';

const radeon = (architecture, computeUnits, subgroupSize) => ({
  ...H100,
  driver: 'opencl',
  name: architecture,
  vendor: 'amd',
  architecture,
  computeUnits,
  subgroupSize,
  memory: { local: 64 * 1024 },
  limits: { ...H100.limits, maxWorkGroupSize: 256 },
  matrixShapes: undefined,
  features: ['f16', 'f64', 'atomics64', 'subgroups'],
});

const GPUS = [radeon('gfx942', 304, 64), radeon('gfx1100', 48, 32)];

/** These share GEMM's kernels, so one call of each stands for the rest. */
const REDUCED_TO_GEMM = /^(?!gemm$).*(mm|rk|r2k|trsm)/;

function print(variant, { subgroupSize }) {
  return printOpenCl(variant, { halfArithmetic: true, fusedMultiplyAdd: true, subgroupSize });
}

/** The kernels that either GPU is given. */
async function variantsOf(dtype) {
  const forms = new Map();
  let routine;
  async function compile(variant) {
    const { source } = print(variant, GPUS[0]);
    const tiles = source.match(/^ +local \w+ \w+\[\d+\]/gm);
    const user = variant.name.startsWith('gemm') ? 'gemm' : routine;
    const key = FULL ? source : [user, variant.name, variant.localSize, tiles].join();
    if (source.length > (forms.get(key)?.source.length ?? 0)) forms.set(key, { source, variant });
  }
  for (const info of GPUS) {
    const device = await openStandIn(info, { compile });
    const hasRoutines = library.dtypes.includes(dtype) && (FULL || info === GPUS[0]);
    for (routine of hasRoutines ? Object.keys(library.routines) : []) {
      const samples = library.routines[routine];
      const last = {
        ...library,
        workloads: [],
        routines: { [routine]: (space) => samples(space).slice(-1) },
      };
      const calls = !FULL && REDUCED_TO_GEMM.test(routine) ? last : library;
      await fillCache([calls], device, { dtypes: [dtype], routines: [routine] });
    }
    await multiplyShapes(device, dtype);
    await device.close();
  }
  return [...new Map([...forms.values()].map(({ source, variant }) => [source, variant])).values()];
}

/** Clang takes longer to start than to build most kernels, so they go in one file, each with names of its own. */
function join(kernels) {
  const renamed = kernels.map(({ source }, index) =>
    source.replace(/\b\w+_(type|function|kernel)(_\d+)?\b/g, `$&_of_${index}`),
  );
  return renamed.join('\n');
}

/** The registers that each kernel uses and spills. */
async function build(rocm, { architecture }, language, kernels) {
  const flags = `-x cl -cl-std=${language} --target=amdgcn-amd-amdhsa -mcpu=${architecture} -w -O3 -S -o - -`;
  const building = promisify(execFile)(
    'clang-19',
    [...flags.split(' '), `--rocm-device-lib-path=${rocm}/lib/amdgcn/bitcode`],
    { maxBuffer: Infinity },
  );
  building.child.stdin.end(join(kernels));
  const { stdout } = await building;
  const reports = stdout.matchAll(
    /\.symbol:\s+(\w+)\.kd[^]*?\.vgpr_count:\s+(\d+)\s+\.vgpr_spill_count:\s+(\d+)/g,
  );
  return Array.from(reports, ([, name, used, spilled]) => ({
    name,
    used: Number(used),
    spilled: Number(spilled),
  }));
}

const rocm = findTool('rocm', () => {
  if (!process.env.WARPLINE_ROCM) throw new Error('WARPLINE_ROCM is not set.');
  execFileSync('clang-19', ['--version']);
  return process.env.WARPLINE_ROCM;
});

if (rocm) {
  it.for(DTYPES)(
    'no kernel spills on gfx942 or gfx1100 in %s',
    { timeout: FULL ? 3_600_000 : 300_000 },
    async (dtype) => {
      const variants = await variantsOf(dtype);
      expect(variants.length).toBeGreaterThan(library.dtypes.includes(dtype) ? 40 : 1);
      for (const info of GPUS) {
        const kernels = variants.map((variant) => print(variant, info));
        const reports = [];
        for (const language of ['CL1.2', 'CL2.0']) {
          const some = kernels.filter(({ wantsDeviceFence }) => wantsDeviceFence === (language === 'CL2.0'));
          if (some.length > 0) reports.push(...(await build(rocm, info, language, some)));
        }
        expect(reports).toHaveLength(kernels.length);
        expect(
          reports.filter(({ spilled }) => spilled > 0),
          info.name,
        ).toEqual([]);
      }
    },
  );

  it('a kernel that spills is seen to, beside one that does not', async () => {
    const sourceOf = (
      count,
    ) => `kernel __attribute__((reqd_work_group_size(256, 1, 1))) void test_kernel(volatile global float *x) {
      float held[${count}];
      x += get_local_id(0);
      _Pragma("unroll") for (int i = 0; i < ${count}; i++) held[i] = *x;
      _Pragma("unroll") for (int i = 0; i < ${count}; i++) *x = held[i];
    }`;
    const reports = await build(
      rocm,
      GPUS[1],
      'CL1.2',
      [8, 300].map((count) => ({ source: sourceOf(count) })),
    );
    expect(reports.map(({ spilled }) => spilled > 0)).toEqual([false, true]);
  });
}
