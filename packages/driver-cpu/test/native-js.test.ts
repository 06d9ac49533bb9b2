import { describeDevice } from '@warpline/conformance';
import { localMemory } from '@warpline/core';
import { createNativeProgram } from '@warpline/core/native';
import { cpu } from '@warpline/driver-cpu';
import { expect, it } from 'vitest';

const failure = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

for (const mode of ['basic', 'simd']) {
  await describeDevice(cpu({ mode }), (fixture) => {
    const kernelOf = (body, signature, types) =>
      createNativeProgram(fixture.device, {
        language: 'js',
        code: { body },
        kernels: { body: signature },
        types,
      }).createKernel('body');

    it('a function takes its turn among portable kernels, on views of the same memory', async () => {
      const { device } = fixture;
      const double = device
        .createProgram('kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }')
        .createKernel('twice');
      const add = kernelOf(({ globalId: [i] }, a, x) => (x[i] += a), 'float a, global float *x');
      const x = device.upload(Float32Array.of(1, 2, 3));
      for (const a of [10, 100]) {
        device.stream.launch(double, { global: 3 }, [x]).launch(add, { global: 2 }, { a, x: x.subarray(1) });
      }
      expect([...(await x.read())]).toEqual([4, 128, 132]);
    });

    it('a function is called once for each work-item, with its place in the grid', async () => {
      const items = [];
      const kernel = kernelOf((item) => items.push(structuredClone(item)), '');
      await fixture.device.stream.launch(kernel, { groups: [3, 2, 2], local: [2, 3, 1] }).sync();
      expect([items.length, new Set(items.map(({ globalId }) => globalId.join())).size]).toEqual([72, 72]);
      expect(items).toContainEqual({
        globalId: [5, 4, 1],
        localId: [1, 1, 0],
        groupId: [2, 1, 1],
        globalSize: [6, 6, 2],
        localSize: [2, 3, 1],
        groupCount: [3, 2, 2],
      });
    });

    it('arguments arrive as numbers, bigints, arrays, objects and typed arrays', async () => {
      const { device } = fixture;
      let seen;
      const kernel = kernelOf(
        (_, ...args) => (seen = args.map((arg) => arg.slice?.() ?? arg)),
        'char c, ulong big, half h, bf16 b, int3 v, Pair pair, global const short2 *pairs, global void *bytes',
        'typedef struct { uchar tag; double value; } Pair;',
      );
      const values = [-3, 2n ** 63n, 0.5, -(2 ** 100), [1, -2, 3], { tag: 200, value: 0.1 }];
      const arrays = [Int16Array.of(1, -2), Uint8Array.of(7, 8, 9)];
      await device.stream
        .launch(kernel, { global: 1 }, [...values, ...arrays.map((array) => device.upload(array))])
        .sync();
      expect(seen).toEqual([...values, ...arrays]);
    });

    it('what a function throws is the cause of a kernel-fault, and the stream recovers', async () => {
      const { device } = fixture;
      const cause = new RangeError('too far');
      const kernel = kernelOf(() => {
        throw cause;
      }, '');
      await expect(device.stream.launch(kernel, { global: 1 }).sync()).rejects.toMatchObject({
        code: 'kernel-fault',
        cause,
      });
      await device.stream.recover();
      expect([...(await device.stream.read(device.upload(Int32Array.of(1))))]).toEqual([1]);
    });

    it('a function that cannot be a kernel is refused', async () => {
      const prepare = (body, signature = '', args = []) =>
        fixture.device.prepare(kernelOf(body, signature), { global: 1 }, args);
      await expect(prepare(undefined)).rejects.toEqual(failure('invalid-argument', 'no function body'));
      await expect(prepare(async () => {})).rejects.toEqual(failure('invalid-argument', 'plain function'));
      await expect(prepare((_item, _extra) => {})).rejects.toEqual(
        failure('invalid-argument', 'takes 2 arguments'),
      );
      await expect(prepare(() => {}, 'local int *tile', [localMemory(4)])).rejects.toEqual(
        failure('unsupported', 'closure'),
      );
    });

    it.each(['allocMapped', 'allocManaged'])(
      'the array from %s is the very memory that kernels use',
      async (allocate) => {
        const { device } = fixture;
        const shared = device[allocate]('i32', 2);
        // Growing the heap must not part the array from its memory.
        device.alloc('u8', 64 << 20, { zeroed: false }).dispose();
        let seen;
        // Both directions are crossed within one work-item, where no copy could come between.
        const kernel = kernelOf((_, x) => {
          x[0] = 7;
          shared.array[1] = 8;
          seen = [shared.array[0], x[1]];
        }, 'global int *x');
        await device.stream.launch(kernel, { global: 1 }, [shared]).sync();
        expect(seen).toEqual([7, 8]);
      },
    );

    it("writing to a disposed buffer's array harms no later buffer", async () => {
      const { device } = fixture;
      const stale = device.allocMapped('i32', 64);
      stale.dispose();
      const later = [device.allocMapped('i32', 64), device.alloc('i32', 64)];
      await device.sync();
      stale.array.fill(-1);
      for (const buffer of later) expect(await buffer.read()).toEqual(new Int32Array(64));
    });
  });
}
