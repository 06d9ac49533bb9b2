/** A kernel's second parameter, through which it reaches everything that JavaScript has no global for. */
import type { Node } from 'acorn';
import { between, UINT32 } from '../../ir/range.js';
import {
  arrayOf,
  checkWritable,
  converted,
  newArray,
  positionOf,
  privateArray,
  resultOf,
  unpacked,
  useOf,
} from './arrays.js';
import type { DataType } from './definition.js';
import { callable } from './globals.js';
import { Kind, type Collective, type Native, type Term } from './graph.js';
import { binary, builtin, extreme, round, truncated, truthOf, wrap } from './operators.js';
import type { Routine } from './routine.js';
import {
  describe,
  fromLanes,
  mapTable,
  nameOf,
  NOTHING,
  record,
  termsOf,
  type Callable,
  type RecordValue,
  type Value,
} from './values.js';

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
const FENCES = new Map([
  ['local', 1],
  ['global', 2],
]);
const SHUFFLES = {
  Broadcast: '',
  Shuffle: '',
  ShuffleXor: 'xor',
  ShuffleUp: 'up',
  ShuffleDown: 'down',
} as const;
const COMBINATIONS = { Sum: 'add', Min: 'min', Max: 'max' } as const;
const MAX_SUBGROUP_SIZE = 128;

const TYPES: readonly DataType[] = [
  ...(['i32', 'u32', 'f32', 'f64'] as const).map((dtype) => ({ dtype, lanes: 1 })),
  ...(['i32', 'u32', 'f32'] as const).flatMap((dtype) => [2, 3, 4].map((lanes) => ({ dtype, lanes }))),
];

type Members = RecordValue['members'];
type Functions = Record<string, Callable>;

function prefixed<Each>(
  prefix: string,
  table: Readonly<Record<string, Each>>,
  define: (each: Each, name: string) => Callable,
): Functions {
  return Object.fromEntries(
    Object.entries(table).map(([name, each]) => [prefix + name, define(each, prefix + name)]),
  );
}

/** The lanes of each argument. A number fills as many as the others have. */
function spread(routine: Routine, args: readonly Value[], site: Node): (readonly Term[])[] {
  const count = args.find((arg) => arg.is === 'vector')?.lanes.length ?? 1;
  return args.map((arg) => routine.lanes(arg, count, site));
}

function lanewise(
  routine: Routine,
  name: string,
  count: number,
  compute: (operands: Term[], site: Node) => Term,
): Callable {
  return callable(routine, name, count, (args, site) => {
    const sides = spread(routine, args, site);
    return fromLanes(
      sides[0]!.map((_, lane) =>
        compute(
          sides.map((side) => side[lane]!),
          site,
        ),
      ),
    );
  });
}

function gridMembers(routine: Routine): Members {
  const { flow, limits, kernel } = routine.translation;
  const query =
    (name: string, code: string, least: number, most: number) =>
    (site: Node): Term =>
      routine.once(name, () => {
        const native: Native = { code, takes: [], gives: 'word', range: () => between(least, most) };
        return Object.assign(flow.invariant(native, [], routine.span(site)), { name });
      });
  const local = (axis: number): number => kernel.localSize?.[axis] ?? limits.local;
  const grid: Record<string, readonly [string, (axis: number) => readonly [number, number]]> = {
    globalId: ['global_id', () => [0, limits.global - 1]],
    localId: ['local_id', (axis) => [0, local(axis) - 1]],
    groupId: ['group_id', () => [0, limits.groups - 1]],
    globalSize: ['global_size', () => [1, Math.min(limits.global, UINT32.max)]],
    localSize: ['local_size', (axis) => [1, local(axis)]],
    groupCount: ['num_groups', () => [1, limits.groups]],
  };
  return {
    ...mapTable(
      grid,
      ([code, bounds], name) =>
        () =>
          record(
            name,
            mapTable({ x: 0, y: 1, z: 2 }, (axis, letter) =>
              query(name + letter.toUpperCase(), `get_${code}(${axis})`, ...bounds(axis)),
            ),
          ),
    ),
    subgroupSize: query('subgroupSize', 'get_sub_group_size()', 1, MAX_SUBGROUP_SIZE),
    subgroupLocalId: query('subgroupLocalId', 'get_sub_group_local_id()', 0, MAX_SUBGROUP_SIZE - 1),
    subgroupId: query('subgroupId', 'get_sub_group_id()', 0, limits.local - 1),
    subgroupCount: query('subgroupCount', 'get_num_sub_groups()', 1, limits.local),
  };
}

