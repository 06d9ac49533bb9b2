/**
 * Carries each work-item's values from one region to the next.
 *
 * Assumes regions that share the variables and private storage declared at their top level. Guarantees that each
 * stands alone: it recomputes what is cheap, and keeps the rest in slots.
 */
import {
  address,
  compare,
  constant,
  convert,
  declare,
  load,
  offset,
  read,
  retarget,
  store,
} from '../../ir/build.js';
import type { Expression, Storage, Variable } from '../../ir/expressions.js';
import type { Size3 } from '../../ir/kernel.js';
import type { Span } from '../../ir/span.js';
import { mapRegions, type GroupBlock, type Region, type SplitKernel } from '../../ir/split-kernel.js';
import type { Block, Statement } from '../../ir/statements.js';
import {
  blocksOf,
  declaredBy,
  operandsOf,
  rewrite,
  walkExpression,
  walkExpressions,
} from '../../ir/traverse.js';
import { alignmentOf, alignUp, arrayOf, BOOL, sizeOf, U32, U8, type Type } from '../../ir/types.js';
import { assignedIn, readIn } from '../mentions.js';
import { linearLocalId } from '../subgroups/operations.js';

/** Operations past which loading a value is cheaper than working it out again. */
const RECOMPUTE_LIMIT = 16;

function isPrivatePointer(type: Type): boolean {
  return type.kind === 'pointer' && type.space === 'private';
}

/** The variables that a block may read before it has given them a value. */
function inputsOf(block: Block, inputs = new Set<Variable>(), defined = new Set<Variable>()): Set<Variable> {
  const definedHere: Variable[] = [];
  for (const statement of block) {
    for (const operand of operandsOf(statement)) {
      walkExpression(operand, (node) => {
        if (node.kind === 'read' && !defined.has(node.variable)) inputs.add(node.variable);
      });
    }
    for (const inner of blocksOf(statement)) inputsOf(inner, inputs, defined);
    const variable = statement.kind === 'assign' ? statement.variable : declaredBy(statement);
    if (variable && !defined.has(variable)) {
      defined.add(variable);
      definedHere.push(variable);
    }
  }
  for (const variable of definedHere) defined.delete(variable);
  return inputs;
}

function withoutUnusedDeclarations(block: Block): Block {
  const used = new Set<Variable>();
  const kept: Statement[] = [];
  for (const statement of block.toReversed()) {
    if (statement.kind === 'declare' && !used.has(statement.variable)) continue;
    assignedIn([statement], readIn([statement], used));
    kept.push(statement);
  }
  return kept.reverse();
}

class Carrier {
  readonly slots = new Map<Variable | Storage, Storage>();
  readonly #localSize: Size3;
  /** The regions in the order written, each with the position of the first region that can run after it. */
  readonly #successors = new Map<Region, number>();
  readonly #assigned = new Set<Variable>();
  /** The variables that regions declare at their top level, with the last region that takes each as input. */
  readonly #lastInput = new Map<Variable, number>();
  readonly #formulas = new Map<Variable, { readonly value: Expression; readonly cost: number }>();

