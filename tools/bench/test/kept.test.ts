import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PAGES, refreshed } from '../src/kept/pages.js';
import { mergeResults } from '../src/kept/store.js';

it.for(PAGES)('%s has the tables of the kept results', async (page) => {
  const text = readFileSync(page, 'utf8');
  expect(text).toContain('<!-- table: ');
  expect(await refreshed(page)).toBe(text);
});

it('replaces only the results of the same benchmark and place, and all drawn shapes of a type', () => {
  const result = (benchmark, driver = 'opencl', kind = 'gpu', device = 'pthread-EPYC') => ({
    benchmark,
    driver,
    kind,
    warpline: { device },
  });
  const old = [
    result('f32 a'),
    result('f32 b'),
    result('f64 a'),
    result('f32 a', 'cuda'),
    result('f32 a', 'opencl', 'cpu'),
  ];
  const fresh = [{ ...result('f32 a'), unit: 'new' }];
  expect(mergeResults('gemm', old, fresh)).toEqual([...old.slice(1), ...fresh]);
  expect(mergeResults('drawn', old, fresh)).toEqual([...old.slice(2), ...fresh]);
  const [sums, sorts, newSums] = ['sum: 2×8', 'sort: 16', 'sum: 4×4'].map((name) => result(name));
  expect(mergeResults('arrays', [sums, sorts], [newSums])).toEqual([sorts, newSums]);
  const onIntel = [result('f32 a', 'opencl', 'cpu', 'EPYC')];
  expect(mergeResults('gemm', old, onIntel)).toEqual([...old, ...onIntel]);
});