function numberFunctions(routine: Routine): Functions {
  const { flow } = routine;
  const apply = (operator: string, a: Term, b: Term, site: Node): Term =>
    binary(flow, operator, a, b, routine.span(site));
  const construct = (type: DataType): Callable =>
    callable(routine, nameOf(type), type.lanes > 1 ? 'some' : 1, (args, site) => {
      const given = args.flatMap((arg) => (arg.is === 'vector' ? arg.lanes : routine.number(arg, site)));
      if (type.lanes > 1 && given.length > 1 && given.length !== type.lanes)
        routine.fail(site, `${nameOf(type)} takes 1 or ${type.lanes} lanes, but is given ${given.length}`);
      const lanes = routine.lanes(fromLanes(given), type.lanes, site);
      return fromLanes(lanes.map((lane) => converted(flow, type, lane, routine.span(site))));
    });
  const vectorCode = (type: string, count: number, first: number): string =>
    `(${type}${count > 1 ? count : ''})(${Array.from({ length: count }, (_, lane) => `$${first + lane}`).join(', ')})`;
  const geometric = (count: number, name: string): Callable =>
    callable(routine, name, count, (args, site) => {
      const sides = spread(routine, args, site);
      const codes = sides.map(({ length }, at) => vectorCode('$T', length, at * length));
      return builtin(flow, `${name}(${codes.join(', ')})`, sides.flat(), routine.span(site));
    });

  return {
    ...Object.fromEntries(TYPES.map((type) => [nameOf(type), construct(type)])),
    ...mapTable({ add: '+', sub: '-', mul: '*', div: '/' }, (operator, name) =>
      lanewise(routine, name, 2, ([a, b], site) => apply(operator, a!, b!, site)),
    ),
    ...mapTable({ rsqrt: 1, mad: 3, mix: 3 }, (count, name) =>
      lanewise(routine, name, count, (operands, site) => builtin(flow, name, operands, routine.span(site))),
    ),
    ...mapTable({ dot: 2, length: 1, distance: 2 }, geometric),
    cross: callable(routine, 'cross', 2, (args, site) => {
      const [a, b] = args.map((arg) => routine.lanes(arg, 3, site));
      const product = (i: number, j: number): Term => apply('*', a![i % 3]!, b![j % 3]!, site);
      return fromLanes([1, 2, 3].map((i) => apply('-', product(i, i + 1), product(i + 1, i), site)));
    }),
    normalize: callable(routine, 'normalize', 1, (args, site) => {
      const lanes = [...spread(routine, args, site)[0]!];
      const whole = { takes: lanes.map(() => 'float' as const), order: 'costly' } as const;
      const make = (native: Native, inputs?: Term[]): Term =>
        flow.native(inputs ? native : { ...native, ...whole }, inputs ?? lanes, routine.span(site));
      return unpacked(
        { dtype: 'f32', lanes: lanes.length },
        make,
        `normalize(${vectorCode('float', lanes.length, 0)})`,
      );
    }),
    clamp: lanewise(routine, 'clamp', 3, ([x, least, most], site) =>
      extreme(flow, 'min', extreme(flow, 'max', x!, least!, routine.span(site)), most!, routine.span(site)),
    ),
    idiv: lanewise(routine, 'idiv', 2, ([a, b], site) =>
      round(flow, 'trunc', apply('/', a!, b!, site), routine.span(site)),
    ),
    floatToBits: lanewise(routine, 'floatToBits', 1, (operands, site) =>
      flow.native(
        { code: 'as_uint($0)', takes: ['float'], gives: 'word', range: () => UINT32 },
        operands,
        routine.span(site),
      ),
    ),
    floatFromBits: lanewise(routine, 'floatFromBits', 1, ([bits], site) =>
      flow.native(
        { code: 'as_float($0)', takes: ['uint'], gives: 'float' },
        [truncated(flow, bits!)],
        routine.span(site),
      ),
    ),
  };
}

function randomFunction(routine: Routine): Callable {
  const { flow } = routine;
  return callable(routine, 'random', 0, (_, site) => {
    const seed = routine.translation.shared.get('seed') as Term | undefined;
    if (!seed)
      routine.fail(site, "t.random() takes its seed from the launch. Add 'seed: u32' to the kernel's schema");
    const gives = flow.real === Kind.f64 ? 'double' : 'float';
    const code = `wl_random_${gives}($0, wl_draws++)`;
    return flow.native({ code, takes: ['uint'], gives, order: 'effect' }, [seed], routine.span(site));
  });
}

