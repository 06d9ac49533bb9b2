import type { Array as JaxArray } from '@jax-js/jax';
import { tensorsOf, type Contender, type Problem } from '../gemm/problem.js';
import { PeerUnavailable } from './availability.js';
import { provideWebGpu, provideWorkers } from './browser-globals.js';
import { hardwareName } from './hardware-name.js';

/** jax-js, with a thread for each core on its WebAssembly back end. */
export async function jaxGemm(device: 'webgpu' | 'wasm', problem: Problem): Promise<Contender> {
  provideWorkers();
  if (device === 'webgpu') await provideWebGpu();
  const { getWebGPUDevice, init, numpy } = await import('@jax-js/jax');
  const name = `jax-js ${device}`;
  if (!(await init(device)).includes(device)) throw new PeerUnavailable(name, 'its back end did not start.');
  const gpu = device === 'webgpu' ? getWebGPUDevice() : undefined;

  const [a, b] = tensorsOf(problem, (data, shape) => numpy.array(data, { shape, device }));
  let c: JaxArray | undefined;
  let started: Promise<void>[] = [];
  return {
    name,
    device: hardwareName(gpu),
    enqueue() {
      const product = numpy.matmul(
        problem.transposeA ? numpy.matrixTranspose(a.ref) : a.ref,
        problem.transposeB ? numpy.matrixTranspose(b.ref) : b.ref,
      );
      // It is lazy: a product that nobody waits for is never computed.
      started.push(
        product.blockUntilReady().then(() => {
          c?.dispose();
          c = product;
        }),
      );
    },
    async finish() {
      await Promise.all(started);
      started = [];
      await gpu?.queue.onSubmittedWorkDone();
    },
    read: () => c!.ref.data() as Promise<Float32Array>,
    dispose: () => [a, b, c].forEach((array) => array?.dispose()),
  };
}
