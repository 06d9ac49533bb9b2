import { asyncCopyBuiltins } from './async-copies.js';
import { atomicBuiltins } from './atomics.js';
import type { Builtin } from './call.js';
import { commonBuiltins } from './common.js';
import { conversionBuiltin } from './conversions.js';
import { fragmentBuiltins } from './fragments.js';
import { geometricBuiltins } from './geometric.js';
import { integerBuiltins } from './integer.js';
import { mathPointerBuiltins } from './math-pointers.js';
import { mathBuiltins } from './math.js';
import { printfBuiltins } from './printf.js';
import { relationalBuiltins } from './relational.js';
import { shuffleBuiltins } from './shuffle.js';
import { subgroupBuiltins } from './subgroups.js';
import { vectorDataBuiltin } from './vector-data.js';
import { workItemBuiltins } from './work-item.js';

const FAMILIES = [
  workItemBuiltins,
  mathBuiltins,
  mathPointerBuiltins,
  commonBuiltins,
  integerBuiltins,
  geometricBuiltins,
  relationalBuiltins,
  shuffleBuiltins,
  atomicBuiltins,
  asyncCopyBuiltins,
  subgroupBuiltins,
  fragmentBuiltins,
  printfBuiltins,
];

let named: ReadonlyMap<string, Builtin> | undefined;

/** The table is built on first use. Conversions and vector loads have too many names for it, and parse theirs. */
export function findBuiltin(name: string): Builtin | undefined {
  named ??= new Map(FAMILIES.flatMap((family) => Object.entries(family())));
  return named.get(name) ?? conversionBuiltin(name) ?? vectorDataBuiltin(name);
}
