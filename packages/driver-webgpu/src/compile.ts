import {
  printShader,
  usesDoubles,
  type WgslOptions,
  type WgslShader,
} from '@warpline/compiler/unstable/wgsl';
import { WarplineError, type Compilation, type KernelVariant } from '@warpline/core/driver';
import { createPipeline, type Pipeline, type SharedBuffers } from './pipeline.js';
import { checkShader } from './shader.js';
import { uploadTables } from './tables.js';

/** A vendor's compiler may refuse more, and gives no reason that reaches us. */
const PROMISED_PRIVATE_BYTES = 8192;

/** A portable kernel takes its argument block, as it is, at binding 0. */
async function build(
  device: GPUDevice,
  shared: SharedBuffers,
  kernel: KernelVariant,
  compilation: Compilation,
  options: WgslOptions,
  { source, entryPoint, workgroupBytes, privateBytes, tables }: WgslShader,
): Promise<Pipeline> {
  const { name, argumentBytes } = kernel;
  compilation.generated('wgsl', source);
  const available = device.limits.maxComputeWorkgroupStorageSize;
  if (workgroupBytes > available) {
    const need = `${name} needs ${workgroupBytes} bytes of local memory on WebGPU, and the device has ${available}.`;
    throw new WarplineError('limit', `${need} Make its local arrays smaller.`);
  }
  const { module, log, error } = await checkShader(device, `${name}.wgsl`, source);
  if (log) compilation.log(log);
  if (error) throw new WarplineError('internal', `WebGPU could not compile ${name}: ${log}`);
  return createPipeline(device, shared, {
    name,
    native: false,
    // A shader that loads a subgroup matrix needs more.
    minBindingSize: options.matrixShapes?.length ? 0 : 16,
    stage: { module, entryPoint },
    block: { binding: 0, byteLength: argumentBytes, write: (block, target, at) => target.set(block, at) },
    buffers: kernel.bindings,
    tables: tables && (await uploadTables(device, name, tables)),
  }).catch((cause: WarplineError) => {
    if (cause.code !== 'internal' || privateBytes <= PROMISED_PRIVATE_BYTES) throw cause;
    const need = `${name} needs ${privateBytes} bytes of private arrays for each work-item, and the device refused it.`;
    const cure = `WebGPU promises only ${PROMISED_PRIVATE_BYTES}. Make them smaller, or put them in a buffer.`;
    throw new WarplineError('limit', `${need} ${cure}`, { cause });
  });
}

/** No API tells how much a function's variables may take. Safari allows WGSL's least, and gets a second shader. */
export async function compileKernel(
  device: GPUDevice,
  shared: SharedBuffers,
  kernel: KernelVariant,
  compilation: Compilation,
  options: WgslOptions,
): Promise<Pipeline> {
  const print = usesDoubles(kernel) ? (await import('@warpline/compiler/wgsl')).printWgsl : printShader;
  const first = print(kernel, { ...options, largeVariables: true });
  return build(device, shared, kernel, compilation, options, first).catch((error: unknown) => {
    const second = print(kernel, options);
    if (second.source === first.source) throw error;
    return build(device, shared, kernel, compilation, options, second);
  });
}
