/** `const`, `let`, `var` and parameters. */
import type { Identifier, Node, Pattern, VariableDeclaration } from 'acorn';
import { inMemory, itemsOf } from './arrays.js';
import { evaluate, memberOf, refuseConstruct } from './expressions.js';
import { variablePlace } from './places.js';
import type { Routine } from './routine.js';
import { describe, UNSET, type Value } from './values.js';

function declareName(routine: Routine, node: Identifier, initial: Value | undefined, isVar: boolean): void {
  const { name } = node;
  const scope = routine.scopes.at(isVar ? 0 : -1)!;
  if (!scope.has(name)) scope.set(name, { node, name });
  const binding = scope.get(name)!;
  if (initial || !isVar) variablePlace(routine, binding).store(initial ?? UNSET, node);
  // The cases of a switch share a scope, but not a path.
  if (routine.parsed.assigned.has(name) || routine.flow.targets.at(-1)?.role === 'switch') return;
  scope.set(name, { node, name, value: routine.flow.read(binding) });
  routine.flow.forget(binding);
}

/** A `var` exists from the start of its function. */
export function hoistVariables(routine: Routine): void {
  for (const node of routine.parsed.hoisted)
    if (!routine.scopes[0]!.has(node.name)) declareName(routine, node, UNSET, true);
}

export function declare(routine: Routine, pattern: Pattern, value: Value | undefined, isVar = false): void {
  if (pattern.type === 'Identifier') return declareName(routine, pattern, value, isVar);
  const keyOf = (key: Node & { name?: string }, isComputed: boolean): string => {
    if (!isComputed && key.name) return key.name;
    const text = evaluate(routine, key as Identifier);
    return text.is === 'text'
      ? text.value
      : routine.fail(key, `expected a member's name, but this is ${describe(text)}`);
  };
  if (pattern.type === 'ObjectPattern') {
    for (const property of pattern.properties) {
      if (property.type === 'RestElement') refuseConstruct(routine, property);
      declare(
        routine,
        property.value,
        memberOf(routine, value!, keyOf(property.key, property.computed), property),
        isVar,
      );
    }
    return;
  }
  if (pattern.type !== 'ArrayPattern') refuseConstruct(routine, pattern);
  const items = itemsOf(routine, value!, pattern);
  if (items.length < pattern.elements.length) routine.fail(pattern, 'there are fewer values than names');
  pattern.elements.forEach((element, index) => element && declare(routine, element, items[index], isVar));
}

export function declareAll(routine: Routine, { kind, declarations }: VariableDeclaration): void {
  for (const { id, init } of declarations) {
    routine.declaring = id.type === 'Identifier' ? id.name : undefined;
    const given = init ? evaluate(routine, init) : undefined;
    const value = given && id.type === 'Identifier' ? inMemory(routine, given, id) : given;
    routine.declaring = undefined;
    declare(routine, id, value, kind === 'var');
  }
}
