import {
  WarplineError,
  type Compilation,
  type NativeKernel,
  type NativeParameter,
  type NativePrograms,
  type NativeSource,
  type TensorLayout,
} from '@warpline/core/driver';
import { checkParameterCount, signatureError, sourceBytes, sourceText } from '@warpline/ffi/unstable';
import { Code } from './code.js';
import type { Compiler } from './compiler.js';
import type { Context } from './context.js';
import { isCubin } from './cubin.js';
import { borrow, type Memory } from './memory.js';
import { findKernel, loadModule } from './module.js';
import { ParameterBuffer, type ParameterSource } from './parameter-buffer.js';
import { CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_NOT_FOUND } from './status.js';
import { TensorMapEncoder } from './tensor-map.js';

const POINTER_BYTES = 8;

/** PTX or a CUBIN, as the driver loads it. */
function imageOf(source: NativeSource): Uint8Array {
  const { language, name, flags } = source;
  if (flags.length > 0) {
    throw new WarplineError(
      'invalid-argument',
      `${name} is ${language}, which takes no flags, but has ${flags.join(' ')}.`,
    );
  }
  if (language === 'ptx') return Buffer.from(`${sourceText(source)}\0`);
  const image = sourceBytes(source);
  if (!isCubin(image))
    throw new WarplineError('compile', `${name} is not a whole CUBIN. Build one with nvcc -cubin.`);
  return image;
}

function sourceOf(kernel: NativeKernel, parameter: NativeParameter): ParameterSource {
  if (parameter.kind !== 'local') return parameter.kind === 'value' ? parameter.offset : 'binding';
  throw signatureError(
    kernel,
    `${parameter.name} is a local pointer, but CUDA has extern __shared__ and sharedMemory for that`,
  );
}

function hasSize(parameter: NativeParameter, size: number): boolean {
  if (parameter.kind !== 'value') return size === POINTER_BYTES;
  const { layout } = parameter;
  // OpenCL C pads a vector of three to four, and CUDA does not.
  return size === layout.size || (layout.kind === 'vector' && size === layout.length * layout.element.size);
}

/** CUDA C++, PTX and CUBIN. A module is a `CUmodule`. */
export class CudaNativePrograms implements NativePrograms<Memory, Code, bigint> {
  /** A kernel takes plain addresses. */
  readonly viewAlignment = 1;

  readonly #context: Context;
  readonly #compiler: Compiler;
  readonly #sharedLimit: number;
  readonly #tensorMaps: TensorMapEncoder;

  constructor(context: Context, compiler: Compiler, sharedLimit: number) {
    this.#context = context;
    this.#compiler = compiler;
    this.#sharedLimit = sharedLimit;
    this.#tensorMaps = new TensorMapEncoder(context);
  }

  async load(source: NativeSource, compilation: Compilation): Promise<bigint> {
    const { language, name, flags } = source;
    const load = (image: Uint8Array): Promise<bigint> => loadModule(this.#context, image, compilation);
    if (language !== 'cuda') return load(imageOf(source));
    return this.#compiler.build({ text: sourceText(source), name, flags, isNative: true }, compilation, load);
  }

  async kernel(module: bigint, declared: NativeKernel): Promise<Code> {
    const sources = declared.parameters.map((parameter) => sourceOf(declared, parameter));
    const kernel = await findKernel(this.#context, module, declared.name);
    this.#checkSignature(kernel, declared);
    const parameters = new ParameterBuffer(sources, declared.argumentBytes);
    return new Code(this.#context, { kernel, parameters }, declared, this.#sharedLimit);
  }

  symbol(module: bigint, name: string): { memory: Memory; byteLength: number } | undefined {
    const [address, bytes] = [new BigUint64Array(1), new BigUint64Array(1)];
    const status = this.#context.enter().cuModuleGetGlobal_v2(address, bytes, module, name);
    if (status === CUDA_ERROR_NOT_FOUND) return undefined;
    this.#context.check('cuModuleGetGlobal_v2', status);
    return { memory: borrow(address[0]!, false), byteLength: Number(bytes[0]) };
  }

  encodeTensorMap(memory: Memory, byteOffset: number, layout: TensorLayout): Uint8Array {
    return this.#tensorMaps.encode(memory.address + BigInt(byteOffset), layout);
  }

  unload(module: bigint): void {
    this.#context.discard('cuModuleUnload', module);
  }

  /** CUDA tells the size of each parameter, and no more. Older drivers tell nothing. */
  #checkSignature(kernel: bigint, declared: NativeKernel): void {
    const { cuFuncGetParamInfo } = this.#context.enter();
    if (!cuFuncGetParamInfo) return;
    const [offset, size] = [new BigUint64Array(1), new BigUint64Array(1)];
    const sizes: number[] = [];
    for (;;) {
      const status = cuFuncGetParamInfo(kernel, sizes.length, offset, size);
      if (status === CUDA_ERROR_INVALID_VALUE) break;
      this.#context.check('cuFuncGetParamInfo', status);
      sizes.push(Number(size[0]));
    }
    checkParameterCount(declared, sizes.length);
    for (const [index, parameter] of declared.parameters.entries()) {
      if (hasSize(parameter, sizes[index]!)) continue;
      throw signatureError(
        declared,
        `parameter ${index + 1} (${parameter.name}) has ${sizes[index]} bytes in the kernel`,
      );
    }
  }
}
