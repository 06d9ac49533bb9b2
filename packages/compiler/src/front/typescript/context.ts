/** A kernel's second parameter, through which it reaches everything that is not `Math`. */
import type { Node } from 'acorn';
import { plural } from '../c/errors.js';
import {
  commonType,
  convert,
  converted,
  floatType,
  operandOf,
  pointerOf,
  scalarOf,
  arrayCode,
} from './conversions.js';
import type { DataType } from './definition.js';
import { divideExactly, extreme } from './integers.js';
import { binary } from './operators.js';
import { elementOf } from './places.js';
import type { Routine } from './routine.js';
import {
  computed,
  describe,
  isFloat,
  literal,
  loadedType,
  nameOf,
  pointer,
  record,
  scalar,
  SMALL,
  spell,
  U32,
  unsigned,
  type Callable,
  type NumberType,
  type Operand,
  type Value,
} from './values.js';

const GRID = {
  globalId: 'global_id',
  localId: 'local_id',
  groupId: 'group_id',
  globalSize: 'global_size',
  localSize: 'local_size',
  groupCount: 'num_groups',
};
const ATOMICS = {
  Add: 'add',
  Sub: 'sub',
  Min: 'min',
  Max: 'max',
  And: 'and',
  Or: 'or',
  Xor: 'xor',
  Exchange: 'xchg',
  CompareExchange: 'cmpxchg',
};
const ARITHMETIC = { add: '+', sub: '-', mul: '*', div: '/' };
/** Each has its number of operands, and whether it gives a scalar. */
const ON_FLOATS = {
  dot: [2, true],
  length: [1, true],
  distance: [2, true],
  cross: [2, false],
  normalize: [1, false],
  rsqrt: [1, false],
  mad: [3, false],
  mix: [3, false],
} as const;
const FENCES: Readonly<Record<string, number>> = { local: 1, global: 2 };

const SCALAR_TYPES = (['i32', 'u32', 'f32', 'f64'] as const).map(scalar);
const VECTOR_TYPES = (['i32', 'u32', 'f32'] as const).flatMap((dtype) =>
  [2, 3, 4].map((lanes) => ({ dtype, lanes })),
);

type Members = Record<string, Value>;

function fromEach<Each>(
  table: Readonly<Record<string, Each>>,
  member: (each: Each, name: string) => Value,
  prefix = '',
): Members {
  return Object.fromEntries(
    Object.entries(table).map(([name, each]) => [prefix + name, member(each, prefix + name)]),
  );
}

export function callable(routine: Routine, name: string, count: number, call: Callable['call']): Callable {
  return {
    kind: 'function',
    call(args, site) {
      if (args.length !== count)
        routine.fail(site, `${name} takes ${plural(count, 'argument')}, but is given ${args.length}`);
      return call(args, site);
    },
  };
}

function numberMembers(routine: Routine): Members {
  const onNumbers = (name: string, count: number, call: (operands: Operand[], site: Node) => Value): Value =>
    callable(routine, name, count, (args, site) =>
      call(
        args.map((arg) => operandOf(routine, arg, site)),
        site,
      ),
    );
  const list = (operands: Operand[], type: NumberType, site: Node): string =>
    operands.map((operand) => convert(routine, operand, type, site)).join(', ');

  const vector = (type: NumberType): Callable => ({
    kind: 'function',
    call(args, site) {
      const parts = args.map((arg) => operandOf(routine, arg, site));
      if (parts.length === 1) return converted(routine, parts[0]!, type, site);
      const widths = parts.map((part) => commonType(routine, [part], site).lanes);
      const total = widths.reduce((sum, lanes) => sum + lanes, 0);
      if (total !== type.lanes)
        routine.fail(site, `${nameOf(type)} takes 1 or ${type.lanes} lanes, but is given ${total}`);
      const codes = parts.map((part, index) =>
        convert(routine, part, { ...type, lanes: widths[index]! }, site),
      );
      return computed(type, `((${spell(type)})(${codes.join(', ')}))`);
    },
  });

  return {
    ...Object.fromEntries(
      SCALAR_TYPES.map((type) => [
        type.dtype,
        onNumbers(type.dtype, 1, ([x], site) => converted(routine, x!, type, site)),
      ]),
    ),
    ...Object.fromEntries(VECTOR_TYPES.map((type) => [nameOf(type), vector(type)])),
    ...fromEach(ARITHMETIC, (operator, name) =>
      onNumbers(name, 2, ([a, b], site) => binary(routine, operator, a!, b!, site)),
    ),
    ...fromEach(ON_FLOATS, ([count, isScalar], name) =>
      onNumbers(name, count, (operands, site) => {
        const type = floatType(routine, operands, site);
        return computed(
          isScalar ? scalar(type.dtype) : type,
          `${routine.mark(site)}${name}(${list(operands, type, site)})`,
        );
      }),
    ),
    clamp: onNumbers('clamp', 3, (operands, site) => {
      const type = commonType(routine, operands, site, 'u32');
      const [x, least, most] = operands;
      if (type.dtype === 'mixed')
        return extreme(routine, 'min', [extreme(routine, 'max', [x!, least!], site), most!], site);
      return computed(type, `clamp(${list(operands, type, site)})`);
    }),
    idiv: onNumbers('idiv', 2, (operands, site) => {
      if (isFloat(commonType(routine, operands, site)))
        routine.fail(site, 'idiv takes integers. For floats, write Math.trunc(a / b)');
      const [a, b] = operands;
      return a!.kind === 'literal' && b!.kind === 'literal'
        ? literal(Math.trunc(a!.value / b!.value))
        : divideExactly(routine, operands, 0, site);
    }),
    floatToBits: onNumbers('floatToBits', 1, (operands, site) =>
      computed(U32, `as_uint(${list(operands, scalar('f32'), site)})`),
    ),
    floatFromBits: onNumbers('floatFromBits', 1, (operands, site) =>
      computed(scalar('f32'), `as_float(${list(operands, U32, site)})`),
    ),
  };
}

