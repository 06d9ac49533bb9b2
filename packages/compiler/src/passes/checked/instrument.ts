/**
 * Makes a kernel tell a monitor about each access and barrier.
 *
 * Assumes a bound kernel, which has no `print`. Guarantees the same kernel with a `print` for each call of one of
 * the `Probes`, whose name is its format. No pass drops or reorders those, and each runs once for a work-item.
 */
import * as build from '../../ir/build.js';
import type { Expression, Variable } from '../../ir/expressions.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Span } from '../../ir/span.js';
import type { Block, Print, Statement, Store } from '../../ir/statements.js';
import { bodiesOf, rewrite, rewriteFunctions, rewriteProgram, type Emitter } from '../../ir/traverse.js';
import {
  BOOL,
  elementOf,
  integerOf,
  lanesOf,
  U32,
  type NumericType,
  type PointerType,
} from '../../ir/types.js';
import { passContext } from '../calls/pass-context.js';
import { readIn } from '../mentions.js';
import { linearLocalId } from '../subgroups/operations.js';
import { partsOf, Provenance } from './provenance.js';
import type { AccessSite, BarrierSite, Probes, WatchList } from './watch-list.js';

/** `tile[i].x` loads the whole vector, whose other lanes may be unset or another work-item's. */
function loadChosenLanes(node: Expression, before: Emitter): Expression {
  if (node.kind !== 'swizzle' || node.operand.kind !== 'load') return node;
  const whole = node.operand;
  const type = elementOf(node.type);
  const first = before.share(build.retarget(whole.pointer, type), 'lanes');
  const alignment = Math.min(whole.alignment, type.size);
  return build.construct(
    node.lanes.map((lane) => ({
      ...whole,
      type,
      alignment,
      pointer: build.offset(first, build.constant(U32, lane)),
    })),
  );
}

function changesMemory({ pointer, value, span, alignment }: Store, before: Emitter): Expression {
  const bits = integerOf(elementOf(value.type as NumericType).size, false);
  const [old, next] = [before.share(build.load(pointer, span, alignment)), before.share(value)];
  const bitsOf = (vector: Expression, lane: number): Expression =>
    build.bitcast(bits, build.lane(vector, lane));
  return Array.from({ length: lanesOf(value.type) }, (_, lane) =>
    build.compare('!=', bitsOf(old, lane), bitsOf(next, lane)),
  ).reduce((left, right) => build.binary('|', left, right));
}

function probe(name: keyof Probes, operands: readonly Expression[], span: Span, result?: Variable): Print {
  return { kind: 'print', format: name, operands, result, span };
}

export function instrument(kernel: BoundKernel): BoundKernel & { readonly watchList: WatchList } {
  let { body } = kernel;
  // A `return` that closes the kernel excuses nobody from a barrier.
  if (body.at(-1)?.kind === 'return') body = body.slice(0, -1);

  const provenance = new Provenance(kernel.bindings);
  const item = linearLocalId(kernel.localSize);
  const accesses: AccessSite[] = [];
  const barriers: BarrierSite[] = [];
  const granules = { local: 8, global: 8 };
  const used = readIn(bodiesOf(body).flat());

  /** Gives the probe's verdict, where the memory is shared. */
  function watch(
    { pointer, alignment = 8, span }: { pointer: Expression; alignment?: number; span: Span },
    site: Omit<AccessSite, 'bytes' | 'span'>,
    before: Emitter,
  ): Expression | undefined {
    const origin = provenance.of(pointer);
    const { space, pointee } = pointer.type as PointerType;
    const { size } = pointee.kind === 'pointer' ? pointee : elementOf(pointee as NumericType);
    const number = build.constant(U32, accesses.push({ ...site, bytes: size * lanesOf(pointee), span }) - 1);
    const races = { name: 'races', type: BOOL };
    before.emit(probe('access', [item, number, origin.object, origin.distance], span, races));
    if (space !== 'local' && space !== 'global') return undefined;
    granules[space] = Math.min(granules[space], size, alignment);
    return build.read(races);
  }

  function attended(node: Statement, site: BarrierSite): Statement[] {
    const operands = [item, build.constant(U32, barriers.push(site) - 1)];
    return [probe('arrive', operands, site.span), node, probe('depart', operands, site.span)];
  }

  function slotAt(pointer: Expression): Expression[] {
    return [item, ...partsOf(provenance.of(pointer))];
  }

  function expression(node: Expression, before: Emitter): Expression {
    if (node.kind !== 'load') return provenance.stabilize(node, before);
    watch(node, { kind: 'read', polls: node.volatile, acquires: node.volatile, needsValue: true }, before);
    if (node.type.kind !== 'pointer') return node;
    const own = { ...node };
    const { object, distance } = provenance.shadow(own, 'loaded');
    before.emit(probe('keptTarget', slotAt(node.pointer), node.span, object));
    before.emit(probe('keptDistance', slotAt(node.pointer), node.span, distance));
    return own;
  }

  function statement(node: Statement, before: Emitter): Statement | Block {
    const { span } = node;
    switch (node.kind) {
      case 'declare':
      case 'assign':
        return node.variable.type.kind === 'pointer' ? [...provenance.follow(node), node] : node;
      case 'store': {
        const races = watch(
          node,
          { kind: 'write', polls: false, acquires: false, needsValue: false },
          before,
        );
        if (node.value.type.kind === 'pointer') {
          const target = provenance.of(node.value);
          return [
            probe('keep', [...slotAt(node.pointer), target.object, target.distance], span),
            ...(races ? [build.branch(races, [probe('changes', [], span)], [], span)] : []),
            node,
          ];
        }
        if (!races) return node;
        const confirm = rewrite([node], {
          statement: (_, inner) =>
            build.branch(changesMemory(node, inner), [probe('changes', [], span)], [], span),
        });
        return [build.branch(races, confirm, [], span), node];
      }
      case 'atomic': {
        const acquires = node.result !== undefined && used.has(node.result);
        const polls = node.operator === 'compareExchange';
        const needsValue = acquires || node.operator !== 'exchange';
        watch({ pointer: node.operands[0]!, span }, { kind: 'atomic', polls, acquires, needsValue }, before);
        return node;
      }
      case 'barrier':
        return attended(node, {
          local: node.local,
          global: node.global,
          subgroup: node.subgroup ?? false,
          span,
        });
      case 'collective':
        if (!node.operator.startsWith('reduce')) return node;
        return attended(node, { local: false, global: false, subgroup: true, reduces: true, span });
      case 'fence':
        return node.global ? probe('fence', [item], span) : node;
      default:
        return node;
    }
  }

  const watched = rewriteProgram(
    rewriteFunctions(body, (each) => rewrite(each, { expression: loadChosenLanes })),
    {
      parameter: (variable) =>
        variable.type.kind === 'pointer'
          ? [variable, ...partsOf(provenance.shadow(variable, variable.name))]
          : [variable],
      operand: (value) =>
        value.type.kind === 'pointer' ? [value, ...partsOf(provenance.of(value))] : [value],
      expression,
      statement,
    },
  );
  const probed = rewrite(watched, {
    statement: (node) => (node.kind === 'return' ? [probe('leave', [item], node.span), node] : node),
  });
  const { name, localSize } = kernel;
  return {
    ...kernel,
    body: passContext(probed, ({ kind }) => kind === 'workItem'),
    watchList: { kernel: name, localSize, objects: provenance.objects, accesses, barriers, granules },
  };
}
