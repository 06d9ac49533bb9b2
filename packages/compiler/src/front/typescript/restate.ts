/** A function of numbers as one of OpenCL C, for a kernel that is written in that. */
import { FORMATS, type NumberName } from '../../ir/formats.js';
import type { Span } from '../../ir/span.js';
import { converted, resultOf, useOf } from './arrays.js';
import type { DataType, GridLimits, RestatedText } from './definition.js';
import { originsOf } from './equalities.js';
import type { Flow } from './flow.js';
import { translateHelper, translateWith } from './functions.js';
import { Kind, type Term, type Use } from './graph.js';
import { lower } from './lower.js';
import { binary, truncated } from './operators.js';
import { printBody } from './print.js';
import { textOf, Unit } from './unit.js';

const NO_GRID: GridLimits = { global: 1, groups: 1, local: 1, length: 0 };

const typeOf = (dtype: NumberName): string => FORMATS[FORMATS[dtype].compute].c;
const scalar = (dtype: DataType['dtype']): DataType => ({ dtype, lanes: 1 });

function operandOf(flow: Flow, dtype: NumberName, parameter: string, span: Span): Term {
  const read = (code: string, as: DataType['dtype']): Term =>
    flow.native({ code, takes: [], ...resultOf(scalar(as)) }, [], span);
  if (dtype !== 'i64' && dtype !== 'u64') return read(parameter, dtype);
  // The product is exact, so the sum rounds as `Number` does.
  const high = read(`${parameter} >> 32`, dtype === 'i64' ? 'i32' : 'u32');
  return binary(
    flow,
    '+',
    binary(flow, '*', high, flow.constant(2 ** 32), span),
    read(parameter, 'u32'),
    span,
  );
}

function giveBack(flow: Flow, dtype: NumberName, result: Term, span: Span): void {
  const emit = (term: Term, use: Use, cast = ''): Term =>
    flow.native({ code: `return ${cast}$0`, takes: [use], gives: 'void', order: 'effect' }, [term], span);
  if (dtype === 'i64' || dtype === 'u64') emit(truncated(flow, result), 'long');
  else if (dtype === 'f16' || dtype === 'bf16') emit(result, 'odd');
  else emit(converted(flow, scalar(dtype), result, span), useOf(scalar(dtype)), `(${FORMATS[dtype].c})`);
}

export function restate({ text, name, title, parameters, returns }: RestatedText): {
  source: string;
  isBoolean: boolean;
  needsBoundsChecks: boolean;
} {
  const own = { text, constants: {}, helpers: {} };
  const real = [...parameters, returns].includes('f64') ? Kind.f64 : Kind.f32;
  const settings = { kernel: { ...own, name, parameters: {} }, limits: NO_GRID, isRestated: true };
  let result!: Term;
  const { flow } = translateWith(settings, title, real, (routine) => {
    const { node } = routine.parsed;
    const span = routine.span(node);
    const operands = parameters.map((dtype, at) => operandOf(routine.flow, dtype, `wl_${at}`, span));
    result =
      translateHelper(routine, 'result', { ...own, parameters: [], returns: scalar('f32') }, operands)[0] ??
      routine.fail(node, 'the function returns nothing');
    giveBack(routine.flow, returns, result, span);
  });
  const lowering = lower(flow, 1, true);
  // No macro of the program has a name that ends so.
  const unit = new Unit('_');
  const list = parameters.map((dtype, at) => `${typeOf(dtype)} wl_${at}`).join(', ') || 'void';
  const code = `${typeOf(returns)} wl_(${list}) { ${printBody(unit, lowering, flow.graph)} }`;
  const tokens = unit.tokens(code).map((token) => ({
    ...token,
    text: token.text.replace(/^wl_(.*)/, (_, rest: string) => (rest ? `${name}_${rest}` : name)),
  }));
  return {
    source: textOf(tokens),
    isBoolean: originsOf(result).every((each) => each === flow.unset || each.kind === Kind.boolean),
    needsBoundsChecks: flow.terms.some(({ op }) => op === 'array'),
  };
}
