/** Says of each term whether it is whole, exact or a fraction. Afterwards no `either` and no quotient is left. */
import { hasEffect, isCarrier, Kind, redirect, sourcesOf, walk, type Graph, type Term } from './graph.js';

const NATIVE_KINDS: Readonly<Record<string, Kind>> = {
  bool: Kind.boolean,
  float: Kind.f32,
  double: Kind.f64,
};

export function kindOf(term: Term): Kind {
  const meeting = (least: Kind): Kind => {
    const kind = sourcesOf(term).reduce<number>((latest, input) => Math.max(latest, input.kind), least);
    return (kind >= Kind.f32 ? Math.max(kind, term.real) : kind) as Kind;
  };
  if (term.op === 'phi' && term.boundary) return term.boundary.kind ?? term.inputs[0]!.kind;
  switch (term.op) {
    case 'constant':
      return term.given;
    case 'native':
      return term.native.gives === 'fraction'
        ? meeting(Kind.f32)
        : (NATIVE_KINDS[term.native.gives] ?? Kind.whole);
    case 'compare':
    case 'truth':
    case 'not':
      return Kind.boolean;
    case 'round':
    case 'quotient':
    case 'array':
    case 'print':
      return Kind.whole;
    case '/':
      return meeting(Kind.quotient);
    case '**':
      return meeting(Kind.exact);
    case 'narrow':
    case 'alias':
    case 'either':
    case 'element':
      return term.inputs[0]!.kind;
    default:
      return meeting(isCarrier(term) ? Kind.boolean : Kind.whole);
  }
}

export function settle(terms: readonly Term[]): void {
  for (let changed = true; changed;) {
    changed = false;
    for (const term of terms) {
      const kind = kindOf(term);
      changed ||= kind !== term.kind;
      term.kind = kind;
    }
  }
}

/** The inputs of which JavaScript's own value is wanted. */
function exactInputsOf(term: Term): readonly Term[] {
  const { inputs } = term;
  if (term.op === 'native')
    return inputs.filter((_, index) => ['int', 'uint', 'long', 'index'].includes(term.native.takes[index]!));
  if (term.op === 'element') return inputs.slice(2);
  if (term.op === 'round' || term.op === 'truth') return inputs;
  if (term.op === '%') return [term];
  const isEquality = term.op === 'compare' && (term.relation === '==' || term.relation === '!=');
  return isEquality && inputs.every(({ kind }) => kind <= Kind.quotient) ? inputs : [];
}

/** The quotients that reach such a use, in code that has some effect. */
function exactQuotients({ body }: Graph): Set<Term> {
  const live = new Set<Term>();
  const exact = new Set<Term>();
  const want = (term: Term): unknown => term.kind === Kind.quotient && exact.add(term);
  walk(body, (statement) => {
    if (statement.is === 'if') live.add(statement.condition);
    if (statement.is === 'number' && hasEffect(statement)) live.add(statement);
    if (statement.is !== 'edge' || !statement.element) return;
    live.add(statement.element.index).add(statement.element.pointer);
    want(statement.element.index);
  });
  for (const term of live) {
    for (const input of term.inputs) live.add(input);
    exactInputsOf(term).forEach(want);
  }
  for (const term of exact) sourcesOf(term).forEach(want);
  return exact;
}

export function inferKinds(graph: Graph): void {
  const { terms } = graph;
  settle(terms);
  for (const term of terms) {
    if (term.op !== 'either') continue;
    redirect(term, term.inputs[Number(term.wholes.every(({ kind }) => kind <= Kind.whole))]!);
  }
  for (const term of terms) term.kind = Kind.boolean;
  settle(terms);

  const exact = exactQuotients(graph);
  for (const term of terms)
    if (term.kind === Kind.quotient) term.kind = exact.has(term) ? Kind.exact : term.real;
  for (const term of terms) {
    if (term.op !== 'narrow' && term.op !== 'alias' && term.op !== 'element') continue;
    term.kind = term.inputs[0]!.kind;
  }
}
