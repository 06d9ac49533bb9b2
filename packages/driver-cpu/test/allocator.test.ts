import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Allocator } from '../src/simd/allocator.js';

const [START, LIMIT] = [64, 2 ** 32];

it('gives aligned, disjoint blocks, refuses only when no gap fits, and merges all that is freed', () => {
  const size = fc.oneof(
    fc.integer({ min: 1, max: 1000 }),
    fc.integer({ min: 1, max: 2 ** 18 }),
    fc.integer({ min: 1, max: 2 ** 30 }),
  );
  const step = fc.oneof(
    fc.record({ allocate: size }),
    fc.record({ allocate: size }),
    fc.record({ free: fc.nat() }),
  );
  const property = fc.property(fc.array(step, { minLength: 200, maxLength: 400 }), (steps) => {
    const allocator = new Allocator(START, LIMIT);
    const blocks = [];
    for (const { allocate, free } of steps) {
      if (!allocate) {
        for (const { start } of blocks.splice(free % blocks.length, 1)) allocator.free(start);
        continue;
      }
      blocks.sort((a, b) => a.start - b.start);
      const gaps = [START, ...blocks.map(({ end }) => end)].map((from, i) => [
        from,
        blocks[i]?.start ?? LIMIT,
      ]);
      const fitting = gaps.filter(([from, to]) => to - from >= allocate);
      const start = allocator.allocate(allocate);
      if (start === undefined) {
        expect(fitting).toEqual([]);
        continue;
      }
      expect(start % 64).toBe(0);
      const inner = fitting.filter(([, to]) => to !== gaps.at(-1)[1]);
      const least = Math.min(...inner.map(([from, to]) => to - from));
      const best = inner.length > 0 ? inner.filter(([from, to]) => to - from === least) : fitting;
      expect(best.map(([from]) => from)).toContain(start);
      expect(allocator.top).toBe(Math.max(gaps.at(-1)[0], start + Math.ceil(allocate / 64) * 64));
      blocks.push({ start, end: start + Math.ceil(allocate / 64) * 64 });
    }
    for (const { start } of blocks) allocator.free(start);
    expect(allocator.allocate(LIMIT - START)).toBe(START);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

/** Every search of the allocator's books is a look-up in a `Map`. */
function countLookUps(work) {
  const { get } = Map.prototype;
  let count = 0;
  Map.prototype.get = function (key) {
    count++;
    return get.call(this, key);
  };
  try {
    work();
  } finally {
    Map.prototype.get = get;
  }
  return count;
}

it.for([
  ['that are just too small', () => 128, () => 192],
  ['of many sizes, all too small', (index) => 2 ** 16 + 64 * (index % 1000), () => 2 ** 17 - 64],
  ['that are split', (index) => 640 + 64 * (index % 977), (index) => 64 * (1 + (index % 313))],
])('takes a bounded number of steps among 20,000 gaps %s', ([, gapSize, blockSize]) => {
  const allocator = new Allocator(START, 2 ** 33);
  const gaps = Array.from(
    { length: 20_000 },
    (_, index) => (allocator.allocate(1), allocator.allocate(gapSize(index))),
  );
  const steps = countLookUps(() => {
    for (const gap of gaps) allocator.free(gap);
    for (const block of gaps.map((_, index) => allocator.allocate(blockSize(index)))) allocator.free(block);
  });
  expect(steps / gaps.length).toBeGreaterThan(2);
  expect(steps / gaps.length).toBeLessThan(40);
});
