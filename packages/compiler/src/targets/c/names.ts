/** Keeps users' names clear of all that C, C++, OpenCL C and CUDA claim, so both dialects use the same names. */
import { FLOAT_INTRINSICS, INTEGER_INTRINSICS, ORDER_INTRINSICS } from '../../ir/intrinsics.js';
import { Namer } from '../../ir/names.js';

const WORDS = `
  alignas alignof and and_eq asm auto bitand bitor break case catch class co_await co_return co_yield compl
  complex concept const const_cast consteval constexpr constinit continue decltype default delete do dynamic_cast
  else enum explicit export extern false for friend goto if imaginary inline mutable namespace new noexcept not
  not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return
  signed sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef
  typeid typename typeof typeof_unqual union unsigned using virtual void volatile while xor xor_eq
  addrspace_cast constant generic global kernel kernel_exec local pipe read_only read_write uniform vec_step write_only
  assert defined errno i386 linux main offsetof printf stderr stdin stdout unix va_arg va_copy va_end va_list va_start
  blockDim blockIdx dim3 gridDim threadIdx warpSize
  barrier mem_fence device_fence warp_shuffle select get_group_id get_local_id`;

const PATTERNS = [
  /(u?(char|short|int|long|longlong)|bool|half|float|double|quad)\d*(x\d+)?(_aligned)?/,
  /\w+_t/,
  /(as|convert|native|half|atom|atomic|cl|cles|CLK|pocl|with)_\w+/,
  /v(load|store)\w*/,
  /(atomic|cuda)[A-Z]\w*/,
];

let reserved: RegExp | undefined;

function isReserved(name: string): boolean {
  const functions = (): string[] =>
    [...FLOAT_INTRINSICS, ...INTEGER_INTRINSICS, ...ORDER_INTRINSICS].map((each) => `${each}f?`);
  reserved ??= new RegExp(
    `^(${[...WORDS.trim().split(/\s+/), ...functions(), ...PATTERNS.map(({ source }) => source)].join('|')})$`,
  );
  return reserved.test(name) && !/_\d+$/.test(name);
}

export class CNamer extends Namer {
  readonly #fileScope = new Map<object, string>();

  constructor() {
    super(isReserved);
  }

  /** No list of the vendors' macros is complete, but apart from `PATTERNS` they are all in capitals. */
  override fresh(hint: string): string {
    const isLikeMacro = !/[a-z]/.test(hint) && /[A-Z].*[A-Z].*[A-Z]|[A-Z]_+[A-Z]/.test(hint);
    return super.fresh(isLikeMacro ? hint.toLowerCase() : hint);
  }

  /**
   * A name at file scope would also clash with any of the vendors' thousands of functions and types, which a
   * local name only hides. So it ends with its role.
   */
  atFileScope(entity: { readonly name: string }, role: 'kernel' | 'function' | 'data' | 'type'): string {
    let name = this.#fileScope.get(entity);
    if (name === undefined) this.#fileScope.set(entity, (name = this.fresh(`${entity.name}_${role}`)));
    return name;
  }
}
