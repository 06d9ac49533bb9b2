import * as built from '@warpline/compiler/unstable';
import { expect, it, onTestFinished } from 'vitest';
import { onBody } from '../../src/passes/pipeline.js';
import { dumpKernel, watchPasses } from '../../src/unstable.js';
import { anyVariantOf, TARGETS } from '../robustness/every-target.js';
import { kernelOf, variantOf } from './harness.js';

const SOURCE = `int twice(int x) { return x + x; }
  kernel void test(global int *p) { for (int i = 0; i < *p; i++) atomic_add(p + 1, twice(i)); }`;

function watch(watcher) {
  const previous = watchPasses(watcher);
  onTestFinished(() => void watchPasses(previous));
}

it('a test fails at the pass that breaks the IR', () => {
  const dropFirst = (block) => block.slice(1);
  expect(() => onBody(dropFirst)(variantOf(SOURCE).ir)).toThrow(
    /After dropFirst, test has invalid IR: .* out of scope/,
  );
});

it('so does one that uses the built package', () => {
  const watcher = built.watchPasses(undefined)!;
  built.watchPasses(watcher);
  const { ir } = variantOf(SOURCE);
  expect(() => watcher('pass', { ...ir, body: [{ kind: 'break', span: ir.span }] })).toThrow('invalid IR');
});

it.each(TARGETS)('$target can be dumped after each of its passes, by name', ({ profile, translate }) => {
  const dumps = new Map<string, string>();
  watch((pass, kernel) => dumps.set(pass, dumpKernel(kernel)));
  translate(anyVariantOf(kernelOf(SOURCE, [...profile.features], profile.addressBits)));
  expect([...dumps.keys()]).toEqual(expect.arrayContaining(['bindParameters', 'lowerIntrinsics']));
  for (const [pass, dump] of dumps) expect(`${pass} ${dump}`).toMatch(/^\w+ kernel test:\n[^]*loop:/);
});

it('a dump shows each statement, and the functions that are called', () => {
  expect(dumpKernel(variantOf(SOURCE).ir)).toMatchInlineSnapshot(`
    "kernel test:
      let p: global int * = bitcast<global int *>(offset<global uint4 *>(bitcast<global uint4 *>(&global p_buffer), (argument p_offset offset=64<uint> >> 4:uint)))
      let i: int = 0:int
      loop:
        if(unary operator="not"<bool>((i < load alignment=4<int>(p)))):
          break
        let twice_result: int = twice(i)
        let atomic_add_result: int = atomic operator="add"(offset<global int *>(p, 1:int), twice_result)
      continuing:
        i = (i + 1:int)

    function twice(x: int):
      return((x + x))
    "
  `);
});
