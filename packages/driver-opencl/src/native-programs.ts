import {
  WarplineError,
  type Compilation,
  type NativeKernel,
  type NativePrograms,
  type NativeSource,
} from '@warpline/core/driver';
import { sourceBytes, sourceText } from '@warpline/ffi/unstable';
import { NativeCode, type Code } from './code.js';
import type { Context } from './context.js';
import { subBufferAlignment } from './describe-device.js';
import type { Memory } from './memory.js';
import { build, buildSource } from './program.js';
import { queryInfo, textOf } from './query.js';
import { checkSignature } from './signature.js';
import { CL_INVALID_VALUE } from './status.js';

const CL_PROGRAM_KERNEL_NAMES = 0x1168;

/** NVIDIA's compiler fails when it is asked to describe the parameters of a kernel that has none. */
const WITHOUT_PARAMETERS = /\bvoid\s+\w+\s*\(\s*(void\s*)?\)/;

/** OpenCL C and SPIR-V, as the vendor's compiler takes them. A module is a built `cl_program`. */
export class OpenClNativePrograms implements NativePrograms<Memory, Code, bigint> {
  readonly viewAlignment: number;
  readonly #context: Context;

  constructor(context: Context) {
    this.viewAlignment = subBufferAlignment(context.cl, context.device);
    this.#context = context;
  }

  async load(source: NativeSource, compilation: Compilation): Promise<bigint> {
    const { language, name, flags } = source;
    if (language === 'spirv') {
      return build(this.#context, this.#createFromSpirv(source), { name, options: flags, compilation });
    }
    const text = sourceText(source);
    const options = WITHOUT_PARAMETERS.test(text) ? flags : ['-cl-kernel-arg-info', ...flags];
    return buildSource(this.#context, text, { name, options, compilation });
  }

  kernel(program: bigint, kernel: NativeKernel): Promise<Code> {
    return Promise.resolve().then(() => this.#createCode(program, kernel));
  }

  unload(program: bigint): void {
    this.#context.cl.clReleaseProgram(program);
  }

  #createFromSpirv(source: NativeSource): bigint {
    const context = this.#context;
    const module = sourceBytes(source);
    const status = new Int32Array(1);
    const program = context.cl.clCreateProgramWithIL!(context.handle, module, module.length, status);
    if (status[0] === CL_INVALID_VALUE) {
      throw new WarplineError('compile', `${source.name} is not a SPIR-V module for OpenCL kernels.`);
    }
    context.check('clCreateProgramWithIL', status[0]!);
    return program;
  }

  #createCode(program: bigint, kernel: NativeKernel): Code {
    const { cl } = this.#context;
    const names = textOf(queryInfo(cl.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)).split(';');
    if (!names.includes(kernel.name)) {
      throw new WarplineError(
        'invalid-argument',
        `The program has no kernel called ${kernel.name}. It has: ${names.join(', ') || 'none'}.`,
      );
    }
    const handle = this.#context.create('clCreateKernel', program, kernel.name);
    try {
      checkSignature(cl, handle, kernel);
      return new NativeCode(this.#context, handle, kernel);
    } catch (error) {
      cl.clReleaseKernel(handle);
      throw error;
    }
  }
}
