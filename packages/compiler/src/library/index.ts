/** The built-ins that a target may lack, written once in OpenCL C and compiled on first use. */
import { parseProgram } from '../front/c/index.js';
import type { FunctionDefinition } from '../ir/statements.js';
import { sourceOf } from './sources.js';

const compiled = new Map<string, FunctionDefinition | undefined>();

function compile(name: string): FunctionDefinition | undefined {
  const isDouble = name.endsWith('_f64');
  const source = sourceOf(name, isDouble ? 'f64' : 'f32');
  if (source === '') return undefined;
  const program = parseProgram(source, {
    name: '<library>',
    profile: { addressBits: 32, features: [isDouble ? 'f64' : 'f16'] },
  });
  return program.functions.get(name);
}

/** `name` is an operation and the type of its first operand, as in `sin_f32`. */
export function libraryDefinition(name: string): FunctionDefinition | undefined {
  if (!compiled.has(name)) compiled.set(name, compile(name));
  return compiled.get(name);
}
