/** Prints a whole shader: declarations, then functions, then the entry point. */
import * as build from '../../ir/build.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { FunctionDefinition } from '../../ir/statements.js';
import { calleesOf, someStatement } from '../../ir/traverse.js';
import type { NumericType } from '../../ir/types.js';
import type { ArrayLayouts } from '../../passes/wgsl/array-layout.js';
import { ModuleScope } from './module-scope.js';
import { BodyPrinter } from './print-body.js';
import { spellType } from './spelling.js';

/**
 * A compute shader. In group 0, binding 0 is the argument block as a uniform buffer, and binding `i + 1` is the
 * variant's binding `i` as a storage buffer. Those that the kernel never touches are not declared.
 */
export interface WgslShader {
  readonly source: string;
  readonly entryPoint: string;
  /** The workgroup memory that it declares, as WebGPU counts it against the device's limit. */
  readonly workgroupBytes: number;
}

function printFunction(definition: FunctionDefinition, scope: ModuleScope): string {
  const { result, span } = definition;
  const body = [...definition.body];
  const parameters = definition.parameters.map((variable) => {
    // A WGSL parameter cannot be assigned.
    const assigned = someStatement(body, (each) => each.kind === 'assign' && each.variable === variable);
    const parameter = assigned ? { ...variable, name: `${variable.name}_in` } : variable;
    if (assigned) body.unshift(build.declare(variable, build.read(parameter), span));
    return `${scope.names.of(parameter)}: ${spellType(parameter.type)}`;
  });
  if (result && body.at(-1)?.kind !== 'return') {
    body.push({ kind: 'return', value: build.filled(result as NumericType, 0), span });
  }
  const head = `fn ${scope.names.of(definition)}(${parameters.join(', ')})${result ? ` -> ${spellType(result)}` : ''}`;
  return `${head} {\n${new BodyPrinter(scope, body).print()}}`;
}

export function printModule(
  kernel: BoundKernel,
  layouts: ArrayLayouts,
  directives: readonly string[],
): WgslShader {
  const scope = new ModuleScope(kernel.bindings, layouts);
  const entryPoint = scope.names.fresh(kernel.name);
  // The kernel goes first, so that it has the first pick of names.
  const body = new BodyPrinter(scope, kernel.body).print();
  const functions = [...calleesOf(kernel.body)].map((callee) => printFunction(callee, scope));
  const inputs = [...scope.inputs].map(([builtIn, name]) => `@builtin(${builtIn}) ${name}: vec3u`);
  const entry = `@compute @workgroup_size(${kernel.localSize.join(', ')})\nfn ${entryPoint}(${inputs.join(', ')}) {\n${body}}`;
  const source = `${[...directives, ...scope.declarations(), ...functions, entry].join('\n\n')}\n`;
  return { source, entryPoint, workgroupBytes: scope.workgroupBytes };
}
