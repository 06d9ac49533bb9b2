/** Expressions, for their value or for their effects alone. Minifiers turn statements into both kinds. */
import type {
  AnyNode,
  AssignmentExpression,
  Expression,
  MemberExpression,
  Node,
  UpdateExpression,
} from 'acorn';
import {
  arrayCode,
  commonType,
  convert,
  converted,
  hold,
  operandOf,
  pointerOf,
  scalarOf,
  share,
  typeOf,
} from './conversions.js';
import { commonPointer, inMemory } from './inference.js';
import { mathRecord } from './math.js';
import { binary, unary } from './operators.js';
import { constructOf, isCoverageCounter } from './parse.js';
import { elementOf, elementPlace, lanesPlace, swizzle, variablePlace, type Place } from './places.js';
import type { Routine } from './routine.js';
import {
  BOOL,
  computed,
  describe,
  enclose,
  isFloat,
  isNewArray,
  isOperand,
  literal,
  pointer,
  spell,
  truthValue,
  type ArrayValue,
  type Computed,
  type NumberType,
  type Operand,
  type Value,
} from './values.js';

const NOTHING: Value = { kind: 'void', code: '' };
const NO_NULLISH = "nothing is null or undefined in a kernel, so it has no '??'";

function globalValue(routine: Routine, name: string, site: Node): Value {
  if (name === 'Math') return mathRecord(routine);
  // Minifiers write these as 1/0, 0/0 and void 0, so they are literals rather than names.
  if (name === 'Infinity' || name === 'NaN') return literal(Number(name));
  if (name === 'undefined') return NOTHING;
  return routine.fail(
    site,
    `'${name}' is not defined in the kernel, which sees nothing outside itself but Math. Pass it as an argument, ` +
      `or in the options' constants or helpers, and reach it as t.constants.${name} or t.helpers.${name}`,
  );
}

export function memberOf(routine: Routine, object: Value, name: string, site: Node): Value {
  if (object.kind === 'computed') return swizzle(routine, object, name, site);
  if (object.kind === 'record') {
    const known = [...object.members.keys()].join(', ') || 'nothing';
    return object.members.get(name) ?? routine.fail(site, `${object.name} has no '${name}'. It has ${known}`);
  }
  if (name === 'length' && object.kind === 'list') return literal(object.items.length);
  if (name === 'length' && object.kind === 'array')
    return literal(
      object.lengths[0] ??
        routine.fail(site, "a buffer's length is not known in a kernel. Pass it as an argument"),
    );
  return routine.fail(site, `${describe(object)} has no member '${name}'`);
}

/** An array literal that is indexed where it stands. */
function unnamedArray(routine: Routine, items: readonly Operand[], site: Node): ArrayValue {
  const type = commonType(routine, items, site, 'u32');
  const code = `((${spell(type)}[${items.length}]){${items.map((item) => convert(routine, item, type, site)).join(', ')}})`;
  return pointer({ element: type as ArrayValue['element'], space: 'private', writable: false }, code);
}

/** C promises no order between reading a variable and assigning it within one expression. This reads it at once. */
function readNow<Each extends Value>(value: Each): Each {
  return value.kind === 'computed' && !value.stable
    ? (enclose(value, (code) => `({ ${code}; })`) as Each)
    : value;
}

function evaluateInOrder(routine: Routine, nodes: readonly AnyNode[]): Value[] {
  const evaluated = nodes.map((node) => ({ value: evaluate(routine, node), effects: routine.effects }));
  return evaluated.map(({ value, effects }) => (effects < routine.effects ? readNow(value) : value));
}

function isPlace(found: Place | Value): found is Place {
  return 'load' in found;
}

