/**
 * Lets a sum wrap at 32 bits on its way to an index, as in `a[(i + n - 1) % n]`, where it would otherwise be divided in
 * 64. A product stays exact, since real data does overflow those. Assumes ranges.
 */
import { between, INT32, UINT32 } from '../../ir/range.js';
import { hasEffect, isFraction, newTerm, walk, type Graph, type Term } from './graph.js';
import { isIntegral, isNarrow } from './representation.js';

const ARITHMETIC: readonly Term['op'][] = [
  '+',
  '-',
  '*',
  '%',
  'quotient',
  'negate',
  'min',
  'max',
  'alias',
  'narrow',
];

function isIndex(user: Term, at: number): boolean {
  return user.op === 'native' ? user.native.takes[at] === 'index' : user.op === 'element' && at === 2;
}

function hasProduct(term: Term): boolean {
  const parts = new Set([term]);
  for (const part of parts) {
    if (isNarrow(part)) continue;
    if (!['+', '-', 'negate', 'alias', 'narrow'].includes(part.op)) return true;
    for (const input of part.inputs) parts.add(input);
  }
  return false;
}

/** The terms whose values reach something other than an index. */
function valuedTerms({ body }: Graph): Set<Term> {
  const [valued, live] = [new Set<Term>(), new Set<Term>()];
  walk(body, (statement) => {
    if (statement.is === 'if') valued.add(statement.condition);
    if (statement.is === 'number' && hasEffect(statement)) valued.add(statement);
    if (statement.is === 'edge' && statement.element) live.add(statement.element.index);
    if (statement.is === 'edge' && statement.element) valued.add(statement.element.pointer);
  });
  for (const term of valued) live.add(term);
  for (const term of live) {
    const isArithmetic = ARITHMETIC.includes(term.op) && !isFraction(term);
    term.inputs.forEach((input, at) => {
      live.add(input);
      if (!isArithmetic && !isIndex(term, at)) valued.add(input);
    });
  }
  for (const term of valued)
    if (ARITHMETIC.includes(term.op)) for (const input of term.inputs) valued.add(input);
  return valued;
}

export function wrapIndices(graph: Graph): Graph {
  const valued = valuedTerms(graph);
  const terms = graph.terms.flatMap((term) => {
    const [dividend] = term.inputs;
    if (!dividend || (term.op !== '%' && term.op !== 'quotient') || valued.has(term)) return term;
    if (!isIntegral(dividend) || isNarrow(dividend) || hasProduct(dividend)) return term;
    const { min, max } = dividend.range.min < 0 ? between(-INT32.max, INT32.max) : UINT32;
    const operation = { op: 'narrow', relation: '==', bound: dividend, outcome: true } as const;
    term.inputs[0] = Object.assign(newTerm(operation, [dividend], term.id, term.span, term.real), {
      kind: dividend.kind,
      range: { ...dividend.range, min, max },
    });
    return [term.inputs[0], term];
  });
  return { ...graph, terms };
}