function memoryMembers(routine: Routine): Members {
  const shapeOf = ([type, shape]: readonly Value[], site: Node): { element: DataType; lengths: number[] } => {
    const types = [...SCALAR_TYPES, ...VECTOR_TYPES];
    const element = types.find((each) => type!.kind === 'text' && nameOf(each) === type!.value);
    if (!element)
      routine.fail(site, `the element type must be one of the strings ${types.map(nameOf).join(', ')}`);
    const lengths = (shape!.kind === 'list' ? shape!.items : [shape!]).map((length) =>
      length.kind === 'literal' &&
      Number.isInteger(length.value) &&
      length.value > 0 &&
      length.value < 2 ** 31
        ? length.value
        : routine.fail(
            site,
            `an array's length must be a positive whole constant, but is ${describe(length)}`,
          ),
    );
    return { element: element, lengths };
  };

  return {
    privateArray: callable(routine, 'privateArray', 2, (args, site) => ({
      kind: 'storage',
      ...shapeOf(args, site),
    })),
    localArray: callable(routine, 'localArray', 2, (args, site) => {
      if (!routine.signature.isKernel)
        routine.fail(site, 'only a kernel can make a local array. Pass it to the helper as local(type)');
      const { element, lengths } = shapeOf(args, site);
      const name = routine.freshName(routine.declaring ?? 'shared');
      routine.hoisted.push(`${routine.mark(site)}local ${spell(element)} ${name}[${lengths.join('][')}];`);
      return { ...pointer({ element, space: 'local', writable: true }, name), lengths, stable: true };
    }),
    barrier: {
      kind: 'function',
      call([space, ...more], site) {
        const flags = !space
          ? 3
          : space.kind === 'text' &&
            more.length === 0 &&
            Object.hasOwn(FENCES, space.value) &&
            FENCES[space.value];
        if (!flags) routine.fail(site, "barrier takes nothing, 'local' or 'global'");
        return { kind: 'void', code: `${routine.mark(site)}barrier(${flags});` };
      },
    },
    ...fromEach(
      ATOMICS,
      (operation, name) =>
        callable(routine, name, operation === 'cmpxchg' ? 4 : 3, ([array, index, ...values], site) => {
          const target = elementOf(
            routine,
            pointerOf(routine, array!, site),
            scalarOf(routine, index!, site),
            site,
          );
          if (!target.writable) routine.fail(site, 'this array is read-only. Declare it with inout()');
          const type = loadedType(target.element);
          const codes = values.map((value) => convert(routine, scalarOf(routine, value, site), type, site));
          routine.effects++;
          return computed(
            type,
            `${routine.mark(site)}atomic_${operation}(&${arrayCode(target)}, ${codes.join(', ')})`,
          );
        }),
      'atomic',
    ),
  };
}

export function contextMembers(routine: Routine): Members {
  const axes = (query: string, name: string): Value =>
    record(
      name,
      fromEach({ x: 0, y: 1, z: 2 }, (axis) => computed(unsigned(SMALL), `((uint)get_${query}(${axis}))`)),
    );
  return { ...fromEach(GRID, axes), ...numberMembers(routine), ...memoryMembers(routine) };
}
