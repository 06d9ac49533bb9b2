import type { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import type { Tensor } from '@tensorflow/tfjs-core';
import { tensorsOf, type Contender, type Problem } from '../gemm/problem.js';
import { PeerUnavailable } from './availability.js';
import { provideWebGpu } from './browser-globals.js';
import { hardwareName } from './hardware-name.js';

/** TensorFlow.js. Its WebAssembly back end refuses threads under Node, so it runs on one. */
export async function tensorflowGemm(backend: 'webgpu' | 'wasm', problem: Problem): Promise<Contender> {
  const tf = await import('@tensorflow/tfjs-core');
  const name = `TensorFlow.js ${tf.version_core} ${backend}`;
  if (backend === 'webgpu') await provideWebGpu();
  await (backend === 'webgpu'
    ? import('@tensorflow/tfjs-backend-webgpu')
    : import('@tensorflow/tfjs-backend-wasm'));
  if (!(await tf.setBackend(backend))) throw new PeerUnavailable(name, 'its back end did not start.');
  const gpu = backend === 'webgpu' ? (tf.backend() as WebGPUBackend) : undefined;

  const [a, b] = tensorsOf(problem, tf.tensor);
  let c: Tensor | undefined;
  return {
    name,
    device: hardwareName(gpu?.device),
    enqueue() {
      c?.dispose();
      c = tf.matMul(a, b, problem.transposeA, problem.transposeB);
    },
    async finish() {
      if (!gpu) return;
      // Its public way to wait is to read the result back, which would count the transfer against it.
      gpu.ensureCommandEncoderReady();
      gpu.endComputePassEncoder();
      gpu.submitQueue();
      await gpu.queue.onSubmittedWorkDone();
    },
    read: () => c!.data<'float32'>(),
    dispose: () => tf.dispose([a, b, c]),
  };
}
