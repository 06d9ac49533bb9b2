/** Long runs of `else if`, and of the `?:` that minifiers make of them. They are laid out flat, since nesting is limited. */
import type { AnyNode, ConditionalExpression, IfStatement } from 'acorn';
import type { Span } from '../../ir/span.js';
import type { Flow } from './flow.js';
import type { Term } from './graph.js';
import { truthOf } from './operators.js';
import { NOTHING, type Value } from './values.js';

export const MAX_NESTED_ARMS = 32;

type Arm = IfStatement | ConditionalExpression;

/** Runs `side` on the part of `node` that its tests choose, and gives what that gave. */
export function choose<Side extends AnyNode>(
  flow: Flow,
  node: Arm & { readonly consequent: Side },
  span: Span,
  test: (condition: AnyNode) => Term,
  side: (chosen: Side) => Value | void,
): Value {
  const run = (chosen: AnyNode | null | undefined): Value => (chosen && side(chosen as Side)) ?? NOTHING;
  const arms: Arm[] = [];
  let rest: AnyNode | null | undefined = node;
  for (; rest?.type === node.type; rest = rest.alternate) arms.push(rest);
  if (arms.length <= MAX_NESTED_ARMS)
    return flow.branch(
      test(node.test),
      span,
      () => run(node.consequent),
      () => run(node.alternate),
    );

  const [isOpen, result] = [{ name: 'open' }, { name: 'chosen' }];
  const ifOpen = (then: () => unknown): void =>
    void (flow.isReachable && flow.branch(flow.read(isOpen) as Term, span, () => void then()));
  let isBoolean = true;
  const take = (chosen: AnyNode | null | undefined): void => {
    flow.resume();
    flow.write(isOpen, flow.constant(false));
    const value = run(chosen);
    isBoolean &&= value.is === 'number' && flow.isBoolean(value);
    if (value !== NOTHING) flow.write(result, value);
  };
  flow.write(isOpen, flow.constant(true));
  for (const arm of arms) ifOpen(() => flow.branch(test(arm.test), span, () => take(arm.consequent)));
  ifOpen(() => take(rest));
  const value = flow.read(result);
  flow.forget(isOpen);
  flow.forget(result);
  return isBoolean && value.is === 'number' ? truthOf(flow, value, span) : value;
}
