/** Expressions, for their value or for their effects alone. Minifiers turn statements into both kinds. */
import type {
  AnyNode,
  AssignmentExpression,
  BinaryExpression,
  ConditionalExpression,
  LogicalExpression,
  MemberExpression,
  Node,
  UpdateExpression,
} from 'acorn';
import { checkNesting } from '../c/limits.js';
import { inMemory, itemsOf, load } from './arrays.js';
import { globalValue } from './globals.js';
import type { Term } from './graph.js';
import { CANNOT_GROW } from './growth.js';
import { choose } from './ladder.js';
import { binary, truthOf, unary } from './operators.js';
import { constructOf, isCoverageCounter } from './parse.js';
import { elementAt, lanesNamed, lanesPlace, swizzle, variablePlace, type Place } from './places.js';
import type { Routine } from './routine.js';
import { describe, NOTHING, text, type Value } from './values.js';

const NO_NULLISH = "nothing is null or undefined in a kernel, so it has no '??'";

export function memberOf(routine: Routine, object: Value, name: string, site: Node): Value {
  if (object.is === 'record') {
    if (Object.hasOwn(object.members, name)) return object.members[name]!(site);
    const known = `It has ${Object.keys(object.members).join(', ') || 'nothing'}`;
    const draw = routine.translation.isRestated ? 'Pass random numbers as an operand' : 'Use t.random()';
    return routine.fail(site, `${object.name} has no '${name}'. ${name === 'random' ? draw : known}`);
  }
  if (name === 'length' && object.is === 'list') return routine.flow.constant(object.items.length);
  if (name === 'length' && object.is === 'array') return object.length;
  return swizzle(object, lanesNamed(routine, object, name, site));
}

function access(routine: Routine, node: MemberExpression): Place | Value {
  // Terser joins `v = w; v.x = 1` into `(v = w).x = 1`.
  const { object } = node;
  const isJoined = object.type === 'AssignmentExpression' && object.left.type === 'Identifier';
  if (isJoined) perform(routine, object);
  const base = locate(routine, isJoined ? object.left : object);
  const loaded = base.is === 'place' ? base.load() : base;
  const key = node.computed
    ? evaluate(routine, node.property)
    : text((node.property as { name: string }).name);
  if (key.is === 'text')
    return base.is === 'place' && (loaded.is === 'vector' || loaded.is === 'number')
      ? lanesPlace(base, loaded, lanesNamed(routine, loaded, key.value, node))
      : memberOf(routine, loaded, key.value, node.property);
  const array = inMemory(routine, loaded, node);
  if (array.is !== 'array') return routine.fail(node, `${describe(array)} cannot be indexed`);
  return elementAt(routine, array, routine.number(key, node.property), node);
}

function locate(routine: Routine, node: AnyNode): Place | Value {
  if (node.type === 'MemberExpression') return access(routine, node);
  if (node.type !== 'Identifier') return evaluate(routine, node);
  const binding = routine.find(node.name);
  return binding ? variablePlace(routine, binding) : globalValue(routine, node.name, node);
}

function placeOf(routine: Routine, node: AnyNode): Place {
  const found = locate(routine, node);
  return found.is === 'place' ? found : routine.fail(node, 'this cannot be assigned to');
}

/** Assigns to a place, or to each of a list of them. */
export function assignTo(routine: Routine, target: AnyNode, value: Value, site: Node): void {
  if (target.type !== 'ArrayPattern') return placeOf(routine, target).store(value, site);
  const items = itemsOf(routine, value, site);
  if (target.elements.length > items.length) routine.fail(site, 'there are fewer values than targets');
  // An earlier target may be a later element.
  const itemAt = (index: number): Value =>
    value.is === 'array' ? load(routine, value, routine.flow.constant(index), site) : items[index]!;
  target.elements.forEach((each, index) => each && assignTo(routine, each, itemAt(index), site));
}