function access(routine: Routine, node: MemberExpression): Place | Value {
  const base = locate(routine, node.object);
  const loaded = isPlace(base) ? base.load() : base;
  const effects = routine.effects;
  const key: Value = node.computed
    ? evaluate(routine, node.property)
    : { kind: 'text', value: (node.property as { name: string }).name };
  if (key.kind === 'text')
    return isPlace(base) && loaded.kind === 'computed'
      ? lanesPlace(routine, base, key.value, node)
      : memberOf(routine, loaded, key.value, node.property);
  const array =
    loaded.kind === 'list' ? unnamedArray(routine, loaded.items, node) : inMemory(routine, loaded, node);
  if (array.kind !== 'array') return routine.fail(node, `${describe(array)} cannot be indexed`);
  const indices = routine.effects > effects ? array.indices.map(readNow) : array.indices;
  const element = elementOf(routine, { ...array, indices }, scalarOf(routine, key, node.property), node);
  return element.lengths.length > 0 ? element : elementPlace(routine, element, node);
}

function locate(routine: Routine, node: AnyNode): Place | Value {
  if (node.type === 'MemberExpression') return access(routine, node);
  if (node.type !== 'Identifier') return evaluate(routine, node);
  const binding = routine.find(node.name);
  return binding ? variablePlace(routine, binding) : globalValue(routine, node.name, node);
}

function placeOf(routine: Routine, node: AnyNode): Place {
  const found = locate(routine, node);
  return isPlace(found) ? found : routine.fail(node, 'this cannot be assigned to');
}

/** Gives `value` after the statements `before`. */
function after(routine: Routine, before: string, value: Value, site: Node): Value {
  if (!before) return value;
  if (value.kind === 'void') return { kind: 'void', code: before + value.code };
  if (isNewArray(value)) return after(routine, before, inMemory(routine, value, site), site);
  if (value.kind === 'array')
    return pointer(value, `({ ${before} ${arrayCode(pointerOf(routine, value, site))}; })`);
  const operand = operandOf(routine, value, site);
  const typed =
    operand.kind === 'computed' ? operand : converted(routine, operand, typeOf(routine, operand, site), site);
  return enclose(typed, (code) => `({ ${before} ${code}; })`);
}

/** A copy that later assignments do not change. */
export function capture(routine: Routine, value: Value, site: Node): [declarations: string, Value] {
  if (isOperand(value)) {
    const { declarations, held } = hold(routine, [value]);
    return [declarations, held[0]!];
  }
  if (value.kind !== 'array' || value.stable) return ['', value];
  const name = routine.freshName('array');
  return [`${spell(value)} ${name} = ${arrayCode(pointerOf(routine, value, site))};`, pointer(value, name)];
}

/** `&&=` and `||=`, which find their target once and may leave their right side alone. */
function assignIf(routine: Routine, node: AssignmentExpression, used: boolean): [string, Value] {
  if (node.operator === '??=') routine.fail(node, NO_NULLISH);
  const { declarations, place } = placeOf(routine, node.left).fix();
  const [keeping, old] = used ? capture(routine, place.load(), node) : ['', place.load()];
  const truth = convert(routine, scalarOf(routine, old, node.left), BOOL, node);
  const test = node.operator === '&&=' ? truth : `(!${truth})`;
  const right = evaluate(routine, node.right);
  routine.effects++;
  if (!used) return [`${declarations}if (${test}) { ${place.store(right, node)} }`, NOTHING];
  const [holding, stored] = capture(routine, right, node);
  const assigned = after(routine, holding + place.store(stored, node), stored, node);
  return [declarations + keeping, choose(routine, test, [assigned, old], node)];
}

/** Notes a variable that counts down, or by a signed step. */
function noteCounter(routine: Routine, node: AssignmentExpression | UpdateExpression, right: Value): void {
  const target = node.type === 'UpdateExpression' ? node.argument : node.left;
  if (target.type !== 'Identifier') return;
  const counts =
    node.operator === '='
      ? node.right.type === 'BinaryExpression' &&
        node.right.operator === '-' &&
        node.right.left.type === 'Identifier' &&
        node.right.left.name === target.name
      : node.operator.startsWith('-') ||
        (node.operator === '+=' && isOperand(right) && typeOf(routine, right, node).dtype === 'i32');
  if (counts) routine.countWith(routine.find(target.name)!.node);
}

