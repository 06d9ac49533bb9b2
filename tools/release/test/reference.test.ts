import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ROOT } from '../src/packages.js';

it('the API reference has each function under the name that users import, with its TSDoc', () => {
  const folder = mkdtempSync(join(tmpdir(), 'warpline-reference-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, ['--import=tsx', 'tools/release/src/reference.ts', folder], { cwd: ROOT });
  const page = (name) => readFileSync(join(folder, 'functions', `_warpline_${name}.html`), 'utf8');
  expect(page('array.scope')).toContain('disposes the arrays that it made');
  expect(page('core_kernel.defineKernel')).toContain('A kernel from a function');
});