/** `left && right` or `left || right`. */
function lazily(
  routine: Routine,
  operator: string,
  given: Value,
  right: () => Value | void,
  site: Node,
): Value {
  if (operator === '??') routine.fail(site, NO_NULLISH);
  const { flow } = routine;
  const left = routine.number(given, site);
  const truth = truthOf(flow, left, routine.span(site));
  const kept = (): Value => (truth === left ? flow.constant(operator === '||') : flow.known(left));
  const other = (): Value => right() ?? kept();
  return flow.branch(
    truth,
    routine.span(site),
    operator === '&&' ? other : kept,
    operator === '&&' ? kept : other,
  );
}

function assign(routine: Routine, node: AssignmentExpression | UpdateExpression): Value {
  const [{ flow }, span] = [routine, routine.span(node)];
  if (node.type === 'AssignmentExpression' && node.left.type === 'ArrayPattern') {
    const value = evaluate(routine, node.right);
    assignTo(routine, node.left, value, node);
    return value;
  }
  const target = node.type === 'UpdateExpression' ? node.argument : node.left;
  const place = placeOf(routine, target);
  const operator = node.operator.slice(0, -1);
  const stored = (value: Value): Value => (place.store(value, node), value);
  const right = (): Value =>
    node.type === 'UpdateExpression'
      ? flow.constant(1)
      : inMemory(routine, evaluate(routine, node.right), node);
  if (!operator) return stored(right());
  const old = routine.number(flow.known(place.load()), target);
  if (['&&', '||', '??'].includes(operator))
    return lazily(routine, operator, old, () => stored(right()), node);
  const value = stored(binary(flow, operator, old, routine.number(right(), node), span));
  return node.type === 'UpdateExpression' && !node.prefix ? old : value;
}

/** The operators of `a + b + c`, innermost first, so that a long run is not recursed into. */
function chainOf<Link extends BinaryExpression | LogicalExpression>(
  node: Link,
): [first: AnyNode, links: Link[]] {
  const links: Link[] = [];
  let first: AnyNode = node;
  for (; first.type === node.type; first = (first as Link).left) links.push(first as Link);
  return [first, links.reverse()];
}

/** Whether `node` is truthy. */
export function condition(routine: Routine, node: AnyNode): Term {
  if (node.type === 'UnaryExpression' && node.operator === '!')
    return nested(routine, node, () =>
      routine.flow.not(condition(routine, node.argument), routine.span(node)),
    );
  if (node.type !== 'LogicalExpression')
    return truthOf(routine.flow, routine.number(evaluate(routine, node), node), routine.span(node));
  const [first, links] = chainOf(node);
  return links.reduce(
    (left, link) => lazily(routine, link.operator, left, () => condition(routine, link.right), link) as Term,
    condition(routine, first),
  );
}

function conditional(
  routine: Routine,
  node: ConditionalExpression,
  side: (chosen: AnyNode) => Value | void,
): Value {
  return choose(routine.flow, node, routine.span(node), (test) => condition(routine, test), side);
}

function nested<Result>(routine: Routine, node: Node, translate: () => Result): Result {
  checkNesting(++routine.depth, routine.span(node));
  const result = translate();
  routine.depth--;
  return result;
}

function infix(routine: Routine, left: Value, link: BinaryExpression): Value {
  const right = evaluate(routine, link.right);
  const parts = [left, right];
  if (link.operator === '+' && parts.some(({ is }) => is === 'text' || is === 'template'))
    return { is: 'template', parts };
  const [a, b] = [routine.number(left, link.left), routine.number(right, link.right)];
  return binary(routine.flow, link.operator, a, b, routine.span(link));
}

