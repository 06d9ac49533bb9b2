import { asArray, zeros, type NdArray } from '@warpline/array';
import type { BufferView, Device } from '@warpline/core';
import { fftn, irfftn, rfftn } from '@warpline/fft';
import { countOf, realsOf, spectrumOf, type FftCase } from './cases.js';
import { zerosOf, type FftEntrant, type Floats } from './entrant.js';

export function warplineFfts(device: Device, noise: Floats): FftEntrant {
  const pristine = device.upload(noise);
  const [input, output] = [
    device.alloc(pristine.dtype, noise.length),
    device.alloc(pristine.dtype, noise.length),
  ];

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
        device.stream.copy({ from: pristine, to: input }).fill(output, 0);
        const members = asArray(input.subarray(0, each.batch * realsOf(each)[0]), [each.batch, -1]);
        for (const place of zerosOf(each))
          zeros(device, input.dtype, [each.batch], { out: members.slice(null, place) });
        return {
          name: 'Warpline',
          device: device.info.name,
          enqueue,
          finish: () => device.stream.sync(),
          read: (start, length) => output.subarray(start, start + length).read(),
        };
      };
    },
    dispose: () => [pristine, input, output].forEach((buffer) => buffer.dispose()),
  };
}
