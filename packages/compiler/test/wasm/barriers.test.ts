import { describe, expect, test } from 'vitest';
import { splitAtBarriers } from '../../src/passes/cpu/split.js';
import { runKernel, variantOf } from './run-kernel.js';

const SIZE = 10;

/** `n` is 3 and `zero` is 0. `pass` hands each work-item the value of the next, which takes two barriers. */
const kernelAround = (body: string) => `
  #define SYNC barrier(CLK_LOCAL_MEM_FENCE)
  int pass(local int *shared, int value) {
    shared[get_local_id(0)] = value;
    SYNC;
    value = shared[(get_local_id(0) + 1) % ${SIZE}];
    SYNC;
    return value;
  }
  kernel void shape(global int *out, int n, int zero) {
    local int shared[${SIZE}];
    int id = get_local_id(0), v = id;
    ${body}
    out[get_global_id(0)] = v;
  }`;

const after = (steps: number) => (id: number) => (id + steps) % SIZE;
/** What a work-item that returned leaves behind. */
const UNTOUCHED = -1;

const SHAPES: [name: string, body: string, expected: (id: number) => number][] = [
  ['in a helper', 'v = pass(shared, v);', after(1)],
  ['back to back', 'SYNC; SYNC; v = pass(shared, v); SYNC;', after(1)],
  ['in a loop', 'for (int i = 0; i < n; i++) v = pass(shared, v);', after(3)],
  [
    'between the steps of a tree',
    `shared[id] = id;
     for (int width = n + 2; width > 0; width /= 2) { SYNC; if (id < width) shared[id] += shared[id + width]; }
     SYNC;
     v = shared[0];`,
    () => 32,
  ],
  [
    'around work for the first few',
    `shared[id] = 0; SYNC;
     if (id == n + 5) shared[id] += 1; SYNC;
     if (n + 1 >= id && id > 1) shared[id] += 10; SYNC;
     if (id < -n) shared[id] += 100; SYNC;
     if ((uint)id < (uint)-n) shared[id] += 1000; SYNC;
     v = shared[id];`,
    (id) => 1000 + (id === 8 ? 1 : id > 1 && id <= 4 ? 10 : 0),
  ],
  ['in a loop that never runs', 'for (int i = 0; i < zero; i++) v = pass(shared, v);', after(0)],
  ['in a do loop', 'int i = 0; do v = pass(shared, v); while (++i < n);', after(3)],
  ["in a loop's step", 'for (int i = 0; i < n; i++, v = pass(shared, v)) if (i == 1) continue;', after(3)],
  ['in both arms', 'if (n > 5) { SYNC; v = 0; } else v = pass(shared, v);', after(1)],
  [
    'under conditions in nested loops',
    `v = 0;
     for (int i = 0; i < n - 1; i++) for (int j = 0; j < n - 1; j++) { if (n) SYNC; if (zero) SYNC; v++; }`,
    () => 4,
  ],
  [
    'between uniform jumps',
    'for (int i = 0; ; i++) { if (i == 1) continue; if (i > n) break; v = pass(shared, v); }',
    after(3),
  ],
  ['before a uniform return', 'for (int i = 0; ; i++) { SYNC; if (i == n) return; }', () => UNTOUCHED],
  [
    'after some have returned',
    'if (id >= 4) return; shared[id] = id; SYNC; v = shared[3 - id];',
    (id) => (id < 4 ? 3 - id : UNTOUCHED),
  ],
  [
    'in a loop that all leave by returning',
    'for (int i = 0; ; i++) { SYNC; if (i == id) return; }',
    () => UNTOUCHED,
  ],
  [
    'before a divergent continue',
    'for (int i = 0; i < n; i++) { SYNC; if (id & 1) continue; v += 10; }',
    (id) => (id & 1 ? id : id + 30),
  ],
  [
    'in a loop of divergent length',
    'v = 0; for (int i = id; i < 13; i += 4) { SYNC; v++; } v += pass(shared, id);',
    (id) => Math.ceil((13 - id) / 4) + after(1)(id),
  ],
  [
    'with a divergent break in an inner loop',
    'v = 0; for (int i = 0; i < n; i++) for (int j = 0; ; j++) { if (j == id) break; SYNC; v++; }',
    (id) => 3 * id,
  ],
  [
    'under a condition that is uniform only in fact',
    'if (id < 100) v = pass(shared, v); else v = pass(shared, 0);',
    after(1),
  ],
  [
    'in both arms of a divergent branch',
    'if (id & 1) { SYNC; v += 100; } else { v += 200; SYNC; if (id == 4) return; } SYNC;',
    (id) => (id === 4 ? UNTOUCHED : id + (id & 1 ? 100 : 200)),
  ],
  [
    'in a loop steered from local memory',
    `if (id == 0) shared[0] = n;
     SYNC;
     while (shared[0] > 0) { v += shared[0]; SYNC; if (id == 7) shared[0]--; SYNC; }`,
    (id) => id + 6,
  ],
  [
    'with a counter that a region steps',
    'int k = 0; for (; k < n; k++) v += k; for (; k > 0; k--) v = pass(shared, v);',
    (id) => after(3)(id) + 3,
  ],
  [
    'with a uniform value that changes',
    'int k = n; v += k; k *= 2; int w = id + k; k = 1; SYNC; v += w + k;',
    (id) => 2 * id + 10,
  ],
  ['with a flag that outlives one', 'bool odd = shared != 0 && (v *= 3) & 1; SYNC; v = odd;', (id) => id & 1],
  [
    'with a private array that outlives one',
    'int own[4]; for (int i = 0; i <= n; i++) own[i] = id * i; SYNC; v = own[n];',
    (id) => 3 * id,
  ],
  [
    'with private memory reached only through a pointer',
    'int own[4], *p = own; for (int i = 0; i < n; i++) *++p = id + i; SYNC; v = *p;',
    (id) => id + 2,
  ],
  [
    'with a value set on one path',
    'int w = 7; SYNC; if (id > 4) w = id; SYNC; v = w;',
    (id) => (id > 4 ? id : 7),
  ],
];

describe.each(['never', 'always'] as const)('a barrier, with vectorisation %s', (vectorization) => {
  test.each(SHAPES)('%s', (_, body, expected) => {
    const out = new Int32Array(2 * SIZE).fill(UNTOUCHED);
    runKernel(kernelAround(body), [out, 3, 0], { local: [SIZE], groups: [2], vectorization });
    expect([...out]).toEqual(Array.from(out, (_, index) => expected(index % SIZE)));
  });
});

describe('splitAtBarriers', () => {
  const source = `kernel void sum(global float *x, int n) {
    local float tile[8][8];
    int column = get_local_id(0), row = get_local_id(1), at = get_global_id(1) * n + get_global_id(0);
    float total = 0;
    for (int step = 0; step < n; step++) {
      tile[row][column] = x[at + step];
      barrier(CLK_LOCAL_MEM_FENCE);
      total += tile[column][row];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    x[at] = total;
  }`;

  test('gives slots only to what is neither uniform nor cheap', () => {
    const { slots } = splitAtBarriers(variantOf(source, [8, 8]).variant.ir);
    expect(slots.map(({ name }) => name)).toEqual(['total_slots']);
  });

  test('leaves a lone work-item in one piece', () => {
    expect(splitAtBarriers(variantOf(source).variant.ir)).toMatchObject({
      slots: [],
      body: [{ kind: 'region' }],
    });
  });
});
