/** Prints a whole shader: declarations, then functions, then the entry point. */
import type { BoundKernel } from '../../ir/kernel.js';
import type { FunctionDefinition } from '../../ir/statements.js';
import { bodiesOf, calleesOf, someValue } from '../../ir/traverse.js';
import { F16 } from '../../ir/types.js';
import { hasFragments } from '../../passes/subgroups/fragments.js';
import type { ArrayLayouts } from '../../passes/wgsl/array-layout.js';
import { hasCollective } from '../../passes/wgsl/subgroups.js';
import { ModuleScope } from './module-scope.js';
import { BodyPrinter } from './print-body.js';
import { spellType } from './spelling.js';
import { MATRIX_DIRECTIVES } from './subgroup-matrices.js';
import { printTableTexture } from './table-texture.js';
import { printed } from './watch.js';

/**
 * A compute shader. In group 0, binding 0 is the argument block as a uniform buffer, and binding `i + 1` is the
 * variant's binding `i` as a storage buffer. Those that the kernel never touches are not declared.
 */
export interface WgslShader {
  readonly source: string;
  readonly entryPoint: string;
  /** The workgroup memory that it declares, as WebGPU counts it against the device's limit. */
  readonly workgroupBytes: number;
  /** The size of the private arrays that it declares, for one work-item. */
  readonly privateBytes: number;
  /** If it has long constant tables: the words of the `r32uint` texture that it takes after its buffers. */
  readonly tables?: { readonly width: number; readonly words: Uint32Array<ArrayBuffer> };
}

function directivesFor(kernel: BoundKernel, shaderF16: boolean): string[] {
  const hasHalves = hasFragments(kernel) || someValue(kernel.body, (element) => element === F16);
  const directives = shaderF16 && hasHalves ? ['enable f16;'] : [];
  // WGSL asks that the whole group reach a shuffle, where OpenCL and the hardware ask it of the subgroup.
  if (hasCollective(kernel)) directives.push('enable subgroups;\ndiagnostic(off, subgroup_uniformity);');
  if (hasFragments(kernel)) directives.push(MATRIX_DIRECTIVES);
  return directives;
}

function printFunction(definition: FunctionDefinition, scope: ModuleScope): string {
  const { result, body } = definition;
  const parameters = definition.parameters.map((each) => `${scope.names.of(each)}: ${spellType(each.type)}`);
  const head = `fn ${scope.names.of(definition)}(${[...parameters, ...scope.frames.parameters].join(', ')})${result ? ` -> ${spellType(result)}` : ''}`;
  return `${head} {\n${new BodyPrinter(scope, body).print()}}`;
}

export function printModule(
  kernel: BoundKernel,
  layouts: ArrayLayouts,
  shaderF16: boolean,
  largeVariables: boolean,
): WgslShader {
  const scope = new ModuleScope(kernel.bindings, layouts, largeVariables ? undefined : bodiesOf(kernel.body));
  const entryPoint = scope.names.fresh(kernel.name);
  // The kernel goes first, so that it has the first pick of names.
  const body = new BodyPrinter(scope, kernel.body).print();
  const functions = [...calleesOf(kernel.body)].map((callee) => printFunction(callee, scope));
  const inputs = [...scope.inputs].map(([builtIn, name]) => `@builtin(${builtIn}) ${name}: vec3u`);
  const head = `@compute @workgroup_size(${kernel.localSize.join(', ')})\nfn ${entryPoint}(${inputs.join(', ')})`;
  const { names, frames, longTables } = scope;
  const tables =
    longTables.length > 0
      ? printTableTexture(longTables, layouts, names, kernel.bindings.length + 1)
      : undefined;
  const paragraphs = [
    ...directivesFor(kernel, shaderF16),
    ...scope.declarations(),
    ...(tables?.declarations ?? []),
    ...functions,
    ...frames.chain(head, [...scope.inputs.values()], body),
  ];
  return {
    source: printed(`${paragraphs.join('\n\n')}\n`),
    entryPoint,
    workgroupBytes: scope.bytesIn('local'),
    privateBytes: scope.bytesIn('private'),
    ...(tables && { tables: tables.texture }),
  };
}
