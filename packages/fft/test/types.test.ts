import { expect, it } from 'vitest';
import { typeProblems } from '../../core/test/type-problems.js';

it('TypeScript follows a dtype through its spectrum', () => {
  const options = { exactOptionalPropertyTypes: true, skipLibCheck: true };
  expect(typeProblems(new URL('typed-usage.ts', import.meta.url), ['lib.webworker.d.ts'], options)).toEqual(
    [],
  );
});
