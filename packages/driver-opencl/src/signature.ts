/** Checks a declared signature against a `cl_kernel`, as far as the runtime describes its parameters. */
import { FORMATS } from '@warpline/compiler/unstable/formats';
import type { NativeKernel, NativeParameter, ValueLayout } from '@warpline/core/driver';
import { checkParameterCount, signatureError } from '@warpline/ffi/unstable';
import type { Api } from './api.js';
import { integerOf, queryBytes, queryInfo, textOf } from './query.js';

const CL_KERNEL_NUM_ARGS = 0x1191;
const CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
const CL_KERNEL_ARG_TYPE_NAME = 0x1198;
const CL_INVALID_ARG_SIZE = -51;

/** By `CL_KERNEL_ARG_ADDRESS_…`. */
const ADDRESS_SPACES: Readonly<Record<number, { prefix: string; kind: NativeParameter['kind'] }>> = {
  0x119b: { prefix: 'global ', kind: 'buffer' },
  0x119c: { prefix: 'local ', kind: 'local' },
  0x119d: { prefix: 'constant ', kind: 'buffer' },
  0x119e: { prefix: '', kind: 'value' },
};

function scalarNameOf(layout: ValueLayout | undefined): string | undefined {
  if (layout?.kind === 'vector') return scalarNameOf(layout.element);
  if (layout?.kind !== 'scalar') return undefined;
  // A runtime has no bf16, so native source takes its bits.
  return FORMATS[layout.scalar === 'bf16' ? FORMATS.bf16.storage : layout.scalar].c;
}

/** A struct or a typedef has a name that says nothing of its elements, and so agrees with anything. */
function hasSameElements(parameter: NativeParameter, typeName: string): boolean {
  if (parameter.kind === 'local') return true;
  const declared = scalarNameOf(parameter.kind === 'value' ? parameter.layout : parameter.pointee);
  const real = typeName.replace(/(2|3|4|8|16)?\s*\*?$/, '');
  return !declared || declared === real || !Object.values(FORMATS).some(({ c }) => c === real);
}

export function checkSignature(cl: Api, handle: bigint, kernel: NativeKernel): void {
  checkParameterCount(kernel, Number(integerOf(queryInfo(cl.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS))));
  for (const [index, parameter] of kernel.parameters.entries()) {
    const label = `parameter ${index + 1} (${parameter.name})`;
    const qualifier = new Uint32Array(1);
    // A runtime need not describe the parameters of a program that it did not build from source.
    cl.clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4, qualifier, null);
    const space = ADDRESS_SPACES[qualifier[0]!];
    if (space) {
      const typeName = textOf(
        queryBytes(`the type of ${label}`, (...rest) =>
          cl.clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_TYPE_NAME, ...rest),
        ),
      );
      if (space.kind !== parameter.kind || !hasSameElements(parameter, typeName)) {
        throw signatureError(kernel, `${label} is ${space.prefix}${typeName} in the kernel`);
      }
    }
    if (parameter.kind !== 'value') continue;
    const { size } = parameter.layout;
    if (cl.clSetKernelArg(handle, index, size, new Uint8Array(size)) === CL_INVALID_ARG_SIZE) {
      throw signatureError(kernel, `${label} does not have ${size} bytes in the kernel`);
    }
  }
}
