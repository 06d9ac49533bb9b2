/**
 * Removes `bf16`, which no target need have. Assumes that no collective takes it. Guarantees that every value,
 * pointer, array and field that had it has a `ushort` with its bits. A kernel without it is returned as it is.
 */
import { bitcast, constant } from '../ir/build.js';
import type { Expression, Storage } from '../ir/expressions.js';
import { encodeFloat, FORMATS } from '../ir/formats.js';
import type { Block } from '../ir/statements.js';
import {
  bodiesOf,
  declaredBy,
  rewrite,
  rewriteFunctions,
  walkExpressions,
  walkStatements,
} from '../ir/traverse.js';
import { BF16, U16, withElement, type Field, type StructType, type Type } from '../ir/types.js';
import { computeInFloat } from './bfloat-arithmetic.js';
import { retype } from './retype.js';

function usesBfloat(block: Block): boolean {
  let found = false;
  const seen = new Set<Type>();
  const visit = (type: Type): void => {
    if (type.kind === 'scalar' || type.kind === 'void') found ||= type === BF16;
    else if (type.kind === 'pointer') visit(type.pointee);
    else if (type.kind !== 'struct') visit(type.element);
    else if (!seen.has(type) && seen.add(type)) for (const field of type.fields) visit(field.type);
  };
  for (const body of bodiesOf(block)) {
    walkExpressions(body, (node) => visit(node.type));
    walkStatements(body, (statement) => {
      const declared = statement.kind === 'reserve' ? statement.storage : declaredBy(statement);
      if (declared) visit(declared.type);
    });
  }
  return found;
}

/** Structs, fields and storage are told apart by identity, so each has one replacement. */
class Eraser {
  readonly #structs = new Map<StructType, StructType>();
  readonly #fields = new Map<Field, Field>();
  readonly #storages = new Map<Storage, Storage>();

  type<Kind extends Type>(type: Kind): Kind;
  type(type: Type): Type {
    switch (type.kind) {
      case 'scalar':
        return type === BF16 ? U16 : type;
      case 'vector':
        return withElement(type, this.type(type.element));
      case 'pointer':
        return { ...type, pointee: this.type(type.pointee) };
      case 'array':
        return this.type(type.element) === type.element
          ? type
          : { ...type, element: this.type(type.element) };
      case 'struct':
        return this.#structs.get(type) ?? this.#struct(type);
      case 'void':
        return type;
    }
  }

  storage(storage: Storage): Storage {
    if (!this.#storages.has(storage)) {
      const type = this.type(storage.type);
      this.#storages.set(storage, type === storage.type ? storage : { ...storage, type });
    }
    return this.#storages.get(storage)!;
  }

  expression(node: Expression): Expression {
    if (node.kind === 'constant' && node.type === BF16)
      return constant(U16, encodeFloat(FORMATS.bf16, Number(node.value)));
    if (node.kind === 'bitcast') return bitcast(this.type(node.type), node.operand);
    if (node.kind === 'address') node = { ...node, storage: this.storage(node.storage) };
    if (node.kind === 'member') node = { ...node, field: this.#field(node.field) };
    return { ...node, type: this.type(node.type) } as Expression;
  }

  /** It is recorded before its fields are, which may point back to it. */
  #struct(old: StructType): StructType {
    const fields: Field[] = [];
    this.#structs.set(old, { ...old, fields });
    for (const field of old.fields) fields.push(this.#field(field));
    return this.#structs.get(old)!;
  }

  #field(field: Field): Field {
    const type = this.type(field.type);
    if (!this.#fields.has(field)) this.#fields.set(field, { ...field, type });
    return this.#fields.get(field)!;
  }
}

export function lowerBfloats(block: Block): Block {
  if (!usesBfloat(block)) return block;
  const eraser = new Eraser();
  const moved = rewriteFunctions(block, (body) =>
    rewrite(body, {
      expression: computeInFloat,
      statement: (node) =>
        node.kind === 'reserve' ? { ...node, storage: eraser.storage(node.storage) } : node,
    }),
  );
  return retype(
    moved,
    (type) => eraser.type(type),
    (node) => eraser.expression(node),
  );
}
