import { execFile, spawnSync } from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  bandMatrix,
  clearCache,
  createBlas,
  exportTuning,
  fillCache,
  getParameters,
  importTuning,
  matrix,
  overrideParameters,
  packedMatrix,
  tunableKernels,
  tune,
} from '@warpline/blas';
import { openDevice } from '@warpline/core';
import { Bench } from '@warpline/kit';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import BLAS from '../dist/tuning/library.js';
import { cpuAsGpu, cpuPosingAs } from './drivers.js';

const folder = mkdtempSync(join(tmpdir(), 'warpline-tuning-'));
const file = (process.env.WARPLINE_TUNING_FILE = join(folder, 'new folder', 'tuning.json'));
afterAll(() => rmSync(folder, { recursive: true }));

async function open(driver) {
  const device = await openDevice([driver], { select: 'cpu' });
  onTestFinished(() => device.close());
  return device;
}

/** A device that lets `compile` see or change each kernel that its driver is given. */
function openWatched(name, compile, facts) {
  const watch = (device) => {
    const real = device.compile.bind(device);
    return Object.assign(device, { compile: (...args) => compile(() => real(...args)) });
  };
  return open(cpuPosingAs({ name, computeUnits: 16, ...facts }, watch));
}

const refusal = (message, code = 'invalid-argument') =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });
const tableOf = (entries) => JSON.stringify({ format: 'warpline-tuning', version: 1, entries });
const MAP = { kernel: 'map', dtype: 'f32' };

/** What a new process would use on the real CPU device. */
function inNewProcess(path, selector = MAP) {
  const script = `
    const { getParameters } = await import('@warpline/blas');
    const device = await (await import('@warpline/core')).openDevice([(await import('@warpline/driver-cpu')).cpu()]);
    console.log(JSON.stringify(getParameters(device, ${JSON.stringify(selector)})));`;
  const env = { ...process.env, WARPLINE_TUNING_FILE: path, WARPLINE_DEVICE: 'cpu' };
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env,
    encoding: 'utf8',
  });
  return { parameters: JSON.parse(stdout), stderr };
}

describe('parameters', () => {
  it('fall back from device to architecture to vendor to kind', async () => {
    const facts = { name: 'Z1', architecture: 'z', vendor: 'zeta', kind: 'accelerator' };
    const conditions = [{ device: 'Z1' }, { architecture: 'z' }, { vendor: 'zeta' }, { kind: 'accelerator' }];
    importTuning(
      tableOf(
        conditions.map((where, index) => ({
          kernel: 'map',
          ...where,
          parameters: { groupSize: 1024 >> index, width: 1 },
        })),
      ),
    );
    const sizes = [];
    for (const name of Object.keys(facts)) {
      sizes.push(getParameters(await open(cpuPosingAs({ ...facts })), MAP).groupSize);
      facts[name] = 'other';
    }
    expect(sizes).toEqual([1024, 512, 256, 128]);
  });

  it('can be overridden for one device and bucket, and restored', async () => {
    let compiled = 0;
    const [device, twin] = [
      await openWatched('twin', (compile) => (compiled++, compile())),
      await open(cpuPosingAs({ name: 'twin' })),
    ];
    const small = { ...MAP, bucket: 'small' };
    const before = getParameters(device, small);
    const x = device.upload(Float32Array.of(1, 2, 3, 4));
    const double = async () => (createBlas(device).scal({ alpha: 2, x }), [...(await x.read())]);
    await double();
    overrideParameters(device, small, { groupSize: 64, width: 1 });
    compiled = 0;
    expect(await double()).toEqual([4, 8, 12, 16]);
    expect(compiled).toBe(1);
    expect(getParameters(device, small)).toEqual({ groupSize: 64, width: 1 });
    expect(getParameters(twin, small)).toEqual(before);
    expect(getParameters(device, MAP)).toEqual(getParameters(twin, MAP));
    overrideParameters(device, small, null);
    expect(getParameters(device, small)).toEqual(before);
  });

  const GEMM = { kernel: 'gemm-gpu', dtype: 'f32' };
  const tile = { tileRows: 64, tileCols: 64, tileDepth: 8, itemRows: 8, itemCols: 4, itemsAbreast: 8 };
  it.each([
    [MAP, { groupSize: 64 }, /lacks width/],
    [MAP, undefined, /lacks groupSize, width/],
    [MAP, { groupSize: 64, width: 4, depth: 2 }, /no parameter 'depth'/],
    [MAP, { groupSize: '64', width: 4 }, /groupSize must be one of .* '64'/],
    [{ ...MAP, kernel: 'mop' }, {}, /kernel must be .* 'mop'/],
    [{ ...MAP, bucket: 'vast' }, {}, /bucket must be .* 'vast'/],
    [{ ...MAP, buckets: 'small' }, {}, /nearest is 'bucket'/],
    [GEMM, { ...tile, tileCols: 16 }, /tileCols \/ itemCols must be at least itemsAbreast/],
  ])('refuse set %# by name', async (selector, parameters, message) => {
    const device = await open(cpuAsGpu());
    const whole = selector === GEMM ? { ...getParameters(device, GEMM), ...parameters } : parameters;
    expect(() => overrideParameters(device, selector, whole)).toThrow(refusal(message));
  });
});

