/** Safari takes no more than WGSL's least limits. Its stand-in counts what a shader declares. */
import { describeDevice } from '@warpline/conformance';
import { webgpu } from '@warpline/driver-webgpu';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { adopt, requestNativeDevice } from './native-device.js';

/** The kernels here have no vector in a `var` whose type is left out. */
function bytesOf(declarations) {
  const sizes = declarations.map((text) => {
    const [, lanes = 1, length = 1] = /(?:: (?:array<)?(?:vec(\d))?\w+(?:, (\d+)>)?)?(?:;| =)/.exec(text);
    return 4 * lanes * length;
  });
  return sizes.reduce((sum, size) => sum + size, 0);
}

function isWithinLimits(wgsl) {
  const variables = wgsl
    .split(/^fn /m)
    .slice(1)
    .map((body) => body.match(/\bvar \w+.*?(;| =)/g));
  return (
    [...wgsl.matchAll(/^const .*, (\d+)>\($/gm)].every(([, length]) => length <= 2047) &&
    [wgsl.match(/^var<private> .*/gm), ...variables].every((each) => bytesOf(each ?? []) <= 8192)
  );
}

/** A device with WebGPU's default limits, which refuses a shader that Safari would. */
async function openAsSafari() {
  const { native, device } = await adopt();
  const create = native.createShaderModule.bind(native);
  native.createShaderModule = ({ code }) => create({ code: isWithinLimits(code) ? code : 'too large' });
  return device;
}

/** Whether the device takes a private array of that length in a shader that is not ours. */
async function takesPrivateArray(length) {
  const native = await requestNativeDevice();
  const module = native.createShaderModule({
    code: `@group(0) @binding(0) var<storage, read_write> x: array<u32>;
      @compute @workgroup_size(2) fn test() { var t: array<u32, ${length}>; t[x[0]] = x[1]; x[0] = t[x[2]]; }`,
  });
  const [{ status }] = await Promise.allSettled([
    native.createComputePipelineAsync({ layout: 'auto', compute: { module } }),
  ]);
  native.destroy();
  return status === 'fulfilled';
}

async function run(device, source, x, others = []) {
  const buffer = device.upload(x);
  const kernel = device.createProgram(source).createKernel('test');
  device.stream.launch(kernel, { global: x.length, local: 2 }, [buffer, ...others]);
  return [...(await buffer.read())];
}

const draw = (count, min, max, seed) =>
  fc.sample(fc.integer({ min, max }), { numRuns: count, seed, unbiased: true });

await describeDevice(webgpu(), () => {
  it.for([
    ['int', 2047, 1],
    ['int', 2048, 1],
    ['float', 40_000, 1],
    ['uchar', 9001, 1],
    ['long', 3000, 1],
    ['int', 2500, 4],
  ])('a table of %s × %i × %i, after another long one', async ([scalar, length, lanes]) => {
    const [first, table] = [draw(5000, 0, 99, 1), draw(length * lanes, 0, 255, length)];
    const vector = scalar + (lanes > 1 ? lanes : '');
    const entries = Array.from(
      { length },
      (_, at) => `(${vector})(${table.slice(at * lanes, (at + 1) * lanes)})`,
    );
    const source = `
      constant short first[] = {${first}};
      constant ${vector} table[] = {${entries}};
      kernel void test(global int *x) {
        int i = x[get_global_id(0)];
        ${vector} found = first[i % 5000] < 100 ? table[i] : 0;
        x[get_global_id(0)] = 1000 * first[i % 5000] + ${lanes > 1 ? 'found.x + found.w' : '2 * found'};
      }`;
    const indices = [0, length - 1, ...draw(200, 0, length - 1, 2)];
    expect(await run(await openAsSafari(), source, Int32Array.from(indices))).toEqual(
      indices.map((i) => 1000 * first[i % 5000] + table[i * lanes] + table[(i + 1) * lanes - 1]),
    );
  });

  it('a long table leaves the kernel all its bindings', async () => {
    const device = await openAsSafari();
    const others = Array.from({ length: 7 }, (_, index) => device.upload(Int32Array.of(index)));
    const source = `
      constant int table[] = {${Array.from({ length: 3000 }, (_, index) => 3 * index)}};
      kernel void test(global int *x, ${others.map((_, index) => `global const int *b${index}`)}) {
        x[get_global_id(0)] = table[x[get_global_id(0)]] + ${others.map((_, index) => `*b${index}`).join('+')};
      }`;
    expect(await run(device, source, Int32Array.of(1, 2999), others)).toEqual([24, 9018]);
  });

  it.for([[[2048]], [[1100, 1000, 300]], [[2100]], [[4100]]])(
    'private arrays of %j words, in the kernel and through a function',
    async ([lengths]) => {
      const probes = [0, 7919, ...draw(6, 0, 10 ** 5, 3)];
      const sum = (probe) =>
        lengths.reduce(
          (total, length, at) => total + (probe % length) * at + 2 * probe + (probe % length),
          0,
        );
      for (const attribute of ['always_inline', 'noinline']) {
        const source = `
          __attribute__((${attribute})) void fill(int *t, int length, int step, int start) {
            for (int i = 0; i < length; i++) t[i] = i * step + start;
          }
          kernel void test(global int *x) {
            int probe = x[get_global_id(0)], sum = 0;
            ${lengths.map((length, at) => `int t${at}[${length}]; fill(t${at}, ${length}, ${at + 1}, probe);`).join('\n')}
            barrier(CLK_GLOBAL_MEM_FENCE);
            ${lengths.map((length, at) => `t${at}[probe % ${length}] += probe; sum += t${at}[probe % ${length}];`).join('\n')}
            x[get_global_id(0)] = sum;
          }`;
        const running = run(await openAsSafari(), source, Int32Array.from(probes));
        const outcome = await running.catch((error) => error);
        if (outcome.code === 'limit' && !(await takesPrivateArray(lengths[0])))
          expect(outcome.message).toContain(`${4 * lengths[0]} bytes of private arrays`);
        else expect(outcome).toEqual(probes.map(sum));
      }
    },
  );

  it.for([
    [3000, { code: 'limit', message: expect.stringContaining('12000 bytes of private arrays') }],
    [2000, { code: 'internal', message: expect.stringContaining('VK_ERROR_UNKNOWN') }],
  ])(
    "blames a vendor's refusal on %i private words only if WebGPU promises fewer",
    async ([length, error]) => {
      const { native, device } = await adopt();
      native.createComputePipelineAsync = () => Promise.reject(new Error('VK_ERROR_UNKNOWN'));
      const source = `kernel void test(global int *x) { int t[${length}]; t[x[0]] = 1; x[0] = t[x[1]]; }`;
      await expect(run(device, source, Int32Array.of(0, 0))).rejects.toMatchObject(error);
    },
  );

  it('states the limit on private arrays', async () => {
    const source = 'kernel void test(global int *x) { int t[300000]; t[x[0]] = 1; x[0] = t[x[1]]; }';
    const device = await openAsSafari();
    const kernel = device.createProgram(source).createKernel('test');
    await expect(device.prepare(kernel, { global: 1 }, [device.alloc('i32', 2)])).rejects.toMatchObject({
      code: 'limit',
      message: expect.stringContaining('at most 1 MiB'),
    });
  });

  it('thousands of variables, a few of which live long, with a barrier that depends on one', async () => {
    const [steps, names] = [36, 60].map((length) => Array.from({ length }, (_, at) => at));
    const step = (at) => `{
      int ${names.map((each) => `a${each} = ${at}`)};
      while (v > 999) { v -= 997; ${names.map((each) => `a${each} += v & ${each};`).join(' ')} }
      v += ${names.map((each) => `a${each}`).join('+')};
    }`;
    const source = `
      kernel void test(global int *x) {
        int v = x[get_global_id(0)], kept = v;
        for (int turn = 0; turn < get_num_groups(0) + 1; turn++) {
          kept ^= v;
          ${steps.map(step).join('\n')}
        }
        for (int turn = 0; turn < get_num_groups(0); turn++) barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = kept + v;
      }`;
    const expected = (v) => {
      let kept = v;
      for (let turn = 0; turn < 2; turn++) {
        kept ^= v;
        for (const at of steps) {
          let sum = at * names.length;
          while (v > 999) {
            v -= 997;
            for (const each of names) sum += v & each;
          }
          v += sum;
        }
      }
      return kept + v;
    };
    expect(await run(await openAsSafari(), source, Int32Array.of(5, 1234))).toEqual([5, 1234].map(expected));
  });
});
