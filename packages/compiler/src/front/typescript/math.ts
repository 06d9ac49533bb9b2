/** `Math`, the only global. */
import type { Node } from 'acorn';
import { convert, converted, floatType, scalarOf, share, typeOf } from './conversions.js';
import { divideExactly, extreme, magnitude, type Direction } from './integers.js';
import { binary } from './operators.js';
import type { Routine } from './routine.js';
import {
  computed,
  I32,
  isFloat,
  literal,
  record,
  scalar,
  SMALL,
  spell,
  U32,
  unsigned,
  type Callable,
  type Computed,
  type Operand,
  type RecordValue,
} from './values.js';

const CONSTANTS = ['E', 'LN10', 'LN2', 'LOG10E', 'LOG2E', 'PI', 'SQRT1_2', 'SQRT2'] as const;
const SAME_IN_C =
  'acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log10 log1p log2 sin sinh sqrt tan tanh';

type Translate = (operands: Operand[], site: Node) => Operand;

export function mathRecord(routine: Routine): RecordValue {
  const onFloats =
    (name: string): Translate =>
    (operands, site) => {
      const type = floatType(routine, operands, site);
      return computed(
        type,
        `${name}(${operands.map((operand) => convert(routine, operand, type, site)).join(', ')})`,
      );
    };
  const rounding =
    (code: (x: string) => string): Translate =>
    ([x], site) => {
      const type = typeOf(routine, x!, site);
      if (!isFloat(type)) return converted(routine, x!, type, site);
      return share(routine, [x!], (held) => computed(type, code((held as Computed).code)));
    };
  /** The quotient of two integers is rounded exactly. */
  const directed =
    (name: string, direction: Direction): Translate =>
    ([x], site) => {
      const { quotient } = x as Computed;
      return quotient
        ? divideExactly(routine, quotient, direction, site)
        : rounding((held) => `${name}(${held})`)([x!], site);
    };

  const functions: Record<string, readonly [count: number | 'some', Translate]> = {
    ...Object.fromEntries(SAME_IN_C.split(' ').map((name) => [name, [1, onFloats(name)]])),
    atan2: [2, onFloats('atan2')],
    pow: [2, ([base, exponent], site) => binary(routine, '**', base!, exponent!, site)],
    hypot: [
      'some',
      (operands, site) => operands.reduce((sum, next) => onFloats('hypot')([sum, next], site), literal(0)),
    ],
    min: ['some', (operands, site) => extreme(routine, 'min', operands, site)],
    max: ['some', (operands, site) => extreme(routine, 'max', operands, site)],
    floor: [1, directed('floor', -1)],
    ceil: [1, directed('ceil', 1)],
    trunc: [1, directed('trunc', 0)],
    round: [1, rounding((x) => `(floor(${x}) + (${x} - floor(${x}) >= 0.5f))`)],
    abs: [
      1,
      ([x], site) =>
        isFloat(typeOf(routine, x!, site)) ? onFloats('fabs')([x!], site) : magnitude(routine, x!, site),
    ],
    sign: [
      1,
      ([x]) =>
        share(routine, [x!], (held) => {
          const { code, type: given } = held as Computed;
          const type = isFloat(given) ? given : I32;
          return computed(type, `((${spell(type)})((${code} > 0) - (${code} < 0)))`);
        }),
    ],
    fround: [1, ([x], site) => converted(routine, x!, scalar('f32'), site)],
    clz32: [1, ([x], site) => computed(unsigned(SMALL), `clz(${convert(routine, x!, U32, site)})`)],
    imul: [
      2,
      (operands, site) =>
        computed(
          I32,
          `((int)(${operands.map((operand) => convert(routine, operand, U32, site)).join(' * ')}))`,
        ),
    ],
  };

  const callables = Object.entries(functions).map(([name, [count, translate]]): [string, Callable] => [
    name,
    {
      kind: 'function',
      call(args, site) {
        if (count === 'some' ? args.length === 0 : args.length !== count)
          routine.fail(site, `Math.${name} takes ${count} arguments, but is given ${args.length}`);
        const operands = args.map((arg) => scalarOf(routine, arg, site));
        if (!operands.every((operand) => operand.kind === 'literal')) return translate(operands, site);
        // A minifier may work these out, so the type must not depend on whether it has.
        return literal(Math[name as 'max'](...operands.map(({ value }) => value)));
      },
    },
  ]);
  return record(
    'Math',
    Object.fromEntries([...CONSTANTS.map((name) => [name, literal(Math[name])] as const), ...callables] as [
      string,
      Callable,
    ][]),
  );
}