describe('stored results', () => {
  const fixture = readFileSync(new URL('fixtures/tuning-v1.json', import.meta.url), 'utf8');

  it('open whole from format version 1', async () => {
    importTuning(fixture.replaceAll('"driver": "cpu"', '"device": "v1"'));
    const named = await Promise.all(['cpu', 'gpu'].map((kind) => open(cpuPosingAs({ name: 'v1', kind }))));
    for (const { kernel, parameters } of JSON.parse(fixture).entries) {
      const device = named.find((each) => tunableKernels(each).some(({ name }) => name === kernel));
      expect(getParameters(device, { kernel, dtype: 'f32', bucket: 'large' })).toMatchObject(parameters);
    }
  });

  it.for([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-16LE', (text) => Buffer.from(text, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
  ])('are read from a file that an editor saved in %s, with a byte-order mark and CRLF', ([, encode]) => {
    const path = join(folder, 'edited.json');
    writeFileSync(path, encode(`\uFEFF${fixture.replaceAll('\n', '\r\n')}`));
    expect(inNewProcess(path)).toEqual({ parameters: { groupSize: 512, width: 1 }, stderr: '' });
  });

  it('all survive when several processes save at once, after one died holding the lock', async () => {
    const home = mkdtempSync(join(folder, 'shared-'));
    const path = join(home, 'tuning.json');
    mkdirSync(`${path}.lock`);
    const script = `
      const { importTuning } = await import('@warpline/blas');
      for (let index = 0; index < 50; index++) {
        const entries = [{ kernel: 'map', device: process.pid + '-' + index, parameters: { width: 1 } }];
        importTuning(JSON.stringify({ format: 'warpline-tuning', version: 1, entries }), { save: true });
      }`;
    const env = { ...process.env, WARPLINE_TUNING_FILE: path };
    const save = () => promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { env });
    // It grows old while all of them wait for it.
    const made = new Date(Date.now() - 3000);
    utimesSync(`${path}.lock`, made, made);
    await Promise.all([save(), save(), save(), save()]);
    expect(JSON.parse(readFileSync(path, 'utf8')).entries).toHaveLength(200);
    expect(readdirSync(home)).toEqual(['tuning.json']);
  });

  const MISSPELT = [
    [{ kernel: 'MAP' }, /no kernel 'MAP', only .*map/],
    [{ kernel: ' map' }, /no kernel ' map'/],
    [{ bucket: 'tiny' }, /no bucket 'tiny', only small/],
    [{ dtypes: ['f32', 'F64'] }, /no dtype 'F64'/],
    [{ kind: 'gup' }, /no kind 'gup'/],
    [{ driver: ['cpu'] }, /driver must be a string/],
    [{ device: 'another', parameters: { groupsize: 64 } }, /no parameter 'groupsize', only groupSize/],
  ].map(([change, message]) => [{ kernel: 'map', parameters: { groupSize: 64 }, ...change }, message]);

  it.for(MISSPELT)('are not imported when %j could never apply', ([entry, message]) => {
    expect(() => importTuning(tableOf([entry]))).toThrow(refusal(message));
  });

  it('warn once of each entry in the file that could never apply, and keep the rest', () => {
    const path = join(folder, 'misspelt.json');
    writeFileSync(path, tableOf([...JSON.parse(fixture).entries, ...MISSPELT.map(([entry]) => entry)]));
    const { parameters, stderr } = inNewProcess(path);
    expect(parameters).toEqual({ groupSize: 512, width: 1 });
    for (const [, message] of MISSPELT) expect(stderr).toMatch(message);
    expect(stderr.trim().split('\n')).toHaveLength(MISSPELT.length);
  });

  it("leave another library's entries alone", () => {
    const entries = [{ kernel: 'fft/radix', parameters: { radix: 8 } }];
    const path = join(folder, 'foreign.json');
    writeFileSync(path, tableOf(entries));
    expect(inNewProcess(path).stderr).toBe('');
    importTuning(tableOf(entries));
    expect(JSON.parse(exportTuning()).entries).toContainEqual(entries[0]);
  });

  it('may name every kernel and parameter', () => {
    const namesOf = (kernel, parameters) => [kernel, ...Object.keys(parameters).sort()].join();
    const tunables = BLAS.workloads.map(({ tunable }) => tunable);
    expect(
      new Set(
        tunables
          .flatMap(({ shipped }) => shipped)
          .map(({ kernel, parameters }) => namesOf(kernel, parameters)),
      ),
    ).toEqual(new Set(tunables.map(({ name, choices }) => namesOf(name, choices))));
  });

  it('match a device whatever the case and spacing of its name', async () => {
    importTuning(
      tableOf([{ kernel: 'map', device: ' z9  Pro', driver: 'CPU', parameters: { groupSize: 32 } }]),
    );
    expect(getParameters(await open(cpuPosingAs({ name: 'Z9 PRO' })), MAP).groupSize).toBe(32);
  });

  it('are saved through a symbolic link, into a file that was empty', () => {
    const [link, target] = ['link.json', 'target.json'].map((name) => join(folder, name));
    writeFileSync(target, '');
    symlinkSync(target, link);
    process.env.WARPLINE_TUNING_FILE = link;
    onTestFinished(() => void (process.env.WARPLINE_TUNING_FILE = file));
    const entries = [{ kernel: 'map', device: 'linked', parameters: { width: 1 } }];
    importTuning(tableOf(entries), { save: true });
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(JSON.parse(readFileSync(target, 'utf8')).entries).toEqual(entries);
  });

  it('give way to newer ones that are as specific, unless those are impossible', async () => {
    const device = await open(cpuPosingAs({ name: 'layered' }));
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const sizeAfter = (dtypes, groupSize) => {
      importTuning(tableOf([{ kernel: 'map', device: 'layered', dtypes, parameters: { groupSize } }]));
      return getParameters(device, MAP).groupSize;
    };
    const both = ['f32', 'f64'];
    expect([sizeAfter(both, 32), sizeAfter(['f32'], 64), sizeAfter(both, 128), sizeAfter(both, 100)]).toEqual(
      [32, 64, 128, 64],
    );
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/map f32 large on layered: groupSize must be/)]]);
  });

  it('cost only a warning when the file is damaged, and the tuner leaves it alone', async () => {
    const path = join(folder, 'damaged.json');
    writeFileSync(path, fixture.slice(0, 200));
    expect(inNewProcess(path)).toEqual({
      parameters: inNewProcess(join(folder, 'none')).parameters,
      stderr: expect.stringMatching(/damaged.json is not JSON/),
    });
    process.env.WARPLINE_TUNING_FILE = path;
    onTestFinished(() => void (process.env.WARPLINE_TUNING_FILE = file));
    await expect(tune(await open(cpuPosingAs({})))).rejects.toEqual(refusal(/damaged.json is not JSON/));
    expect(readFileSync(path, 'utf8')).toBe(fixture.slice(0, 200));
  });

  it.each([
    ['[]', /format is not/, 'invalid-argument'],
    [tableOf([{ kernel: 'map' }]), /Entry 0/, 'invalid-argument'],
    [
      tableOf([{ kernel: 'map', dtype: 'f64', parameters: {} }]),
      /Entry 0 .* has 'dtype'/,
      'invalid-argument',
    ],
    [tableOf([{ kernal: 'map', parameters: {} }]), /Entry 0 .* has 'kernal'/, 'invalid-argument'],
    [Buffer.from(fixture, 'utf16le').toString(), /UTF-16/, 'invalid-argument'],
    [fixture.replace('"version": 1', '"version": 2'), /version 2/, 'unsupported'],
  ])('are refused when they are text %#', (text, message, code) => {
    expect(() => importTuning(text)).toThrow(refusal(message, code));
  });
});

