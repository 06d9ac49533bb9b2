/** C's rule for types of different translation units: structs match by name and members, not by identity. */
import type { DeclaredFunction } from '../front/c/check/functions.js';
import { sameCType, type CRecord, type CType } from '../front/c/check/types.js';

/** Pairs of structs that have matched or are being compared, since a struct may point to itself. */
type Assumed = Map<CRecord, Set<CRecord>>;

function compatibleRecords(a: CRecord, b: CRecord, assumed: Assumed): boolean {
  if (a.ir.name !== b.ir.name || a.ir.union !== b.ir.union) return false;
  if (!a.members || !b.members) return true;
  if (assumed.get(a)?.has(b)) return true;
  assumed.set(a, (assumed.get(a) ?? new Set<CRecord>()).add(b));
  const others = b.members;
  return (
    a.ir.size === b.ir.size &&
    a.ir.alignment === b.ir.alignment &&
    a.members.length === others.length &&
    a.members.every(({ field, type }, index) => {
      const other = others[index]!;
      const samePlace = field.name === other.field.name && field.offset === other.field.offset;
      return samePlace && compatible(type, other.type, assumed);
    })
  );
}

export function compatible(a: CType, b: CType, assumed: Assumed = new Map()): boolean {
  if (a.kind === 'struct' && b.kind === 'struct') return compatibleRecords(a, b, assumed);
  if (a.kind === 'pointer' && b.kind === 'pointer')
    return a.ir.space === b.ir.space && compatible(a.target.type, b.target.type, assumed);
  if (a.kind === 'array' && b.kind === 'array')
    return (!a.length || !b.length || a.length === b.length) && compatible(a.element, b.element, assumed);
  return sameCType(a, b);
}

export function compatibleFunctions(
  { signature: a }: DeclaredFunction,
  { signature: b }: DeclaredFunction,
): boolean {
  return (
    compatible(a.result, b.result) &&
    a.parameters.length === b.parameters.length &&
    a.parameters.every(({ type }, index) => compatible(type, b.parameters[index]!.type))
  );
}