/** Gives statements, and with `used` the expression's value after them. */
function assign(
  routine: Routine,
  node: AssignmentExpression | UpdateExpression,
  used: boolean,
): [string, Value] {
  const isUpdate = node.type === 'UpdateExpression';
  const target = isUpdate ? node.argument : node.left;
  // Terser joins `v = w; v.x = 1` into `(v = w).x = 1`.
  if (
    target.type === 'MemberExpression' &&
    target.object.type === 'AssignmentExpression' &&
    target.object.left.type === 'Identifier'
  ) {
    const first = perform(routine, target.object);
    const member = { ...target, object: target.object.left };
    const [rest, value] = assign(
      routine,
      isUpdate ? { ...node, argument: member } : { ...node, left: member },
      used,
    );
    return [first + rest, value];
  }
  if (!isUpdate && ['&&=', '||=', '??='].includes(node.operator)) return assignIf(routine, node, used);
  if (!isUpdate && target.type === 'ArrayPattern' && node.right.type === 'ArrayExpression') {
    const copies = node.right.elements.map((item) =>
      capture(routine, item ? inMemory(routine, evaluate(routine, item), item) : NOTHING, node),
    );
    if (target.elements.length > copies.length) routine.fail(node, 'there are fewer values than targets');
    const stores = target.elements.map((item, index) =>
      item ? placeOf(routine, item).store(copies[index]![1], node) : '',
    );
    routine.effects++;
    return [copies.map(([declarations]) => declarations).join('') + stores.join(''), NOTHING];
  }

  const effects = routine.effects;
  const given = placeOf(routine, target);
  const right = isUpdate ? literal(1) : inMemory(routine, evaluate(routine, node.right), node);
  noteCounter(routine, node, right);
  // JavaScript finds the target first, and once.
  const hasEffects = routine.effects++ > effects;
  const { declarations, place } = hasEffects || used ? given.fix() : { declarations: '', place: given };
  const operator = node.operator.slice(0, -1);
  const keepsOld = isUpdate && used && !node.prefix;
  const [keeping, old] =
    keepsOld || (operator && hasEffects)
      ? capture(routine, place.load(), node)
      : ['', operator ? place.load() : right];
  const value = operator
    ? binary(routine, operator, scalarOf(routine, old, target), scalarOf(routine, right, node), node)
    : right;
  const [holding, stored] = used && !keepsOld ? capture(routine, value, node) : ['', value];
  return [declarations + keeping + holding + place.store(stored, node), keepsOld ? old : stored];
}

export function condition(routine: Routine, node: AnyNode): string {
  if (node.type === 'LogicalExpression' && node.operator !== '??')
    return `(${condition(routine, node.left)} ${node.operator} ${condition(routine, node.right)})`;
  if (node.type === 'UnaryExpression' && node.operator === '!')
    return `(!${condition(routine, node.argument)})`;
  return convert(routine, scalarOf(routine, evaluate(routine, node), node), BOOL, node);
}

function choose(routine: Routine, test: string, given: Value[], site: Node): Value {
  const choices = given.map((choice) => inMemory(routine, choice, site));
  if (choices[0]!.kind === 'array') {
    const arrays = choices.map((choice) => pointerOf(routine, choice, site));
    return pointer(commonPointer(routine, arrays, site), `(${test} ? ${arrays.map(arrayCode).join(' : ')})`);
  }
  const operands = choices.map((choice) => operandOf(routine, choice, site));
  const type = commonType(routine, operands, site);
  const codeAs = (to: NumberType): string =>
    `(${test} ? ${operands.map((operand) => convert(routine, operand, to, site)).join(' : ')})`;
  // Minifiers merge the assignments of two branches into one, so neither arm may be rounded for the other's sake.
  return {
    ...computed(type, codeAs(type)),
    ...((isFloat(type) || type.dtype === 'mixed') && { directly: codeAs }),
  };
}