describe('tune', () => {
  const quick = { kernels: ['map'], buckets: ['small'], seconds: 100 };

  it('reports progress, and leaves its winner for this process and later ones', async () => {
    const device = await open(cpuPosingAs({}));
    const reports = [];
    const [result, ...others] = await tune(device, {
      ...quick,
      onProgress: (progress) => reports.push(progress),
    });
    expect(others).toEqual([]);
    expect(result).toMatchObject({
      kernel: 'map',
      dtype: 'f32',
      bucket: 'small',
      rejected: 0,
      tried: reports.length - 1,
    });
    expect(result.tried).toBeGreaterThan(5);
    expect(reports.map(({ fraction }) => fraction)).toEqual(
      reports.map(({ fraction }) => fraction).sort((a, b) => a - b),
    );
    const entry = {
      kernel: 'map',
      device: device.info.name,
      driver: 'cpu',
      dtypes: ['f32'],
      bucket: 'small',
      parameters: result.parameters,
    };
    expect(JSON.parse(readFileSync(file, 'utf8')).entries).toEqual([entry]);
    expect(JSON.parse(exportTuning()).entries).toContainEqual(entry);
    expect(inNewProcess(file, { ...MAP, bucket: 'small' }).parameters).toEqual(result.parameters);
    expect(device.memoryUsage().inUse).toBe(0);
  });

  it('never picks a candidate that is fast and wrong', async () => {
    let broken = false;
    const dropLaunches = (device) => {
      const createQueue = device.createQueue.bind(device);
      device.createQueue = (...args) => {
        const queue = createQueue(...args);
        const launch = queue.launch.bind(queue);
        return Object.assign(queue, { launch: (...given) => (broken ? undefined : launch(...given)) });
      };
      return device;
    };
    const device = await open(cpuPosingAs({ name: 'broken' }, dropLaunches));
    const before = getParameters(device, { ...MAP, bucket: 'small' });
    const [result] = await tune(device, { ...quick, save: false, onProgress: () => (broken = true) });
    expect(result).toMatchObject({ parameters: before, rejected: result.tried });
    expect(result.tried).toBeGreaterThan(5);
  });

  const SMALL = { ...MAP, bucket: 'small' };

  /** Gives each set the time that `timeOf` says, and returns the device with its stored set. */
  async function openTimed(name, timeOf) {
    const device = await open(cpuPosingAs({ name }));
    const stored = getParameters(device, SMALL);
    const clock = vi.spyOn(Bench.prototype, 'milliseconds');
    clock.mockImplementation(async (set) => timeOf(JSON.stringify(set) === JSON.stringify(stored)));
    onTestFinished(() => clock.mockRestore());
    return [device, stored];
  }

  it('does not report a slow start as a gain', async () => {
    let milliseconds = 1000;
    const [device, stored] = await openTimed('cold', () => milliseconds);
    const [result] = await tune(device, { ...quick, save: false, onProgress: () => (milliseconds = 10) });
    expect(result).toMatchObject({ parameters: stored, milliseconds: 10, formerMilliseconds: 10 });
  });

  it('goes back to the stored set when that turns out to be faster', async () => {
    let times = { stored: 100, other: 50 };
    const [device, stored] = await openTimed('fickle', (isStored) => times[isStored ? 'stored' : 'other']);
    const onProgress = ({ milliseconds }) => milliseconds === 50 && (times = { stored: 10, other: 20 });
    expect(await tune(device, { ...quick, save: false, onProgress })).toMatchObject([
      { parameters: stored, milliseconds: 10 },
    ]);
  });

  it('does not store an override', async () => {
    const [device, stored] = await openTimed('overridden', () => 1);
    overrideParameters(device, SMALL, { groupSize: 32, width: 1 });
    await tune(device, { ...quick, save: false });
    overrideParameters(device, SMALL, null);
    expect(getParameters(device, SMALL)).toEqual(stored);
  });

  it('keeps the winner so far when it is aborted', async () => {
    const [device, stored] = await openTimed('interrupted', (isStored) => (isStored ? 2 : 1));
    const controller = new AbortController();
    const onProgress = ({ milliseconds, parameters }) => milliseconds === 1 && controller.abort(parameters);
    await expect(tune(device, { ...quick, signal: controller.signal, onProgress })).rejects.toEqual(
      refusal(/aborted/, 'aborted'),
    );
    expect(controller.signal.reason).not.toEqual(stored);
    expect(JSON.parse(readFileSync(file, 'utf8')).entries.at(-1)).toMatchObject({
      device: 'interrupted',
      parameters: controller.signal.reason,
    });
  });

  it.each([tune, fillCache])('and fillCache name a wrong option, case %#', async (call) => {
    const device = await open(cpuPosingAs({}));
    await expect(call(device, null)).rejects.toEqual(refusal(/null in place of named arguments/));
    await expect(call(device, { dtype: ['f64'] })).rejects.toEqual(refusal(/nearest is 'dtypes'/));
    await expect(call(device, { onProgress: 1 })).rejects.toEqual(refusal(/onProgress must be a function/));
  });

  it('stops when aborted, and when time is up', async () => {
    const device = await open(cpuPosingAs({ name: 'hasty' }));
    const controller = new AbortController();
    const options = {
      ...quick,
      save: false,
      signal: controller.signal,
      onProgress: ({ tried }) => tried === 2 && controller.abort(),
    };
    await expect(tune(device, options)).rejects.toEqual(refusal(/aborted/, 'aborted'));
    expect(device.memoryUsage().inUse).toBe(0);
    expect((await tune(device, { save: false, seconds: 1e-9 })).filter(({ tried }) => tried > 0)).toEqual([]);
  });
});

