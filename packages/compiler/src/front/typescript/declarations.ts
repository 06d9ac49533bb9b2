/** `const`, `let`, `var` and parameters. A name that never changes and stands for a constant needs no variable. */
import type { Identifier, Node, Pattern, VariableDeclaration } from 'acorn';
import { capture, evaluate, memberOf, refuseConstruct } from './expressions.js';
import { accommodate, inMemory, layOut, storedType } from './inference.js';
import { codeAs, variablePlace } from './places.js';
import type { Routine } from './routine.js';
import { describe, isNewArray, spell, type Value } from './values.js';

function declareName(routine: Routine, node: Identifier, initial: Value | undefined, isVar: boolean): string {
  const depth = isVar ? 1 : routine.scopes.length;
  const scope = routine.scopes[depth - 1]!;
  const earlier = scope.get(node.name);
  if (earlier)
    return initial ? variablePlace(routine, earlier).store(inMemory(routine, initial, node), node) : '';
  const bind = (name: string, alias?: Value): unknown => scope.set(node.name, { node, name, depth, alias });

  if (initial && isNewArray(initial) && !routine.isReassigned(node)) {
    const name = routine.freshName(node.name);
    const [array, items = ['0']] = layOut(routine, initial, name);
    bind(name, array);
    return `${routine.mark(node)}${spell(array.element)} ${name}[${array.lengths.join('][')}] = {${items.join(', ')}};`;
  }

  const value = initial && inMemory(routine, initial, node);
  const isComputed = value?.kind === 'computed' || value?.kind === 'array';
  if (value && value.kind !== 'void' && !routine.isReassigned(node) && !(isComputed && !value.stable)) {
    bind(node.name, value);
    return '';
  }
  const name = routine.freshName(node.name);
  const given = value?.kind === 'void' ? undefined : value;
  const before = value?.kind === 'void' ? value.code : '';
  const type = given ? accommodate(routine, node, given, node) : storedType(routine, node);
  const start = given ? codeAs(routine, given, type, node) : '0';
  bind(name);
  if (!isVar) return `${before}${routine.mark(node)}${spell(type)} ${name} = ${start};`;
  routine.hoisted.push(`${routine.mark(node)}${spell(type)} ${name} = 0;`);
  return given ? `${name} = ${start};` : before;
}

export function declare(routine: Routine, pattern: Pattern, value: Value | undefined, isVar = false): string {
  if (pattern.type === 'Identifier') return declareName(routine, pattern, value, isVar);
  const keyOf = (key: Node & { name?: string }, isComputed: boolean): string => {
    if (!isComputed && key.name) return key.name;
    const text = evaluate(routine, key as Identifier);
    return text.kind === 'text'
      ? text.value
      : routine.fail(key, `expected a member's name, but this is ${describe(text)}`);
  };
  if (pattern.type === 'ObjectPattern') {
    const [declarations, object] = capture(routine, value!, pattern);
    const members = pattern.properties.map((property) =>
      property.type === 'RestElement'
        ? refuseConstruct(routine, property)
        : declare(
            routine,
            property.value,
            memberOf(routine, object, keyOf(property.key, property.computed), property),
            isVar,
          ),
    );
    return declarations + members.join('');
  }
  if (pattern.type !== 'ArrayPattern') return refuseConstruct(routine, pattern);
  if (value?.kind !== 'list' || value.items.length < pattern.elements.length)
    return routine.fail(pattern, 'only an array literal with enough items can be taken apart');
  return pattern.elements
    .map((element, index) => (element ? declare(routine, element, value.items[index], isVar) : ''))
    .join('');
}

export function declareAll(routine: Routine, { kind, declarations }: VariableDeclaration): string {
  return declarations
    .map(({ id, init }) => {
      routine.declaring = id.type === 'Identifier' ? id.name : undefined;
      const value = init ? evaluate(routine, init) : undefined;
      routine.declaring = undefined;
      return declare(routine, id, value, kind === 'var');
    })
    .join('');
}
