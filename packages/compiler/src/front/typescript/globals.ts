/** The globals that a kernel has: `Math`, `Number`, `isNaN`, `isFinite` and `console`. */
import type { Node } from 'acorn';
import { between, INT32, multiply, wrapped } from '../../ir/range.js';
import type { Span } from '../../ir/span.js';
import { plural } from '../c/errors.js';
import { itemsOf } from './arrays.js';
import type { Flow } from './flow.js';
import type { Native, Rounding, Term } from './graph.js';
import { binary, builtin, extreme, folded, round, toFloat, truncated } from './operators.js';
import type { Routine } from './routine.js';
import {
  describe,
  mapTable,
  NOTHING,
  record,
  text,
  type Callable,
  type RecordValue,
  type Value,
} from './values.js';

const MATH_CONSTANTS = 'E LN10 LN2 LOG10E LOG2E PI SQRT1_2 SQRT2';
const NUMBER_CONSTANTS =
  'EPSILON MAX_SAFE_INTEGER MAX_VALUE MIN_SAFE_INTEGER MIN_VALUE NaN NEGATIVE_INFINITY POSITIVE_INFINITY';
const SAME_IN_C =
  'acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log10 log1p log2 sin sinh sqrt tan tanh';

/** A function of numbers, and how many it takes. */
type OnNumbers = readonly [count: number | 'some', (flow: Flow, operands: Term[], span: Span) => Term];

export function callable(
  routine: Routine,
  name: string,
  count: number | 'some',
  call: Callable['call'],
): Callable {
  return {
    is: 'function',
    call(args, site) {
      const wanted = count === 'some' ? 'some arguments' : plural(count, 'argument');
      if (count === 'some' ? args.length === 0 : args.length !== count)
        routine.fail(site, `${name} takes ${wanted}, but is given ${args.length}`);
      return call(args, site);
    },
  };
}

const named = (names: string, define: (name: string) => OnNumbers): Record<string, OnNumbers> =>
  Object.fromEntries(names.split(' ').map((name) => [name, define(name)]));

const onWords = (native: Omit<Native, 'gives'>): OnNumbers => [
  native.takes.length,
  (flow, operands, span) =>
    flow.native(
      { ...native, gives: 'word' },
      operands.map((each) => truncated(flow, each)),
      span,
    ),
];

const abs = (flow: Flow, x: Term, span: Span): Term => flow.make({ op: 'abs' }, [x], span);

function sign(flow: Flow, [x]: Term[], span: Span): Term {
  const side = (relation: string, value: number, otherwise: () => Value): Value =>
    flow.branch(
      binary(flow, relation, x!, flow.constant(0), span),
      span,
      () => flow.constant(value),
      otherwise,
    );
  return side('>', 1, () => side('<', -1, () => flow.known(x!))) as Term;
}

const MATH: Readonly<Record<string, OnNumbers>> = {
  ...named(SAME_IN_C, (name) => [1, (flow, operands, span) => builtin(flow, name, operands, span)]),
  ...named('floor ceil trunc round', (name) => [
    1,
    (flow, [x], span) => round(flow, name as Rounding, x!, span),
  ]),
  ...named('min max', (name) => [
    'some',
    (flow, operands, span) => operands.reduce((best, next) => extreme(flow, name as 'min', best, next, span)),
  ]),
  atan2: [2, (flow, operands, span) => builtin(flow, 'atan2', operands, span)],
  hypot: [
    'some',
    (flow, [first, ...rest], span) =>
      rest.reduce((sum, next) => builtin(flow, 'hypot', [sum, next], span), abs(flow, first!, span)),
  ],
  pow: [2, (flow, [base, exponent], span) => binary(flow, '**', base!, exponent!, span)],
  abs: [1, (flow, [x], span) => abs(flow, x!, span)],
  sign: [1, sign],
  fround: [1, (flow, [x], span) => toFloat(flow, 'float', x!, span)],
  clz32: onWords({ code: 'clz($0)', takes: ['uint'], range: () => between(0, 32) }),
  imul: onWords({
    code: '$0 * $1',
    takes: ['uint', 'uint'],
    range: (a, b) => wrapped(multiply(wrapped(a, INT32), wrapped(b, INT32)), INT32),
  }),
};

const classify = (flow: Flow, name: string, x: Term, span: Span): Term =>
  flow.native({ code: `${name}($0)`, takes: ['real'], gives: 'bool' }, [x], span);