  constructor(tree: GroupBlock, localSize: Size3) {
    this.#localSize = localSize;
    this.#survey(tree, undefined);
    [...this.#successors.keys()].forEach(({ body }, position) => {
      for (const input of inputsOf(body))
        if (this.#lastInput.has(input)) this.#lastInput.set(input, position);
      for (const statement of body) {
        const variable = declaredBy(statement);
        if (!variable) continue;
        this.#lastInput.set(variable, -1);
        if (statement.kind !== 'declare' || !statement.value || this.#assigned.has(variable)) continue;
        const cost = this.#costOf(statement.value);
        if (cost <= RECOMPUTE_LIMIT) this.#formulas.set(variable, { value: statement.value, cost });
      }
    });
  }

  #survey(block: GroupBlock, loopStart: number | undefined): void {
    for (const statement of block) {
      if (statement.kind === 'assign') {
        this.#assigned.add(statement.variable);
      } else if (statement.kind === 'region') {
        this.#successors.set(statement, loopStart ?? this.#successors.size + 1);
        assignedIn(statement.body, this.#assigned);
      } else if (statement.kind === 'if') {
        this.#survey([...statement.then, ...statement.otherwise], loopStart);
      } else if (statement.kind === 'loop') {
        this.#survey([...statement.body, ...statement.continuing], loopStart ?? this.#successors.size);
      }
    }
  }

  /** Infinite when a later region would not get the same value. */
  #costOf(expression: Expression): number {
    if (expression.kind === 'load') return Infinity;
    if (expression.kind === 'read') {
      const { variable } = expression;
      if (this.#lastInput.has(variable)) return this.#formulas.get(variable)?.cost ?? Infinity;
      return this.#assigned.has(variable) ? Infinity : 0;
    }
    const operands = operandsOf(expression);
    const isSlow =
      expression.kind === 'intrinsic' ||
      (expression.kind === 'binary' &&
        '/%'.includes(expression.operator) &&
        expression.right.kind !== 'constant');
    const own = isSlow ? RECOMPUTE_LIMIT : Math.min(operands.length, 1);
    return operands.reduce((sum, operand) => sum + this.#costOf(operand), own);
  }

  /** The region's body, opening each variable from outside where it is first used and saving it on the way out. */
  carryVariables(region: Region): Block {
    const inputs = inputsOf(region.body);
    const output: Statement[] = [];
    const inScope = new Set<Variable>();
    const unsaved = new Set<Variable>();
    const outlives = (variable: Variable): boolean =>
      !this.#formulas.has(variable) && (this.#lastInput.get(variable) ?? -1) >= this.#successors.get(region)!;
    const saves = (span: Span): Block => [...unsaved].map((variable) => this.#save(variable, span));
    const open = (variable: Variable, isOverwritten: boolean, span: Span): void => {
      if (inScope.has(variable) || !this.#lastInput.has(variable)) return;
      inScope.add(variable);
      let value = this.#formulas.get(variable)?.value;
      if (value) walkExpression(value, (node) => node.kind === 'read' && open(node.variable, false, span));
      else if (inputs.has(variable) || (outlives(variable) && !isOverwritten))
        value = this.#restore(variable, span);
      output.push(declare(variable, value, span));
    };

    for (const statement of region.body) {
      for (const variable of assignedIn([statement], readIn([statement]))) {
        open(variable, statement.kind === 'assign', statement.span);
      }
      const declared = declaredBy(statement);
      if (declared) inScope.add(declared);
      for (const variable of declared ? [declared] : assignedIn([statement])) {
        if (outlives(variable)) unsaved.add(variable);
      }
      output.push(
        ...rewrite([statement], {
          statement: (inner) => (inner.kind === 'return' ? [...saves(inner.span), inner] : inner),
        }),
      );
    }
    return withoutUnusedDeclarations([...output, ...saves(region.span)]);
  }

  /** The private storage that a region reserves and a later one may reach. */
  lastingStorage(regions: readonly Region[]): Set<Storage> {
    const owners = new Map<Storage, Region>();
    const shared = new Set<Storage>();
    let pointerEscapes = false;
    for (const region of regions) {
      for (const statement of region.body)
        if (statement.kind === 'reserve') owners.set(statement.storage, region);
      walkExpressions(region.body, (node, statement) => {
        if (node.kind === 'address' && (owners.get(node.storage) ?? region) !== region)
          shared.add(node.storage);
        pointerEscapes ||=
          (statement.kind === 'store' && isPrivatePointer(statement.value.type)) ||
          (node.kind === 'convert' && isPrivatePointer(node.operand.type));
      });
    }
    return pointerEscapes ? new Set(owners.keys()) : shared;
  }

  carryStorage(body: Block, lasting: ReadonlySet<Storage>): Block {
    return rewrite(body, {
      expression: (node) => {
        if (node.kind !== 'address' || !lasting.has(node.storage)) return node;
        const { type, alignment } = node.storage;
        const padded = arrayOf(U8, alignUp(sizeOf(type), alignment));
        return retarget(this.#slot(node.storage, padded, alignment), type);
      },
      statement: (statement) =>
        statement.kind === 'reserve' && lasting.has(statement.storage) ? [] : statement,
    });
  }

  #save(variable: Variable, span: Span): Statement {
    const value = variable.type === BOOL ? convert(U32, read(variable)) : read(variable);
    return store(this.#slot(variable, value.type), value, span);
  }

  #restore(variable: Variable, span: Span): Expression {
    if (variable.type !== BOOL) return load(this.#slot(variable, variable.type), span);
    return compare('!=', load(this.#slot(variable, U32), span), constant(U32, 0));
  }

  /** Points at this work-item's slot for `owner`. */
  #slot(owner: Variable | Storage, element: Type, alignment = alignmentOf(element)): Expression {
    let storage = this.slots.get(owner);
    if (!storage) {
      const type = arrayOf(element, this.#localSize[0] * this.#localSize[1] * this.#localSize[2]);
      this.slots.set(owner, (storage = { name: `${owner.name}_slots`, type, space: 'private', alignment }));
    }
    return offset(retarget(address(storage, 4), element), linearLocalId(this.#localSize));
  }
}

export function carryAcrossRegions(tree: GroupBlock, localSize: Size3): Pick<SplitKernel, 'slots' | 'body'> {
  const carrier = new Carrier(tree, localSize);
  const regions: Region[] = [];
  const selfContained = mapRegions(tree, (region) => {
    regions.push({ ...region, body: carrier.carryVariables(region) });
    return regions.slice(-1);
  });
  const lasting = carrier.lastingStorage(regions);
  const body = mapRegions(selfContained, (region) => {
    const carried = carrier.carryStorage(region.body, lasting);
    return carried.length > 0 ? [{ ...region, body: carried }] : [];
  });
  return { slots: [...carrier.slots.values()], body };
}
