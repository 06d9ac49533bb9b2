/** Whole functions: a kernel, and the helpers that it calls, which are translated anew at every call unless `Sharing` steps in. */
import type { Node } from 'acorn';
import { FORMATS } from '../../ir/formats.js';
import { UINT32 } from '../../ir/range.js';
import { plural } from '../c/errors.js';
import { MAX_CALL_DEPTH } from '../c/limits.js';
import { arrayOf, isWhole, itemsOf, table, unpacked } from './arrays.js';
import { closedMembers, contextMembers } from './context.js';
import { declare, hoistVariables } from './declarations.js';
import type {
  ArrayType,
  DataType,
  FunctionText,
  GridLimits,
  HelperText,
  KernelText,
  ParameterType,
} from './definition.js';
import { Flow } from './flow.js';
import { callable } from './globals.js';
import { Kind, rootOf, type Memory, type Native, type Term } from './graph.js';
import { handleValue, parameterOf } from './images.js';
import { ShapeLearned } from './loops.js';
import { parseFunction, type ParsedFunction } from './parse.js';
import { Routine, type Translation } from './routine.js';
import { Sharing } from './sharing.js';
import { giveBack, translate } from './statements.js';
import { parameterName } from './unit.js';
import {
  fromLanes,
  mapTable,
  nameOf,
  NOTHING,
  record,
  termsOf,
  UNSET,
  type ArrayValue,
  type Value,
} from './values.js';

const elementOf = (type: DataType | ArrayType): DataType => ('element' in type ? type.element : type);
const hasDouble = (types: readonly (ParameterType | null)[]): boolean =>
  types.some((type) => type && !('handle' in type) && elementOf(type).dtype === 'f64');

/** Whether some other name may still reach the array. Terms from `firstId` on are the helper's own. */
function isShared(value: Value, firstId: number): boolean {
  if (value.is !== 'array' || value.memory.space === 'constant') return false;
  return !value.memory.cell || rootOf(value.memory.cell).id < firstId;
}

/** Any array with the right elements will do, wherever it is stored. */
function passedArray(routine: Routine, type: ArrayType, value: Value, label: string, site: Node): ArrayValue {
  const array = arrayOf(routine, value, site);
  const { element = type.element, lanes, writable } = array.memory;
  const isShort = array.length.op === 'constant' && array.length.value < (type.length ?? 0);
  const mustWrite = type.writable && type.space !== 'private';
  if (
    nameOf(element) !== nameOf(type.element) ||
    lanes !== element.lanes ||
    (mustWrite && !writable) ||
    isShort
  )
    routine.fail(
      site,
      `${label} must be ${mustWrite ? 'a writable' : 'an'} array of ${type.length ? `${type.length} ` : ''}${nameOf(type.element)}`,
    );
  return { ...array, memory: { ...array.memory, writable: writable && type.writable } };
}

const countOf = (returns: HelperText['returns']): number | undefined =>
  returns && 'element' in returns ? returns.length : undefined;

/** Gives the lanes of the result. */
export function translateHelper(
  routine: Routine,
  name: string,
  helper: HelperText,
  args: readonly Value[],
): readonly Term[] {
  const [{ flow }, { returns }] = [routine, helper];
  const [result, firstId] = [{ name }, flow.nextId];
  const count = countOf(returns);
  if (returns)
    routine.giveBack = (value, at) => {
      if (count && isShared(value, firstId))
        routine.fail(at, `${name} may return only an array that it made. Return a literal of the elements`);
      const items = count ? itemsOf(routine, value, at) : [value];
      if (items.length !== (count ?? 1))
        routine.fail(at, `${name} must return ${count} elements, not ${items.length}`);
      flow.write(
        result,
        fromLanes(items.flatMap((item) => routine.lanes(item, elementOf(returns).lanes, at))),
      );
    };
  flow.write(result, UNSET);
  flow.region('helper', () => translateBody(routine, helper, args));
  const lanes = termsOf(flow.read(result));
  flow.forget(result);
  return lanes;
}

function callHelper(
  caller: Routine,
  name: string,
  helper: HelperText,
  args: readonly Value[],
  site: Node,
): Value {
  const { translation, flow } = caller;
  const { parameters, returns } = helper;
  if (flow.targets.filter(({ role }) => role === 'helper').length >= MAX_CALL_DEPTH)
    caller.fail(site, `helpers call one another more than ${MAX_CALL_DEPTH} deep`);
  const { real } = flow;
  if (hasDouble([...parameters, returns])) flow.real = Kind.f64;
  const routine = new Routine(translation, parsedOnce(translation.parsed, helper, `${name}()`));
  routine.depth = caller.depth;
  const values = parameters.map((type, index) => {
    const [value, label] = [args[index]!, `argument ${index + 1} of ${name}`];
    if ('handle' in type) return handleValue(routine, type, parameterOf(caller, type, value, label, site));
    return 'element' in type
      ? passedArray(caller, type, value, label, site)
      : fromLanes(caller.lanes(value, type.lanes, site));
  });
  const lanes = translation.sharing.call(caller, name, helper, values, site, (given) =>
    translateHelper(routine, name, helper, given),
  );
  flow.real = real;

  const count = countOf(returns);
  if (!returns) return NOTHING;
  if (lanes.length === 0) caller.fail(site, `${name} returns nothing`);
  const width = elementOf(returns).lanes;
  const items = Array.from({ length: count ?? 1 }, (_, at) =>
    fromLanes(lanes.slice(at * width, (at + 1) * width)),
  );
  return count ? { is: 'list', items } : items[0]!;
}

