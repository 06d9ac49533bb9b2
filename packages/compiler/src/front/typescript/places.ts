/** What can be read and assigned: variables, elements of arrays, and lanes of vectors. */
import type { Node } from 'acorn';
import { inMemory, load, rowOf, store } from './arrays.js';
import type { Term } from './graph.js';
import type { Binding, Routine } from './routine.js';
import { describe, fromLanes, UNSET, type ArrayValue, type Value } from './values.js';

export interface Place {
  readonly is: 'place';
  load(): Value;
  /** With `lanes`, stores only those. */
  store(value: Value, site: Node, lanes?: readonly number[]): void;
}

export function variablePlace(routine: Routine, binding: Binding): Place {
  const { flow } = routine;
  const load = (): Value => binding.value ?? flow.read(binding);
  return {
    is: 'place',
    load,
    store(given, site, chosen) {
      const value = given.is === 'nothing' ? UNSET : inMemory(routine, given, site);
      const old = load();
      if (old.is === 'vector' && (chosen || value.is === 'number' || value.is === 'vector')) {
        const lanes = [...old.lanes];
        for (const [at, term] of routine.lanes(value, chosen?.length ?? lanes.length, site).entries())
          lanes[chosen?.[at] ?? at] = term;
        return flow.write(binding, fromLanes(lanes));
      }
      flow.write(binding, value);
    },
  };
}

/** An element, or a row of an array of several dimensions. */
export function elementAt(routine: Routine, array: ArrayValue, index: Term, access: Node): Place | Value {
  if (array.inner.length > 0) return rowOf(routine, array, index, access);
  return {
    is: 'place',
    load: () => load(routine, array, index, access),
    store: (value, _, lanes) => store(routine, array, index, value, access, lanes),
  };
}

export function lanesNamed(routine: Routine, value: Value, name: string, site: Node): number[] {
  const names = 'xyzw'.slice(0, value.is === 'vector' ? value.lanes.length : 0);
  if (!names || !new RegExp(`^[${names}]{1,4}$`).test(name))
    routine.fail(site, `${describe(value)} has no member '${name}'`);
  return [...name].map((letter) => names.indexOf(letter));
}

export function swizzle(value: Value, lanes: readonly number[]): Value {
  return value.is === 'vector' ? fromLanes(lanes.map((lane) => value.lanes[lane]!)) : value;
}

/** `loaded` is what `whole` has just been seen to hold. */
export function lanesPlace(whole: Place, loaded: Value, lanes: readonly number[]): Place {
  return {
    is: 'place',
    load: () => swizzle(loaded, lanes),
    store: (value, site, chosen) => whole.store(value, site, chosen?.map((at) => lanes[at]!) ?? lanes),
  };
}