it('fillCache compiles what a call needs, and clearCache releases it', async () => {
  let compiled = 0;
  const device = await openWatched('counted', (compile) => (compiled++, compile()));
  const square = () => matrix(device.upload(new Float32Array(64).fill(1)), { rows: 8, cols: 8 });
  const [a, b, c] = [square(), square(), square()];
  const compilesOfGemm = async () => {
    const before = compiled;
    createBlas(device).gemm({ a, b: b.T, c });
    expect((await c.buffer.read())[0]).toBe(8);
    return compiled - before;
  };
  await fillCache(device, { routines: ['gemm'] });
  expect(await compilesOfGemm()).toBe(0);
  clearCache();
  expect(await compilesOfGemm()).toBeGreaterThan(0);
});

it.for([8, 64, 768, 1536])('fillCache leaves nothing to compile for a side of %i', async (side) => {
  let compiled = 0;
  const device = await openWatched('filled', (compile) => (compiled++, compile()));
  const [a, b, c] = [0, 1, 2].map(() => matrix(device.alloc('f32', side * side), { rows: side, cols: side }));
  await fillCache(device, { routines: ['gemm', 'trsm', 'gemv'] });
  await device.sync();
  compiled = 0;
  const blas = createBlas(device);
  blas.gemm({ a, b, c });
  blas.trsm({ a, b, uplo: 'lower', diag: 'unit' });
  blas.gemv({ a: a.T, x: b.row(0), y: c.row(0) });
  await device.sync();
  expect(compiled).toBe(0);
});

