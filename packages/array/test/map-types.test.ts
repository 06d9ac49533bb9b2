import { expect, it } from 'vitest';
import { typeProblems } from '../../core/test/type-problems.js';

it('TypeScript infers and checks dtypes', () => {
  expect(typeProblems(new URL('typed-maps.ts', import.meta.url), ['lib.webworker.d.ts'])).toEqual([]);
});
