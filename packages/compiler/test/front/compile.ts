import { parseProgram } from '../../src/front/c/index.js';
import { blocksOf, calleesOf, operandsOf, walkExpressions } from '../../src/ir/traverse.js';
import { validate } from '../../src/ir/validate.js';

export const WIDE = { addressBits: 64, features: ['f64', 'f16', 'subgroups'] };
export const NARROW = { addressBits: 32, features: [] };

function isView(node) {
  const [first, ...rest] = operandsOf(node);
  if (!first) return true;
  const kinds = ['swizzle', 'splat', 'bitcast', 'member', 'offset'];
  return kinds.includes(node.kind) && isView(first) && rest.every((index) => operandsOf(index).length === 0);
}

const isLiteral = (node) =>
  node.kind === 'constant' || (node.kind === 'construct' && node.operands.every(isLiteral));

/** Checks what the front end promises on top of the IR's invariants: trees are shallow, and do not share work. */
function checkShape(body) {
  const seen = new Set();
  function checkExpression(node, depth) {
    if (depth > 48) throw new Error('an expression is more than 48 deep');
    if (seen.has(node) && !isView(node) && !isLiteral(node))
      throw new Error(`a ${node.kind} is referenced twice`);
    seen.add(node);
    for (const operand of operandsOf(node)) checkExpression(operand, depth + 1);
  }
  function checkBlock(block, depth) {
    if (depth > 300) throw new Error('blocks are more than 300 deep');
    for (const statement of block) {
      for (const operand of operandsOf(statement)) checkExpression(operand, 1);
      for (const inner of blocksOf(statement)) checkBlock(inner, depth + 1);
    }
  }
  checkBlock(body, 1);
}

/** Parses a program, and throws unless all its IR is well formed. */
export function compile(source, profile = WIDE, options = {}) {
  const program = parseProgram(source, { name: 'test.cl', profile, ...options });
  for (const kernel of program.kernels.values()) {
    validate(
      kernel.body,
      kernel.parameters.map(({ variable, storage }) => variable ?? storage),
    );
    for (const { body } of [kernel, ...calleesOf(kernel.body)]) checkShape(body);
  }
  return program;
}

/** A kernel around `body`, with something of each kind to work on. */
export function kernel(body, declarations = '') {
  return `${declarations}\nkernel void k(global int *out, global float *data, global float4 *quads, int n, float x) {\n${body}\n}`;
}

export function errorOf(source) {
  try {
    compile(source);
  } catch (error) {
    return error;
  }
  throw new Error('the source compiled');
}

/** What a constant expression folds to. */
export function valueOf(expression, profile = WIDE, declarations = '', options = {}) {
  const source = kernel(`long result = ${expression};`, declarations);
  return compile(source, profile, options).kernels.get('k').body[0].value.value;
}

/** The bytes of a declaration of `table`. */
export function constantBytes(declaration) {
  const { body } = compile(kernel('constant void *p = table;', `constant ${declaration};`)).kernels.get('k');
  let bytes;
  walkExpressions(body, (node) => (bytes ??= node.storage?.contents));
  return [...bytes];
}