function valueOf(routine: Routine, node: AnyNode): Value {
  const { flow } = routine;
  switch (node.type) {
    case 'Literal':
      if (typeof node.value === 'number' || typeof node.value === 'boolean') return flow.constant(node.value);
      if (typeof node.value === 'string') return text(node.value);
      return routine.fail(
        node,
        `${node.raw} is not a number, and kernels have no null, bigint or regular expression`,
      );
    case 'TemplateLiteral': {
      const parts = node.quasis.flatMap(({ value }, index) => {
        const after = node.expressions[index];
        return [text(value.cooked!), ...(after ? [evaluate(routine, after)] : [])];
      });
      return parts.length === 1 ? parts[0]! : { is: 'template', parts };
    }
    case 'Identifier':
    case 'MemberExpression': {
      const found = locate(routine, node);
      return flow.known(found.is === 'place' ? found.load() : found);
    }
    case 'ArrayExpression': {
      if (node.elements.length === 0) routine.fail(node, CANNOT_GROW);
      const items = node.elements.map((item) =>
        evaluate(routine, item ?? routine.fail(node, 'this array has a hole')),
      );
      return { is: 'list', items };
    }
    case 'UnaryExpression':
      if (node.operator === 'void') return (perform(routine, node.argument), NOTHING);
      if (node.operator === '!') return condition(routine, node);
      return unary(
        flow,
        node.operator,
        routine.number(evaluate(routine, node.argument), node.argument),
        routine.span(node),
      );
    case 'BinaryExpression': {
      const [first, links] = chainOf(node);
      return links.reduce((left, link) => infix(routine, left, link), evaluate(routine, first));
    }
    case 'LogicalExpression': {
      const [first, links] = chainOf(node);
      return links.reduce(
        (left, link) => lazily(routine, link.operator, left, () => evaluate(routine, link.right), link),
        evaluate(routine, first),
      );
    }
    case 'ConditionalExpression':
      return conditional(routine, node, (side) => inMemory(routine, evaluate(routine, side), side));
    case 'SequenceExpression':
      for (const each of node.expressions.slice(0, -1)) perform(routine, each);
      return evaluate(routine, node.expressions.at(-1)!);
    case 'AssignmentExpression':
    case 'UpdateExpression':
      return assign(routine, node);
    case 'CallExpression': {
      // Some tools wrap a named function in a call that keeps its name.
      const inner = node.arguments.find(({ type }) => type.endsWith('FunctionExpression'));
      const callee = evaluate(routine, inner ?? node.callee);
      if (callee === routine.namespaces.Number && node.arguments.length === 1)
        return unary(
          flow,
          '+',
          routine.number(evaluate(routine, node.arguments[0]!), node),
          routine.span(node),
        );
      if (callee.is !== 'function') return routine.fail(node, `${describe(callee)} cannot be called`);
      return callee.call(
        node.arguments.map((each) => evaluate(routine, each)),
        node,
      );
    }
    default:
      return refuseConstruct(routine, node);
  }
}

export function evaluate(routine: Routine, node: AnyNode): Value {
  return nested(routine, node, () => valueOf(routine, node));
}

export function refuseConstruct(routine: Routine, node: Node): never {
  if (node.type.includes('Function'))
    routine.fail(
      node,
      routine.translation.isRestated
        ? 'the function cannot hold another. Write its body where it is called'
        : "a kernel cannot hold a function. Make it with defineFunction, pass it in the options' helpers, and call it through t.helpers",
    );
  if (node.type === 'AssignmentPattern')
    routine.fail(
      node,
      'nothing is undefined in a kernel, so it has no default values. Give the value itself',
    );
  return routine.fail(node, `kernels cannot use this construct (${constructOf(node)})`);
}

/** An expression whose value is not wanted, so that its branches need not agree on one. */
export function perform(routine: Routine, node: AnyNode): void {
  if (isCoverageCounter(node)) return;
  const side = (each: AnyNode) => (): void => perform(routine, each);
  if (node.type === 'SequenceExpression') for (const each of node.expressions) perform(routine, each);
  else if (node.type === 'UnaryExpression' && node.operator === '!') perform(routine, node.argument);
  else if (node.type === 'LogicalExpression')
    lazily(routine, node.operator, condition(routine, node.left), side(node.right), node);
  else if (node.type === 'ConditionalExpression')
    conditional(routine, node, (each) => perform(routine, each));
  else evaluate(routine, node);
}
