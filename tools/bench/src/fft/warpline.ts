import { asArray, type NdArray } from '@warpline/array';
import type { BufferView, Device } from '@warpline/core';
import { fftn, irfftn, rfftn } from '@warpline/fft';
import { countOf, spectrumOf, type FftCase } from './cases.js';
import { zerosOf, type FftEntrant, type Floats } from './entrant.js';

export function warplineFfts(device: Device, noise: Floats): FftEntrant {
  const input: BufferView & Disposable = device.upload(noise);
  const output = device.alloc(input.dtype, input.length);

  function callOf(each: FftCase): () => void {
    const { routine, real, sides, batch } = each;
    const viewOf = (buffer: BufferView, isReal: boolean): NdArray<never> => {
      const shape = [batch, ...(isReal ? sides : spectrumOf(each))];
      const elements = buffer.reinterpret(isReal ? real : real === 'f32' ? 'c64' : 'c128');
      return asArray(elements.subarray(0, countOf(shape)), shape) as NdArray<never>;
    };
    const [x, out] = [viewOf(input, routine === 'rfft'), viewOf(output, routine === 'irfft')];
    const transform = { fft: fftn, rfft: rfftn, irfft: irfftn }[routine];
    const options = { s: sides, norm: routine === 'irfft' ? 'forward' : 'backward', out } as const;
    return () => void transform(x, options);
  }

  return {
    async plan(each) {
      const enqueue = callOf(each);
      const graph = device.stream.capture(enqueue);
      await device.prepare(graph);
      graph.dispose();
      return () => {
        const write = (place: number, value: number): void =>
          void device.stream.fill(input.subarray(place, place + 1), value);
        for (const place of zerosOf(each)) write(place, 0);
        device.stream.fill(output, 0);
        return {
          name: 'Warpline',
          device: device.info.name,
          enqueue,
          finish: () => device.stream.sync(),
          read: (start, length) => output.subarray(start, start + length).read() as Promise<Floats>,
          dispose: () => zerosOf(each).forEach((place) => write(place, noise[place]!)),
        };
      };
    },
    dispose() {
      input[Symbol.dispose]();
      output.dispose();
    },
  };
}
