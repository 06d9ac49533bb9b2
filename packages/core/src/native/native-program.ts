import { BufferView } from '../buffer.js';
import type { Device } from '../device.js';
import type { NativeSource } from '../driver/native-programs.js';
import { sizeOf, type Dtype } from '../dtype.js';
import { describe, invalidArgument, WarplineError } from '../errors.js';
import { checkOptions } from '../options.js';
import { Program } from '../program.js';
import { contextOf } from '../programs/device-context.js';
import { NativeBuild } from './native-build.js';
import { readSignatures } from './signature.js';

/** Code in a vendor's own language, with its kernels' signatures. */
export interface NativeProgramOptions {
  /** One that the device lists as the feature `native:LANGUAGE`. */
  readonly language: 'wgsl' | 'opencl' | 'spirv' | 'cuda' | 'ptx' | 'cubin' | 'js' | (string & {});
  /** Text, a binary, or for `js` an object of functions by kernel name. */
  readonly code: string | Uint8Array | object;
  /** For each entry point, its parameters as OpenCL C declares them: `'uint n, global float *x'`. */
  readonly kernels: Readonly<Record<string, string>>;
  /** OpenCL C declarations of the structs that `kernels` names. `tensor_map` is predeclared. */
  readonly types?: string;
  /** For the vendor's compiler, untouched. */
  readonly flags?: readonly string[];
  /** The file name that errors show. */
  readonly name?: string;
}

/** A program in one of its device's own languages. */
export class NativeProgram extends Program {
  readonly #device: Device;
  readonly #build: NativeBuild;

  /** @internal */
  constructor(device: Device, build: NativeBuild) {
    super({ outline: () => build.compiled, build: () => build }, build.context);
    this.#device = device;
    this.#build = build;
  }

  /**
   * A program-scope variable, until the program is disposed. Its `read` and `write` are ordered with every
   * launch of the program's kernels. With the feature `symbols`.
   */
  async symbol<T extends Dtype>(name: string, dtype: T): Promise<BufferView<T>> {
    const { context } = this.#build;
    const size = sizeOf(dtype);
    if (typeof name !== 'string')
      throw invalidArgument(`symbol: the name is ${describe(name)}. Pass a string.`);
    if (!context.info.features.includes('symbols')) {
      throw new WarplineError(
        'unsupported',
        `${context.info.name} lacks the feature symbols. Pass a buffer instead.`,
      );
    }
    const module = await this.#build.loaded;
    this.assertLive();
    context.assertUsable();
    const allocation = this.#build.symbol(module, name);
    if (allocation.byteLength % size !== 0) {
      throw invalidArgument(
        `symbol: the ${allocation.byteLength} bytes of ${name} are not whole ${dtype} elements. Ask for its own dtype.`,
      );
    }
    return new BufferView(this.#device, allocation, dtype, 0, allocation.byteLength / size);
  }
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function captureSource({
  language,
  code,
  flags = [],
  name = `program.${language}`,
}: NativeProgramOptions): NativeSource {
  if (typeof code !== 'string' && !isObject(code)) {
    throw invalidArgument(
      `createNativeProgram: code is ${describe(code)}. Pass text, a Uint8Array, or an object of functions.`,
    );
  }
  const given: unknown = flags;
  if (!Array.isArray(given) || !given.every((flag) => typeof flag === 'string')) {
    throw invalidArgument(`createNativeProgram: flags is ${describe(flags)}. Pass an array of strings.`);
  }
  return {
    language,
    code: code instanceof Uint8Array ? new Uint8Array(code) : code,
    flags: [...flags],
    name,
  };
}

/**
 * A program in a device's own language, whose kernels launch like any other. The signatures are checked at
 * once. The vendor starts to compile the code, and its errors reject `device.prepare` and fail launches.
 *
 * @example
 * const program = createNativeProgram(device, {
 *   language: 'cuda',
 *   code: 'extern "C" __global__ void scale(float a, float *x) { x[threadIdx.x] *= a; }',
 *   kernels: { scale: 'float a, global float *x' },
 * });
 * device.stream.launch(program.createKernel('scale'), { groups: 1, local: 32 }, { a: 2, x });
 */
export function createNativeProgram(device: Device, options: NativeProgramOptions): NativeProgram {
  const context = contextOf(device, 'createNativeProgram');
  checkOptions('createNativeProgram', options, ['language', 'code', 'kernels', 'types', 'flags', 'name']);
  if (!isObject(options?.kernels)) {
    throw invalidArgument(
      `createNativeProgram: kernels is ${describe(options?.kernels)}. Declare each entry point: { scale: 'float a, global float *x' }.`,
    );
  }
  const { name, features } = context.info;
  if (!features.includes(`native:${options.language}`)) {
    const languages = features.flatMap((feature) => /^native:(.*)/.exec(feature)?.[1] ?? []);
    throw new WarplineError(
      'unsupported',
      `${name} does not take the language ${describe(options.language)}. Its native languages are: ${languages.join(', ') || 'none'}.`,
    );
  }
  const signatures = readSignatures(options.kernels, options.types ?? '', context.info);
  return new NativeProgram(device, new NativeBuild(context, signatures, captureSource(options)));
}
