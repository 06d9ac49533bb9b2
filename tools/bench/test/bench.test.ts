import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { drawCases, isSmooth } from '../src/fft/cases.js';
import { checkSample, productChecker } from '../src/gemm/checks.js';
import { drawShapes } from '../src/gemm/drawn-shapes.js';
import { createProblems } from '../src/gemm/problem.js';

function product({ m, n, k, a, b }, round = (x) => x) {
  const c = new Float32Array(m * n);
  for (let i = 0; i < m; i++) {
    for (let p = 0; p < k; p++) {
      for (let j = 0; j < n; j++) c[i * n + j] += round(a[i * k + p]) * round(b[p * n + j]);
    }
  }
  return c;
}

describe('the check before timing', () => {
  const [problem] = createProblems('f32', [{ m: 30, n: 50, k: 700, batch: 1, transposeB: false }]);
  const check = productChecker(problem);

  it('passes f32 arithmetic', () => {
    expect(() => check('it', product(problem))).not.toThrow();
  });

  it.each([NaN, 0])('fails one element set to %d', (value) => {
    expect(() => check('it', product(problem).with(777, value))).toThrow(/wrong in row 15/);
  });

  it('may read only a sample, which holds the last element', async () => {
    const sample = (c) => checkSample('it', problem, { read: () => c });
    await expect(sample(product(problem))).resolves.toBeUndefined();
    await expect(sample(product(problem).with(-1, 0))).rejects.toThrow(/wrong in element 1499/);
  });

  it('fails inputs cut to the ten bits of TF32', () => {
    const cut = (x) => {
      const scale = 2 ** (10 - Math.floor(Math.log2(Math.abs(x))));
      return Math.round(x * scale) / scale;
    };
    expect(() => check('it', product(problem, cut))).toThrow(/wrong in row/);
  });
});

it('reports Warpline and both WebAssembly peers as JSON', async () => {
  const main = fileURLToPath(new URL('../dist/main.js', import.meta.url));
  const flags = ['--driver', 'cpu', '--size', '96', '--rounds', '1', '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, [main, ...flags]);
  const [{ driver, warpline, peers }] = JSON.parse(stdout).results;
  expect(driver).toBe('cpu');
  const names = peers.map(({ name }) => name.split(' ')[0]).filter((name) => name !== 'OpenBLAS');
  expect(names).toEqual(['TensorFlow.js', 'jax-js', 'faster']);
  for (const peer of peers) expect(peer.ratio).toBeCloseTo(warpline.value / peer.value);
});

describe('drawn shapes', () => {
  const draw = (options) =>
    drawShapes({ seed: 3, count: 200, aligned: true, elementBytes: 4, cap: Infinity, ...options });

  it('follow their seed', () => {
    expect(draw()).toEqual(draw());
    expect(draw({ seed: 4 })).not.toEqual(draw());
  });

  it.each([true, false])('stay within the limits, and cover every kind (aligned: %s)', (aligned) => {
    const shapes = draw({ aligned });
    for (const { m, n, k, batch } of shapes) {
      expect(2 * m * n * k * batch).toSatisfy((flops) => flops >= 1e7 && flops <= 2e12);
      expect(4 * batch * Math.max(m * k, k * n, m * n)).toBeLessThanOrEqual(2 ** 30);
    }
    const sides = shapes.flatMap(({ m, n, k }) => [m, n, k]);
    expect(sides.every((side) => side <= 8 || side % 8 === 0)).toBe(aligned);
    expect([Math.min(...sides), Math.max(...sides) > 16_384]).toEqual([1, true]);
    expect(shapes.filter(({ batch }) => batch > 1)).toHaveLength(40);
    expect(new Set(shapes.map(({ transposeA, transposeB }) => `${transposeA} ${transposeB}`)).size).toBe(4);
  });
});

describe('drawn transforms', () => {
  const draw = (family, seed = 3) => drawCases(family, { seed, count: 60, real: 'f32', bytes: 2 ** 29 });

  it('follow their seed, and are of their family', () => {
    expect(draw('long')).toEqual(draw('long'));
    expect(draw('long', 4)).not.toEqual(draw('long'));
    for (const { sides } of draw('short')) expect(sides[0]).toSatisfy((n) => n <= 4096 && isSmooth(n, 13));
    for (const { sides } of draw('rough')) expect(isSmooth(sides[0], 13)).toBe(false);
    expect(new Set(draw('long').map(({ sides }) => sides.length))).toEqual(new Set([1, 2, 3]));
  });

  it('agree with each peer on the CPU', async () => {
    const main = fileURLToPath(new URL('../dist/main.js', import.meta.url));
    const flags = '-s fft -d cpu --family short --draws 3 --mebibytes 1 --rounds 1 --json'.split(' ');
    const { stdout } = await promisify(execFile)(process.execPath, [main, ...flags]);
    const [first] = JSON.parse(stdout).results;
    expect(first.peers.map(({ name }) => name)).toEqual(['PFFFT', 'numpy-ts', 'fft.js']);
  });
});
