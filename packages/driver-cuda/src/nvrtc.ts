import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { WarplineError } from '@warpline/core/driver';
import {
  bind,
  callOnThread,
  deferred,
  loadLibrary,
  type Library,
  type NativeFunction,
} from '@warpline/ffi/unstable';
import { spell, type Architecture, type Version } from './architecture.js';

const FUNCTIONS = {
  nvrtcVersion: 'void *major, void *minor',
  nvrtcGetNumSupportedArchs: 'void *count',
  nvrtcGetSupportedArchs: 'void *capabilities',
  nvrtcCreateProgram:
    'void *program, str source, str name, int headerCount, void *headers, void *includeNames',
  nvrtcCompileProgram: 'void *program, int optionCount, const char **options',
  nvrtcGetProgramLogSize: 'void *program, void *size',
  nvrtcGetProgramLog: 'void *program, void *log',
  nvrtcGetCUBINSize: 'void *program, void *size',
  nvrtcGetCUBIN: 'void *program, void *cubin',
  nvrtcGetPTXSize: 'void *program, void *size',
  nvrtcGetPTX: 'void *program, void *ptx',
  nvrtcDestroyProgram: 'void *program',
};

const NVRTC_ERROR_OUT_OF_MEMORY = 1;
const NVRTC_ERROR_INVALID_OPTION = 5;
const NVRTC_ERROR_COMPILATION = 6;

export interface NvrtcSettings {
  /** The file name that messages show. */
  readonly name: string;
  readonly architecture: Architecture;
  readonly flags: readonly string[];
  readonly log: (text: string) => void;
}

function check(name: keyof typeof FUNCTIONS, status: number, log = ''): void {
  if (status === 0) return;
  const code = status === NVRTC_ERROR_OUT_OF_MEMORY ? 'out-of-memory' : 'internal';
  throw new WarplineError(code, `${name} failed with status ${status}. ${log}`.trimEnd());
}

/** NVRTC opens its built-ins by bare name, which finds them outside the library path only once they are loaded. */
function loadBuiltins(nvrtcPath: string, { major, minor }: Version): void {
  const name =
    process.platform === 'win32'
      ? `nvrtc-builtins64_${major}${minor}.dll`
      : `libnvrtc-builtins.so.${major}.${minor}`;
  const path = join(dirname(nvrtcPath), name);
  if (isAbsolute(path) && existsSync(path))
    loadLibrary([path], "NVRTC's built-ins do not load. Reinstall NVRTC.");
}

/** NVIDIA's run-time compiler. It needs no GPU. */
export class Nvrtc {
  readonly version: Version;
  /** The compute capabilities that it compiles for. */
  readonly capabilities: Int32Array;
  readonly #api: Record<keyof typeof FUNCTIONS, NativeFunction>;

  constructor(library: Library) {
    const api = (this.#api = bind(library, 'int', FUNCTIONS));
    const [major, minor, count] = [new Int32Array(1), new Int32Array(1), new Int32Array(1)];
    check('nvrtcVersion', api.nvrtcVersion(major, minor));
    this.version = { major: major[0]!, minor: minor[0]! };
    loadBuiltins(library.path, this.version);
    check('nvrtcGetNumSupportedArchs', api.nvrtcGetNumSupportedArchs(count));
    this.capabilities = new Int32Array(count[0]!);
    check('nvrtcGetSupportedArchs', api.nvrtcGetSupportedArchs(this.capabilities));
  }

  /** Compiles CUDA C++, off the event loop, to a CUBIN or to PTX that ends with a zero. */
  async compile(source: string, { name, architecture, flags, log }: NvrtcSettings): Promise<Uint8Array> {
    const options = [`--gpu-architecture=${architecture.name}`, ...flags];
    const api = this.#api;
    const cell = new BigUint64Array(1);
    check('nvrtcCreateProgram', api.nvrtcCreateProgram(cell, source, name, 0, null, null));
    const program = cell[0]!;
    try {
      const status = await callOnThread(deferred(api.nvrtcCompileProgram, program, options.length, options));
      const messages = this.#output(program, 'ProgramLog').subarray(0, -1).toString();
      if (messages) log(messages);
      if (status === 0) return this.#output(program, architecture.isVirtual ? 'PTX' : 'CUBIN');
      const isRefused = status === NVRTC_ERROR_COMPILATION || status === NVRTC_ERROR_INVALID_OPTION;
      if (!isRefused) check('nvrtcCompileProgram', status, messages);
      throw new WarplineError('compile', `NVRTC ${spell(this.version)} refused ${name}:\n${messages}`);
    } finally {
      api.nvrtcDestroyProgram(cell);
    }
  }

  #output(program: bigint, what: 'CUBIN' | 'PTX' | 'ProgramLog'): Buffer {
    const size = new BigUint64Array(1);
    check(`nvrtcGet${what}Size`, this.#api[`nvrtcGet${what}Size`](program, size));
    const output = Buffer.alloc(Number(size[0]));
    check(`nvrtcGet${what}`, this.#api[`nvrtcGet${what}`](program, output));
    return output;
  }
}