it.for(['trsv', 'tbsv', 'tpsv', 'trmv', 'tbmv', 'tpmv', 'symv', 'sbmv', 'spmv'])(
  'fillCache covers each layout, triangle and diagonal of %s',
  async (name) => {
    let compiled = 0;
    const device = await openWatched('filled GPU', (compile) => (compiled++, compile()), { kind: 'gpu' });
    const n = 64;
    const [data, x, y] = [n * n, n, n].map((length) => device.alloc('f32', length));
    await fillCache(device, { routines: [name] });
    await device.sync();
    expect(compiled).toBeGreaterThan(0);
    compiled = 0;
    for (const layout of ['row-major', 'column-major']) {
      for (const uplo of ['lower', 'upper']) {
        const band = (k) => ({ kl: uplo === 'lower' ? k : 0, ku: uplo === 'lower' ? 0 : k });
        const views = {
          b: () => [1, 3, 20, n - 1].map((k) => bandMatrix(data, { rows: n, cols: n, ...band(k), layout })),
          p: () => [packedMatrix(data, { n, uplo, layout })],
        }[name[1]]?.() ?? [matrix(data, { rows: n, cols: n, layout })];
        for (const a of views) {
          const forms = name[0] === 't' ? [{ diag: 'unit' }, { diag: 'non-unit' }] : [{ y }];
          for (const form of forms) createBlas(device)[name]({ a, x, uplo, ...form });
        }
      }
    }
    await device.sync();
    expect(compiled).toBe(0);
  },
);

it('fillCache has a call for every routine', async () => {
  let compiled = 0;
  const device = await openWatched('every routine', (compile) => (compiled++, compile()));
  await fillCache(device, { dtypes: ['f32', 'c64'] });
  expect(compiled).toBeGreaterThan(60);
});
