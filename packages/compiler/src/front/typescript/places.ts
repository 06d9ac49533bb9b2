/** What can be read and assigned: variables, elements of arrays, and lanes of vectors. */
import type { Node } from 'acorn';
import { arrayCode, convert, converted, hold, operandOf, typeOf } from './conversions.js';
import { accommodate, readStored, storedType, widen } from './inference.js';
import { divideExactly } from './integers.js';
import type { Binding, Routine, VariableType } from './routine.js';
import {
  computed,
  I32,
  isFloat,
  loadedType,
  nameOf,
  pointer,
  spell,
  type ArrayValue,
  type Computed,
  type Operand,
  type Value,
} from './values.js';

/** The scopes of a function's parameters and of its body, which end together. */
const BODY_DEPTH = 2;

export interface Place {
  load(): Value;
  /** Gives a statement. */
  store(value: Value, site: Node): string;
  /** The same place with its indices worked out beforehand, by `declarations`. */
  fix(): { readonly declarations: string; readonly place: Place };
}

export function codeAs(routine: Routine, value: Value, type: VariableType, site: Node): string {
  return 'element' in type ? arrayCode(value as ArrayValue) : convert(routine, value as Operand, type, site);
}

export function variablePlace(routine: Routine, { node, name, depth, alias }: Binding): Place {
  const place: Place = {
    load() {
      const type = storedType(routine, node);
      return alias ?? ('element' in type ? pointer(type, name) : readStored(routine, node, name));
    },
    store(value, site) {
      routine.reassign(node);
      if (value.kind === 'array' && (value.depth ?? 0) > Math.max(depth, BODY_DEPTH))
        routine.fail(
          site,
          'this array lasts only as long as its block, and the variable outlives that. Declare the array beside the variable, or copy its elements',
        );
      return `${name} = ${codeAs(routine, value, accommodate(routine, node, value, site), site)};`;
    },
    fix: () => ({ declarations: '', place }),
  };
  return place;
}

function wholeIndex(routine: Routine, index: Operand, site: Node): Computed {
  const type = typeOf(routine, index, site);
  if (index.kind === 'literal' || !isFloat(type))
    return converted(routine, index, type.dtype === 'u32' ? type : I32, site);
  // Wrapping, or testing for a zero divisor, would only slow the usual case down.
  return index.quotient
    ? converted(routine, divideExactly(routine, index.quotient, 0, site), I32, site)
    : computed(I32, `(int)${index.code}`);
}

/** An array with one more index. With no dimension left, it stands for an element. */
export function elementOf(routine: Routine, array: ArrayValue, index: Operand, site: Node): ArrayValue {
  const whole = wholeIndex(routine, index, site);
  const marked = { ...whole, code: whole.code + routine.mark(site) };
  return {
    ...array,
    code: routine.mark(site) + array.code,
    stable: false,
    indices: [...array.indices, marked],
    lengths: array.lengths.slice(1),
  };
}

export function elementPlace(routine: Routine, target: ArrayValue, access: Node): Place {
  const { element, writable, space, inferred } = target;
  const [type, code] = [loadedType(element), arrayCode(target)];
  const half = `0, &${code}`;
  return {
    load: () =>
      inferred
        ? readStored(routine, inferred, code)
        : computed(
            type,
            element.dtype === 'f16'
              ? `${routine.mark(access)}vload_half(${half})`
              : type.dtype === element.dtype
                ? code
                : `((${spell(type)})${code})`,
          ),
    store(value, site) {
      if (!writable)
        routine.fail(
          access,
          `this array is read-only${space === 'global' ? '. Declare it with inout() or output()' : ''}`,
        );
      const operand = operandOf(routine, value, site);
      if (inferred) widen(routine, inferred, operand, site);
      const stored = convert(routine, operand, type, site) + routine.mark(access);
      return element.dtype === 'f16' ? `vstore_half(${stored}, ${half});` : `${code} = ${stored};`;
    },
    fix() {
      const name = routine.freshName('array');
      const isNamed = /^(@\d+@)*\w+$/.test(target.code);
      const { declarations, held } = hold(routine, target.indices);
      return {
        declarations: (isNamed ? '' : `${spell(target)} ${name} = ${target.code};`) + declarations,
        place: elementPlace(
          routine,
          { ...target, code: isNamed ? target.code : routine.mark(access) + name, indices: held },
          access,
        ),
      };
    },
  };
}

export function swizzle(routine: Routine, { type, code }: Computed, lanes: string, site: Node): Computed {
  const names = 'xyzw'.slice(0, type.lanes);
  if (type.lanes === 1 || !new RegExp(`^[${names}]{1,4}$`).test(lanes))
    routine.fail(site, `a value of type ${nameOf(type)} has no member '${lanes}'`);
  return computed({ dtype: type.dtype, lanes: lanes.length }, `(${code}).${lanes}`);
}

export function lanesPlace(routine: Routine, whole: Place, lanes: string, access: Node): Place {
  const load = (): Computed => swizzle(routine, whole.load() as Computed, lanes, access);
  return {
    load,
    store(value, site) {
      const { type, code } = load();
      // For its checks, and so that a variable counts as changed.
      whole.store(whole.load(), site);
      return `${code} = ${routine.mark(access)}${convert(routine, operandOf(routine, value, site), type, site)};`;
    },
    fix() {
      const { declarations, place } = whole.fix();
      return { declarations, place: lanesPlace(routine, place, lanes, access) };
    },
  };
}