const wholeUpTo = (most: number): OnNumbers => [
  1,
  (flow, [x], span) =>
    flow.branch(
      most < Infinity
        ? binary(flow, '<=', abs(flow, x!, span), flow.constant(most), span)
        : classify(flow, 'isfinite', x!, span),
      span,
      () => binary(flow, '==', round(flow, 'trunc', x!, span), x!, span),
      () => flow.constant(false),
    ) as Term,
];

const NUMBER: Readonly<Record<string, OnNumbers>> = {
  ...named('isNaN isFinite', (name) => [
    1,
    (flow, [x], span) => classify(flow, name.toLowerCase(), x!, span),
  ]),
  isInteger: wholeUpTo(Infinity),
  isSafeInteger: wholeUpTo(Number.MAX_SAFE_INTEGER),
};

/** The engine's own object gives the constants, and the results for constant arguments. */
function namespace(routine: Routine, name: 'Math' | 'Number'): RecordValue {
  const { flow } = routine;
  const [constants, functions] = name === 'Math' ? [MATH_CONSTANTS, MATH] : [NUMBER_CONSTANTS, NUMBER];
  const own = globalThis[name] as unknown as Record<string, number & ((...values: number[]) => number)>;
  const define = ([count, translate]: OnNumbers, member: string): Callable =>
    callable(routine, `${name}.${member}`, count, (args, site) => {
      const operands = args.map((arg) => routine.number(arg, site));
      if (!operands.every((operand) => operand.op === 'constant'))
        return translate(flow, operands, routine.span(site));
      const keepsExact = ['abs', 'min', 'max', 'pow'].includes(member);
      return keepsExact
        ? folded(flow, operands, own[member]!)!
        : flow.constant(own[member]!(...operands.map(({ value }) => value)));
    });
  return record(name, {
    ...Object.fromEntries(constants.split(' ').map((member) => [member, () => flow.constant(own[member]!)])),
    ...mapTable(functions, (each, member) => () => define(each, member)),
  });
}

/** Lays out its arguments as `console.log` does. */
function log(routine: Routine, [first, ...rest]: readonly Value[], site: Node): Value {
  const texts = [''];
  const numbers: Term[] = [];
  const add = (value: Value): void => {
    if (value.is === 'text') texts.push(texts.pop()! + value.value);
    else if (value.is === 'template') value.parts.forEach(add);
    else if (value.is === 'vector' || value.is === 'list' || value.is === 'array') {
      const items = value.is === 'vector' ? value.lanes : itemsOf(routine, value, site);
      items.forEach((item, index) => [text(index ? ', ' : '[ '), item].forEach(add));
      add(text(' ]'));
    } else if (value.is === 'number' || value.is === 'unset') {
      numbers.push(routine.number(value, site));
      texts.push('');
    } else routine.fail(site, `console.log cannot print ${describe(value)}`);
  };
  if (first?.is === 'text' && rest.length > 0) {
    for (const piece of first.value.split(/(%[%dfis])/)) {
      const value = /^%[dfis]$/.test(piece) && rest.shift();
      if (value && piece === '%i')
        add(round(routine.flow, 'trunc', routine.number(value, site), routine.span(site)));
      else add(value || text(piece === '%%' ? '%' : piece));
    }
  } else if (first) add(first);
  for (const value of rest) [text(' '), value].forEach(add);
  add(text('\n'));
  routine.flow.make({ op: 'print', texts }, numbers, routine.span(site));
  return NOTHING;
}

export function globalValue(routine: Routine, name: string, site: Node): Value {
  const { isRestated } = routine.translation;
  switch (name) {
    case 'Math':
    case 'Number':
      return (routine.namespaces[name] ??= namespace(routine, name));
    case 'isNaN':
    case 'isFinite':
      return namespace(routine, 'Number').members[name]!(site);
    case 'console':
      if (isRestated) routine.fail(site, 'only a whole kernel can print. Return the value, and read it');
      return record(name, {
        log: () => ({ is: 'function', call: (args, call) => log(routine, args, call) }),
      });
    case 'Infinity':
    case 'NaN':
      return routine.flow.constant(Number(name));
    case 'undefined':
      return NOTHING;
    default:
      if (isRestated)
        routine.fail(
          site,
          `'${name}' is not defined in the function, which sees nothing outside itself but Math and Number. ` +
            'Pass a number as an operand, and take it as a parameter. Write a function out where it is called',
        );
      return routine.fail(
        site,
        `'${name}' is not defined in the kernel, which sees nothing outside itself but Math, Number and console. Pass it as ` +
          `an argument, or in the options' constants or helpers, and reach it as t.constants.${name} or t.helpers.${name}`,
      );
  }
}
