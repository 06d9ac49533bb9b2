import { expect, test } from 'vitest';
import { defineProgram, openDevice } from '../src/index.js';
import { defineFunction, defineKernel } from '../src/kernel/index.js';
import { createNativeProgram } from '../src/native/index.js';
import { createProgramFromFile, readProgram } from '../src/node/index.js';
import { compileObject, linkProgram, loadProgram } from '../src/programs/index.js';
import { translate } from '../src/translate/index.js';
import { failure, openFake } from './fake-driver.js';

const SOURCE = 'kernel void k() {}';

test.each([
  ['zeroed', ({ device }) => device.alloc('u8', 1, { zero: false })],
  ['abort', ({ device }) => device.close({ Abort: true })],
  ['require', ({ fake }) => openDevice([fake], { requires: ['f64'] })],
  ['defines', ({ device }) => device.createProgram(SOURCE, { define: { N: 1 } })],
  ['flags', () => defineProgram(SOURCE, { flag: '-DN' })],
  ['includes', ({ device }) => compileObject(device, SOURCE, { include: {} })],
  ['onPrint', ({ device }) => linkProgram(device, [compileObject(device, SOURCE)], { print() {} })],
  ['onPrint', ({ device }) => loadProgram(device, new Uint8Array(), { onprint() {} })],
  ['flags', () => readProgram('k.cl', { flag: '' })],
  ['flags', ({ device }) => createProgramFromFile(device, 'k.cl', { flag: '' })],
  ['length', ({ device }) => device.wrapBuffer(1n, 'u8', { lenght: 1 })],
  ['from', ({ stream, x }) => stream.copy({ form: x, to: x })],
  ['toStride', ({ stream, x }) => stream.copyStrided({ from: x, to: x, size: [1, 1], toStrides: 1 })],
  ['kernels', ({ device }) => createNativeProgram(device, { language: 'js', code: {}, kernel: {} })],
  ['local', () => translate(defineProgram(SOURCE).createKernel('k'), 'wgsl', { locals: 1 })],
  ['constants', () => defineKernel({}, () => {}, { constant: {} })],
  ['helpers', () => defineFunction([], null, () => {}, { helper: {} })],
])('a misspelt %s is refused with the right name (%#)', async (name, call) => {
  const opened = await openFake();
  const x = opened.device.alloc('u8', 4);
  await expect(async () => call({ ...opened, x })).rejects.toEqual(
    failure('invalid-argument', `The nearest is '${name}'`),
  );
});
