/** Whole functions: a kernel, and the helpers that it calls. */
import type { Node } from 'acorn';
import { callable, contextMembers } from './context.js';
import { arrayCode, commonType, convert, operandOf, pointerOf } from './conversions.js';
import { declare } from './declarations.js';
import type { DataType, FunctionText, HelperText, KernelText, ParameterType } from './definition.js';
import { parseFunction } from './parse.js';
import { Routine } from './routine.js';
import { giveBack, translate } from './statements.js';
import { safeName, type Unit } from './unit.js';
import {
  computed,
  literal,
  loadedType,
  nameOf,
  pointer,
  record,
  spell,
  truthValue,
  type Computed,
  type Value,
} from './values.js';

function constantValue(
  routine: Routine,
  name: string,
  value: FunctionText['constants'][string],
  site: Node,
): Value {
  if (typeof value === 'number') return literal(value);
  if (typeof value === 'boolean') return truthValue(value);
  const items = value.map(literal);
  const type = commonType(routine, items, site);
  const codes = (): string => items.map((item) => convert(routine, item, type, site)).join(', ');
  const code = routine.unit.define(
    value,
    name,
    (code) => `constant ${spell(type)} ${code}[] = {${codes()}};`,
  );
  return {
    ...pointer({ element: type as DataType, space: 'constant', writable: false }, code),
    lengths: [value.length],
    stable: true,
  };
}

function helperValue(routine: Routine, name: string, helper: HelperText): Value {
  const { unit } = routine;
  return callable(routine, name, helper.parameters.length, (args, site) => {
    const codes = helper.parameters.map((type, index) => {
      if (!('element' in type))
        return convert(routine, operandOf(routine, args[index]!, site), loadedType(type), site);
      const array = pointerOf(routine, args[index]!, site);
      if (spell({ ...array, writable: array.writable && type.writable }) !== spell(type))
        routine.fail(
          site,
          `argument ${index + 1} of ${name} must be a ${type.writable ? 'writable ' : ''}${type.space} array of ${nameOf(type.element)}`,
        );
      return arrayCode(array);
    });
    const names = helper.parameters.map((type, index) => [`argument${index + 1}`, type] as const);
    const defined = unit.define(helper, name, (code) =>
      translateFunction(unit, name, code, helper, names, helper.returns),
    );
    const code = `${routine.mark(site)}${defined}(${codes.join(', ')})`;
    routine.effects++;
    return helper.returns ? computed(loadedType(helper.returns), code) : { kind: 'void', code: `${code};` };
  });
}

/** C would compute with a narrow unsigned argument as an `int`. */
function argumentValue(given: DataType, name: string): Computed {
  const type = loadedType(given);
  return computed(type, type.dtype === given.dtype ? name : `((${spell(type)})${name})`);
}

/** `returns` is absent for a kernel, which takes its arguments in one object. */
function translateFunction(
  unit: Unit,
  title: string,
  name: string,
  { text, constants, helpers }: FunctionText,
  parameters: readonly (readonly [string, ParameterType])[],
  returns?: DataType | null,
): string {
  const { file, node } = parseFunction(`${title}()`, text);
  const isKernel = returns === undefined;
  const dtypes = [returns, ...parameters.map(([, type]) => ('element' in type ? type.element : type))].map(
    (type) => type?.dtype,
  );
  const routine = new Routine(unit, file, {
    isKernel,
    returns: returns ?? null,
    real: dtypes.includes('f64') ? 'f64' : 'f32',
  });
  const mapped = <Each>(
    table: Readonly<Record<string, Each>>,
    valueOf: (name: string, each: Each) => Value,
  ): Record<string, Value> =>
    Object.fromEntries(Object.entries(table).map(([name, each]) => [name, valueOf(name, each)]));

  return routine.untilSettled(() => {
    const declared = parameters.map(([key, given]) => {
      const code = routine.freshName(key);
      const type = 'element' in given || (isKernel && given.dtype !== 'f16') ? given : loadedType(given);
      const value = 'element' in given ? pointer(given, code) : argumentValue(given, code);
      return { key, declaration: `${spell(type)} ${code}`, value: { ...value, stable: true } };
    });
    const context = record('the second parameter', {
      ...contextMembers(routine),
      constants: record(
        'constants',
        mapped(constants, (key, value) => constantValue(routine, key, value, node)),
      ),
      helpers: record(
        'helpers',
        mapped(helpers, (key, helper) => helperValue(routine, key, helper)),
      ),
    });
    const values = isKernel
      ? [record('the schema', Object.fromEntries(declared.map(({ key, value }) => [key, value]))), context]
      : [...declared.map(({ value }) => value), context];
    const entry = node.params.map((pattern, index) =>
      declare(
        routine,
        pattern,
        values[index] ?? routine.fail(pattern, 'nothing is passed for this parameter'),
      ),
    );
    const body =
      node.body.type === 'BlockStatement' ? translate(routine, node.body) : giveBack(routine, node.body);
    const result = isKernel ? 'kernel void' : returns ? spell(loadedType(returns)) : 'void';
    const head = `${result} ${name}(${declared.map(({ declaration }) => declaration).join(', ')})`;
    return `${routine.mark(node)}${head} { ${routine.hoisted.join('')} ${entry.join('')} ${body} }`;
  });
}

export function translateKernel(unit: Unit, kernel: KernelText): string {
  return translateFunction(
    unit,
    kernel.name,
    safeName(kernel.name),
    kernel,
    Object.entries(kernel.parameters),
  );
}
