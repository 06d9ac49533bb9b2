import { expect, it } from 'vitest';
import { typeProblems } from '../../core/test/type-problems.js';

it('TypeScript infers and checks dtypes', () => {
  const file = new URL('typed-maps.ts', import.meta.url);
  expect(typeProblems(file, ['lib.webworker.d.ts'], { exactOptionalPropertyTypes: true })).toEqual([]);
});
