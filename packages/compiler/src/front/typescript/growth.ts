/** Refuses a store that JavaScript would grow an array literal for, and a kernel would drop. Assumes ranges. */
import { fail } from '../c/errors.js';
import { rootOf, walk, type Graph } from './graph.js';

export const CANNOT_GROW = 'an array cannot grow in a kernel. Use t.privateArray(type, length)';

export function checkGrowth({ body }: Graph): void {
  walk(body, (statement) => {
    if (statement.is !== 'edge' || !statement.element) return;
    const pointer = rootOf(statement.element.pointer);
    if (pointer.op !== 'array' || pointer.count === undefined || pointer.memory?.element) return;
    const { min, max } = statement.element.index.range;
    if (pointer.count <= min && min <= max) fail(CANNOT_GROW, statement.span);
  });
}