export function evaluate(routine: Routine, node: AnyNode): Value {
  const scalar = (operand: AnyNode): Operand => scalarOf(routine, evaluate(routine, operand), operand);
  switch (node.type) {
    case 'Literal':
      if (typeof node.value === 'number') return literal(node.value);
      if (typeof node.value === 'boolean') return truthValue(node.value);
      if (typeof node.value === 'string') return { kind: 'text', value: node.value };
      return routine.fail(
        node,
        `${node.raw} is not a number, and kernels have no null, bigint or regular expression`,
      );
    case 'TemplateLiteral':
      if (node.expressions.length > 0) break;
      return { kind: 'text', value: node.quasis[0]!.value.cooked! };
    case 'Identifier':
    case 'MemberExpression': {
      const found = locate(routine, node);
      return isPlace(found) ? found.load() : found;
    }
    case 'ArrayExpression':
      if (node.elements.length === 0)
        routine.fail(node, 'an array cannot grow in a kernel. Use t.privateArray(type, length)');
      return {
        kind: 'list',
        node,
        items: evaluateInOrder(
          routine,
          node.elements.map((item) => item ?? routine.fail(node, 'this array has a hole')),
        ).map((item) => operandOf(routine, item, node)),
      };
    case 'UnaryExpression':
      if (node.operator === 'void') return { kind: 'void', code: perform(routine, node.argument) };
      return unary(routine, node.operator, scalar(node.argument), node);
    case 'BinaryExpression': {
      const [left, right] = evaluateInOrder(routine, [node.left, node.right]);
      return binary(
        routine,
        node.operator,
        scalarOf(routine, left!, node.left),
        scalarOf(routine, right!, node.right),
        node,
      );
    }
    case 'LogicalExpression': {
      if (node.operator === '??') routine.fail(node, NO_NULLISH);
      const [left, right] = [scalar(node.left), scalar(node.right)];
      return share(routine, [left], (held) => {
        const choices = node.operator === '&&' ? [right, held] : [held, right];
        return choose(routine, convert(routine, held, BOOL, node), choices, node) as Computed;
      });
    }
    case 'ConditionalExpression':
      return choose(
        routine,
        condition(routine, node.test),
        [evaluate(routine, node.consequent), evaluate(routine, node.alternate)],
        node,
      );
    case 'SequenceExpression': {
      const before = node.expressions
        .slice(0, -1)
        .map((each) => perform(routine, each))
        .join('');
      return after(routine, before, evaluate(routine, node.expressions.at(-1)!), node);
    }
    case 'AssignmentExpression':
    case 'UpdateExpression':
      return after(routine, ...assign(routine, node, true), node);
    case 'CallExpression': {
      // Some tools wrap a named function in a call that keeps its name.
      const inner = node.arguments.find(({ type }) => type.endsWith('FunctionExpression'));
      const callee = evaluate(routine, inner ?? node.callee);
      if (callee.kind !== 'function') return routine.fail(node, `${describe(callee)} cannot be called`);
      return callee.call(evaluateInOrder(routine, node.arguments), node);
    }
    default:
  }
  return refuseConstruct(routine, node);
}

export function refuseConstruct(routine: Routine, node: Node): never {
  if (node.type.includes('Function'))
    routine.fail(
      node,
      "a kernel cannot hold a function. Make it with defineFunction, pass it in the options' helpers, and call it through t.helpers",
    );
  return routine.fail(node, `kernels cannot use this construct (${constructOf(node)})`);
}

/** Statements that have an expression's effects. */
export function perform(routine: Routine, node: Expression): string {
  if (isCoverageCounter(node)) return '';
  if (node.type === 'SequenceExpression')
    return node.expressions.map((each) => perform(routine, each)).join('');
  if (node.type === 'AssignmentExpression' || node.type === 'UpdateExpression')
    return routine.mark(node) + assign(routine, node, false)[0];
  if (node.type === 'UnaryExpression' && node.operator === '!') return perform(routine, node.argument);
  if (node.type === 'LogicalExpression' && node.operator !== '??')
    return `if (${node.operator === '||' ? '!' : ''}${condition(routine, node.left)}) { ${perform(routine, node.right)} }`;
  if (node.type === 'ConditionalExpression')
    return `if (${condition(routine, node.test)}) { ${perform(routine, node.consequent)} } else { ${perform(routine, node.alternate)} }`;
  const value = evaluate(routine, node);
  if (value.kind === 'void') return value.code;
  return value.kind === 'computed' ? `(void)${value.code};` : '';
}
