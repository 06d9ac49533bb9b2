/** Declares structs and unions, and lays them out as C does. */
import type { Span } from '../../../ir/span.js';
import { alignmentOf, alignUp } from '../../../ir/types.js';
import { fail } from '../errors.js';
import { checkBytes, MAX_TYPE_BYTES } from '../limits.js';
import type * as Syntax from '../syntax/tree.js';
import type { Context } from './context.js';
import { alignmentAttribute, resolveDeclarator, resolveSpecifiers } from './declarators.js';
import {
  completeSize,
  depthAround,
  innermost,
  memoryType,
  type CRecord,
  type Member,
  type Qualified,
} from './types.js';

interface DeclaredMember {
  readonly name: string | undefined;
  readonly qualified: Qualified;
  readonly packed: boolean;
  readonly span: Span;
}

export function isPacked(attributes: readonly Syntax.Attribute[]): boolean {
  return attributes.some(({ name }) => name === 'packed');
}

function declaredMembers(
  context: Context,
  { specifiers, items, span }: Syntax.Declaration,
): DeclaredMember[] {
  const base = resolveSpecifiers(context, specifiers);
  const packed = isPacked(specifiers.attributes);
  const anonymous = items.length === 0 && 'members' in specifiers.base && !specifiers.base.tag;
  if (anonymous) return [{ name: undefined, qualified: base, packed, span }];
  return items.map(({ declarator }) => ({
    name: declarator.name,
    qualified: resolveDeclarator(context, base, declarator),
    packed: packed || isPacked(declarator.attributes),
    span: declarator.span,
  }));
}

function layOut(
  record: CRecord,
  declared: readonly DeclaredMember[],
  { attributes, packing = Infinity }: Syntax.RecordSpecifier,
  leastAlignment: number,
): void {
  const { ir, paths } = record;
  const packed = isPacked(attributes);
  let end = 0;
  ir.alignment = Math.max(leastAlignment, 1);
  const members = declared.map(({ name, qualified, span, ...member }, index): Member => {
    const { type, space } = qualified;
    if (space && space !== 'private') fail(`a member cannot be ${space}: it is wherever its struct is`, span);
    const size = completeSize(type, span);
    const natural = packed || member.packed ? 1 : alignmentOf(memoryType(type));
    const alignment = Math.min(Math.max(natural, qualified.alignment ?? 1), packing);
    const offset = ir.union ? 0 : alignUp(end, alignment);
    end = Math.max(end, offset + size);
    checkBytes(`'${record.spelling}'`, end, MAX_TYPE_BYTES, span);
    ir.alignment = Math.max(ir.alignment, alignment);

    const leaf = innermost(type);
    record.leaves += leaf.kind === 'struct' ? leaf.leaves : 1;
    record.holdsPointer ||= leaf.kind === 'struct' ? leaf.holdsPointer : leaf.kind === 'pointer';
    record.depth = Math.max(record.depth, depthAround(type, span));
    for (const [visible, path] of name ? [[name, []] as const] : (type as CRecord).paths) {
      if (paths.has(visible)) fail(`duplicate member '${visible}'`, span);
      paths.set(visible, [index, ...path]);
    }
    return { ...qualified, field: { name: name ?? `anonymous${index}`, type: memoryType(type), offset } };
  });
  ir.size = alignUp(end, ir.alignment);
  ir.fields = members.map(({ field }) => field);
  record.members = members;
}

function findOrDeclare(context: Context, { kind, tag, members, span }: Syntax.RecordSpecifier): CRecord {
  const key = `struct ${tag}`;
  const known = tag && (members ? context.scope.own(key) : context.scope.find(key));
  if (known && known.kind === 'type' && known.type.type.kind === 'struct') {
    const record = known.type.type;
    return record.ir.union === (kind === 'union')
      ? record
      : fail(`'${tag}' was declared as '${record.spelling}'`, span);
  }
  const name = tag ?? 'anonymous';
  const record: CRecord = {
    kind: 'struct',
    ir: { kind: 'struct', name, union: kind === 'union', fields: [], size: 0, alignment: 1 },
    spelling: `${kind} ${name}`,
    members: undefined,
    paths: new Map(),
    leaves: 0,
    holdsPointer: false,
    depth: 1,
  };
  if (tag) context.scope.define(key, { kind: 'type', type: { type: record } });
  return record;
}

export function resolveRecord(context: Context, specifier: Syntax.RecordSpecifier): CRecord {
  const { members, attributes, span } = specifier;
  const record = findOrDeclare(context, specifier);
  if (!members) return record;
  const declared = members.flatMap((member) => declaredMembers(context, member));
  const alignment = alignmentAttribute(context, attributes);
  if (record.members) fail(`redefinition of '${record.spelling}'`, span);
  if (declared.length === 0) fail(`'${record.spelling}' needs at least one member`, span);
  layOut(record, declared, specifier, alignment);
  return record;
}
