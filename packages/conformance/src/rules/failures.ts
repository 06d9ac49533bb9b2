import type { BufferView, Stream } from '@warpline/core';
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { commonKernel } from './kernels.js';

function fail(stream: Stream): Stream {
  return stream.callback(() => Promise.reject(new Error('on purpose')));
}

/** Each element, or the code that reading it rejects with. */
function probe(buffer: BufferView<'f32'>): Promise<unknown[]> {
  const reads = Array.from({ length: buffer.length }, (_, index) => buffer.subarray(index, index + 1).read());
  return Promise.all(
    reads.map((read) =>
      read.then(
        ([value]) => value,
        (error: { code: string }) => error.code,
      ),
    ),
  );
}

const BAD = 'aborted';

export function declareFailureRules(fixture: DeviceFixture): void {
  const upload = (): BufferView<'f32'> => fixture.device.upload(Float32Array.of(1, 2, 3, 4));

  it('a failure spoils only the ranges that skipped commands could write', async () => {
    const [stream, x, y] = [fixture.device.createStream(), upload(), upload()];
    fail(stream.fill(y.subarray(0, 1), 9));
    stream.launch(commonKernel('saxpy'), { global: 2 }, [2, 1, x, y.subarray(1, 3)]).dispose();
    expect([await probe(x), await probe(y)]).toEqual([
      [1, 2, 3, 4],
      [9, BAD, BAD, 4],
    ]);
  });

  it('a write, a fill or a copy clears what it covers, and a copy of spoiled bytes is spoiled', async () => {
    const { device } = fixture;
    const [stream, x, y] = [device.createStream(), upload(), upload()];
    fail(stream).fill(x, 0).dispose();
    x.subarray(0, 1).write(Float32Array.of(5));
    device.stream.fill(x.subarray(1, 2), 6).copy({ from: y.subarray(0, 1), to: x.subarray(2, 3) });
    device.stream.copy({ from: x, to: y });
    expect([await probe(x), await probe(y)]).toEqual([
      [5, 6, 1, BAD],
      [5, 6, 1, BAD],
    ]);
    await expect(device.stream.read(x)).rejects.toMatchObject({ code: BAD });
    await device.stream.sync();
  });

  it("a buffer's own write and read are not skipped with the stream that last used it", async () => {
    const [stream, x] = [fixture.device.createStream(), upload()];
    fail(stream).fill(x, 0);
    x.write(Float32Array.of(5, 6, 7, 8));
    expect([...(await x.read())]).toEqual([5, 6, 7, 8]);
    stream.dispose();
  });

  it('recover clears what its stream spoiled, for the reads that come after it', async () => {
    const [stream, x] = [fixture.device.createStream(), upload()];
    fail(stream).fill(x.subarray(2), 0);
    const before = probe(x);
    void stream.recover();
    expect([await probe(x), await before]).toEqual([
      [1, 2, 3, 4],
      [1, 2, BAD, BAD],
    ]);
    stream.dispose();
  });
}
