import { defineKernel, f32, i16, i32, inout, input, u32, u8 } from '@warpline/core/kernel';
import { expect, it } from 'vitest';

function logOf(line, size = u32) {
  const schema = {
    n: size,
    w: size,
    h: size,
    x: input(f32),
    k: input(i32),
    s: input(i16),
    b: input(u8),
    y: inout(f32),
    z: inout(u32),
  };
  const body = new Function('{ n, w, h, x, k, s, b, y, z }', 't', `const i = t.globalId.x;\n${line}`);
  return defineKernel(schema, body, { name: 'sample' }).buildLog;
}

it.for([
  'if (i < w * h) y[i] = x[i];',
  'if (i >= w * h * 4) return; y[i] = 0;',
  'const col = i % w, row = Math.floor(i / w); if (col < w - 1) y[row * w + col] = x[row * w + col + 1] * col;',
  'const row = (i / w) | 0; y[i] = row / (h - 1);',
  'const j = t.groupId.x * t.localSize.x + t.localId.x; if (j + 1 < n) y[j] = j;',
  'for (let j = i; j < n; j += t.globalSize.x) y[j] = j;',
  'for (let j = n - 1; j >= 0; j--) y[i] += x[j];',
  'for (let j = 0; j < n; j += 4) y[i] += x[j + 3];',
  'for (let j = 0; j < n / 2; j++) y[j] = x[n - 1 - j];',
  'for (let j = t.localSize.x / 2; j > 0; j >>= 1) if (t.localId.x < j) y[i] += y[t.localId.x + j];',
  'let count = 0; for (let j = 0; j < n; j++) if (x[j] > 0) count++; y[i] = count / n;',
  'let sum = 0; for (let j = 0; j < n; j++) sum += k[j] * k[j]; z[i] = sum;',
  'let sum = 0; for (let r = -2; r <= 2; r++) for (let c = -2; c <= 2; c++) sum += b[i + r * w + c]; z[i] = Math.round(sum / 25);',
  'let best = Infinity; for (const each of k) best = Math.min(best, each); z[i] = best;',
  'let v = 2166136261; for (const byte of b) v = Math.imul(v ^ byte, 16777619) >>> 0; z[i] = v % n;',
  'let v = 5381; for (const byte of b) v = v * 33 + byte; z[i] = v >>> 0;',
  'let v = i; for (let j = 0; j < n; j++) v = (v * 1664525 + 1013904223) % 2 ** 32; y[i] = v / 2 ** 32;',
  'z[((Math.floor(x[i]) * 73856093) ^ (Math.floor(y[i]) * 19349663)) & 1023] = i;',
  't.atomicAdd(z, Math.min(n - 1, Math.max(0, Math.floor(x[i] * n))), 1);',
  'const c = Math.floor(x[i]), r = Math.floor(y[i]); if (c >= 0 && c + 1 < w && r >= 0 && r < h) y[i] = x[r * w + c] * (x[i] - c);',
  'z[i] = Math.round(x[i] * 255) + 256 * Math.round(y[i] * 255);',
  'y[i] = (3 * i) / w + x[i] * 2 ** s[i];',
  'y[i] = x[(i + n - 1) % n] + x[((((i - 2) % h) + h) % h) * w + Math.floor((i + n) / 2)];',
  'y[(i + 1) % n] = x[Math.min(i + 1, n - 1)] + x[Math.max(i - 1, 0)];',
])('needs only 32 bits for %s', (line) => {
  expect(logOf(line, u32)).toBe('');
  expect(logOf(line, i32)).toBe('');
});

it.for([
  ['z[i] = (n * 16807) % 2147483647;', /64-bit integers/],
  ['let sum = 0; for (const each of s) sum += each * each; y[i] = sum;', /64-bit integers/],
  ['z[i] = Math.floor((n / w) * 10);', /double/],
  ['let f = 1; for (let j = 1; j < n; j++) f *= j; y[i] = f;', /double/],
])('names the line and the cure for %s', ([line, form]) => {
  const warnings = logOf(line).match(/^\S+ warning.*/gm);
  expect(warnings).toEqual([expect.stringMatching(/^sample\(\):4:\d+: .*`>>> 0`.*t\.f32/)]);
  expect(warnings[0]).toMatch(form);
});

it('says where a kernel with no name was defined', () => {
  expect(() => defineKernel({}, () => missing)).toThrow(
    /^anonymous\(defined at .*build-log\.test\.ts:\d+:\d+\):1:/,
  );
});
