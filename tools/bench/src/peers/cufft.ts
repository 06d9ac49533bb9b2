import koffi from 'koffi';
import { realsOf } from '../fft/cases.js';
import { zerosOf, type FftEntrant, type Floats } from '../fft/entrant.js';
import { openCudaContext } from './cuda-context.js';
import { loadLibrary, output } from './native-library.js';

/** `cufftType` in f32. Those in f64 are 0x40 more. */
const TYPES = { fft: 0x29, rfft: 0x2a, irfft: 0x2c };
const [FORWARD, INVERSE] = [-1, 1];

/** Out of place, as Warpline's are. The plans share one work area. */
export function cufftFfts(noise: Floats): FftEntrant {
  const library = loadLibrary('cuFFT', [
    'libcufft.so.12',
    'libcufft.so.11',
    'cufft64_12.dll',
    'cufft64_11.dll',
  ]);
  const context = openCudaContext('cuFFT');
  const version = output<number>((slot) => library.checked('cufftGetVersion(_Out_ int *)')(slot));
  const execute = library.checked('cufftXtExec(int, void *, void *, int)');
  const clear = context.library.checked('cuMemsetD2D8_v2(uint64_t, size_t, uint8_t, size_t, size_t)');
  const bytes = noise.BYTES_PER_ELEMENT;
  const pristine = context.upload(noise);
  const [input, result] = [context.allocate(noise.byteLength), context.allocate(noise.byteLength)];
  const plans: number[] = [];
  let workBytes = 1;
  let work: unknown;

  return {
    plan(each) {
      const { routine, real, sides, batch } = each;
      const plan = output<number>((slot) => library.checked('cufftCreate(_Out_ int *)')(slot));
      plans.push(plan);
      library.checked('cufftSetAutoAllocation(int, int)')(plan, 0);
      const make = library.checked(
        'cufftMakePlanMany(int, int, int *, int *, int, int, int *, int, int, int, int, _Out_ size_t *)',
      );
      const type = TYPES[routine] + (real === 'f64' ? 0x40 : 0);
      const needed = output<number>((slot) =>
        make(plan, sides.length, Int32Array.from(sides), null, 1, 0, null, 1, 0, type, batch, slot),
      );
      workBytes = Math.max(workBytes, Number(needed));
      return () => {
        library.checked('cufftSetWorkArea(int, void *)')(plan, (work ??= context.allocate(workBytes)));
        // The inverse to reals overwrites its input.
        context.library.checked('cuMemcpyDtoD_v2(void *, void *, size_t)')(input, pristine, noise.byteLength);
        for (const place of zerosOf(each))
          clear(koffi.address(input) + BigInt(place * bytes), realsOf(each)[0] * bytes, 0, bytes, batch);
        return {
          name: `cuFFT ${Math.floor(version / 1000)}.${Math.floor(version / 100) % 10}`,
          device: context.deviceName,
          enqueue: () => execute(plan, input, result, routine === 'irfft' ? INVERSE : FORWARD),
          finish: context.synchronize,
          read(start, length) {
            const part = noise.slice(0, length);
            context.download(koffi.address(result) + BigInt(start * bytes), part);
            return part;
          },
        };
      };
    },
    dispose() {
      for (const plan of plans) library.checked('cufftDestroy(int)')(plan);
      context.dispose();
    },
  };
}