function parsedOnce(parsed: Translation['parsed'], text: FunctionText, title: string): ParsedFunction {
  if (!parsed.has(text)) parsed.set(text, parseFunction(title, text.text));
  return parsed.get(text)!;
}

function translateBody(routine: Routine, { constants, helpers }: FunctionText, args: readonly Value[]): void {
  const { node } = routine.parsed;
  const constant =
    (value: FunctionText['constants'][string]) =>
    (site: Node): Value =>
      typeof value === 'object'
        ? routine.once(value, () => table(routine, value, site))
        : routine.flow.constant(value);
  const helper = (text: HelperText, name: string) => (): Value =>
    callable(routine, name, text.parameters.length, (given, site) =>
      callHelper(routine, name, text, given, site),
    );
  const context = routine.translation.isRestated
    ? record(`the parameter after the ${plural(args.length, 'operand')} (t)`, closedMembers(routine))
    : record('the second parameter', {
        ...(node.params.length > args.length && contextMembers(routine)),
        constants: () => record('constants', mapTable(constants, constant)),
        helpers: () => record('helpers', mapTable(helpers, helper)),
      });
  node.params.forEach((pattern, index) =>
    declare(
      routine,
      pattern,
      [...args, context][index] ?? routine.fail(pattern, 'nothing is passed for this parameter'),
    ),
  );
  hoistVariables(routine);
  if (node.body.type === 'BlockStatement') translate(routine, node.body);
  else giveBack(routine, node.body, node.body);
  routine.closeScope();
}

function argumentOf(routine: Routine, name: string, type: ParameterType, index: number): Value {
  const [{ flow }, span] = [routine, routine.span(routine.parsed.node)];
  const parameter = parameterName(name, index);
  const make = (native: Native, inputs: Term[] = []): Term => flow.invariant(native, inputs, span);
  if ('handle' in type) return handleValue(routine, type, parameter);
  if (!('element' in type)) return unpacked(type, make, parameter);
  const { element, space, writable } = type;
  const memory: Memory = { space, writable, element, lanes: element.lanes };
  const pointer = Object.assign(flow.floating({ op: 'array', parameter }, [], span), { memory });
  const bytes = FORMATS[element.dtype].size * (element.lanes === 3 ? 4 : element.lanes);
  const code = `min(__warpline_byte_length(${parameter}) >> ${Math.log2(bytes)}, (size_t)${UINT32.max}u)`;
  const length = Object.assign(make({ code, takes: [], gives: 'word', range: () => UINT32 }), {
    name: `${name}_length`,
  });
  return { is: 'array', memory, pointer, offset: flow.constant(0), length, inner: [] };
}

/** Runs `build` on a new graph until it has nothing more to learn of its loops and helpers. */
export function translateWith(
  settings: Pick<Translation, 'kernel' | 'limits' | 'isRestated'>,
  title: string,
  real: Kind,
  build: (routine: Routine) => void,
): Translation {
  const [parsed, shapes, resized] = [
    new Map<object, ParsedFunction>(),
    new Map<Node, Value>(),
    new Set<Node>(),
  ];
  const own = parsedOnce(parsed, settings.kernel, title);
  const sharing = new Sharing();
  for (;;) {
    sharing.startAttempt();
    const flow = new Flow(real, { file: own.file, start: own.node.start, end: own.node.end });
    const translation: Translation = {
      ...settings,
      flow,
      shared: new Map(),
      localAccesses: [],
      parsed,
      shapes,
      resized,
      sharing,
    };
    try {
      build(new Routine(translation, own));
      if (sharing.accepts(translation)) return translation;
    } catch (error) {
      if (!(error instanceof ShapeLearned)) throw error;
    }
  }
}

export function translateKernel(kernel: KernelText, limits: GridLimits): Translation {
  const title = `${kernel.name}(${kernel.origin ? `defined at ${kernel.origin}` : ''})`;
  const real = hasDouble(Object.values(kernel.parameters)) ? Kind.f64 : Kind.f32;
  return translateWith({ kernel, limits, isRestated: false }, title, real, (routine) => {
    const members = Object.entries(kernel.parameters).map(([name, type], index) => {
      const value = argumentOf(routine, name, type, index);
      if (name === 'seed' && value.is === 'number' && isWhole(type as DataType))
        routine.translation.shared.set(name, value);
      return [name, () => value] as const;
    });
    translateBody(routine, kernel, [record('the schema', Object.fromEntries(members))]);
  });
}