function memoryFunctions(routine: Routine): Functions {
  const { flow } = routine;
  const shapeOf = ([type, shape]: readonly Value[], site: Node): [DataType, number[]] => {
    const element = TYPES.find((each) => type!.is === 'text' && nameOf(each) === type!.value);
    if (!element)
      routine.fail(site, `the element type must be one of the strings ${TYPES.map(nameOf).join(', ')}`);
    const lengths = (shape!.is === 'list' ? shape!.items : [shape!]).map((length) =>
      length.is === 'number' &&
      length.op === 'constant' &&
      length.value === (length.value | 0) &&
      length.value > 0
        ? length.value
        : routine.fail(
            site,
            `an array's length must be a positive whole constant, but is ${describe(length)}`,
          ),
    );
    return [element, lengths];
  };

  return {
    privateArray: callable(routine, 'privateArray', 2, (args, site) => {
      const [element, lengths] = shapeOf(args, site);
      return privateArray(routine, element.lanes, element, lengths, site);
    }),
    localArray: callable(routine, 'localArray', 2, (args, site) => {
      if (flow.targets.some(({ role }) => role === 'helper'))
        routine.fail(site, 'only a kernel can make a local array. Pass it to the helper as local(type)');
      const [element, lengths] = shapeOf(args, site);
      return newArray(
        routine,
        { space: 'local', writable: true, element, lanes: element.lanes },
        lengths,
        site,
      );
    }),
    barrier: {
      is: 'function',
      call([space, ...more], site) {
        const flags = !space ? 3 : space.is === 'text' && more.length === 0 && FENCES.get(space.value);
        if (!flags) routine.fail(site, "barrier takes nothing, 'local' or 'global'");
        flow.native(
          { code: `barrier(${flags})`, takes: [], gives: 'void', order: 'effect' },
          [],
          routine.span(site),
        );
        return NOTHING;
      },
    },
    ...prefixed('atomic', ATOMICS, (operation, name) =>
      callable(routine, name, operation === 'cmpxchg' ? 4 : 3, ([target, index, ...values], site) => {
        const array = arrayOf(routine, target!, site);
        checkWritable(routine, array, site);
        const { element, cell } = array.memory;
        if (cell || !element) return routine.fail(site, `${name} takes a buffer or a local array`);
        const position = positionOf(routine, array, routine.number(index!, site), site);
        const operands = values.map((value) =>
          converted(flow, element, routine.number(value, site), routine.span(site)),
        );
        const native: Native = {
          code: `atomic_${operation}(&$0[$1], ${operands.map((_, at) => `$${at + 2}`).join(', ')})`,
          takes: ['raw', 'index', ...operands.map(() => useOf(element))],
          order: 'effect',
          ...resultOf(element),
        };
        return flow.native(native, [array.pointer, position, ...operands], routine.span(site));
      }),
    ),
  };
}

/** What a whole group or subgroup computes together. */
function collectiveFunctions(routine: Routine, scope: Collective['scope']): Functions {
  const { flow } = routine;
  const prefix = scope.replace('_', '');
  const together = (
    collective: Omit<Collective, 'scope'>,
    value: Value,
    site: Node,
    more: Term[] = [],
  ): Value => {
    const lanes = value.is === 'vector' ? termsOf(value) : [routine.number(value, site)];
    const operation = { op: 'collective', collective: { ...collective, scope } } as const;
    return fromLanes(lanes.map((lane) => flow.make(operation, [lane, ...more], routine.span(site))));
  };
  const functions: Functions = {
    ...prefixed(prefix, COMBINATIONS, (combine, name) =>
      callable(routine, name, 1, ([value], site) => together({ action: 'reduce', combine }, value!, site)),
    ),
    [`${prefix}Scan`]: callable(routine, `${prefix}Scan`, 'some', ([value, kind, ...more], site) => {
      const given = !kind ? 'inclusive' : kind.is === 'text' && more.length === 0 && kind.value;
      if (given !== 'inclusive' && given !== 'exclusive')
        return routine.fail(
          site,
          `${prefix}Scan takes a value, and then nothing, 'inclusive' or 'exclusive'`,
        );
      return together({ action: `scan_${given}`, combine: 'add' }, value!, site);
    }),
  };
  if (scope === 'group') return functions;
  return {
    ...functions,
    ...prefixed(prefix, SHUFFLES, (combine, name) =>
      callable(routine, name, 2, ([value, lane], site) =>
        together({ action: 'shuffle', combine }, value!, site, [
          wrap(flow, 'uint', routine.number(lane!, site), routine.span(site)),
        ]),
      ),
    ),
    ...prefixed(prefix, { Any: 'any', All: 'all' }, (vote, name) =>
      callable(routine, name, 1, ([value], site) => {
        const truth = truthOf(flow, routine.number(value!, site), routine.span(site));
        const native: Native = {
          code: `sub_group_${vote}($0) != 0`,
          takes: ['int'],
          gives: 'bool',
          order: 'load',
        };
        return flow.native(native, [truth], routine.span(site));
      }),
    ),
  };
}

export function contextMembers(routine: Routine): Members {
  const functions = {
    ...numberFunctions(routine),
    random: randomFunction(routine),
    ...memoryFunctions(routine),
    ...collectiveFunctions(routine, 'group'),
    ...collectiveFunctions(routine, 'sub_group'),
  };
  return { ...gridMembers(routine), ...mapTable(functions, (each) => () => each) };
}

/** Those that need nothing but their arguments. */
export function closedMembers(routine: Routine): Members {
  const functions = { ...numberFunctions(routine), privateArray: memoryFunctions(routine)['privateArray']! };
  return mapTable(functions, (each) => () => each);
}
