/**
 * Removes what no effect depends on: variables, private storage, calls to self-contained functions and empty branches.
 * Loops stay.
 *
 * Assumes a function's whole body, so that nothing reads its variables afterwards. Guarantees the same effects in the
 * same order.
 */
import type { Storage, Variable } from '../ir/expressions.js';
import type { Block, Statement } from '../ir/statements.js';
import { blocksOf, declaredBy, mapBlocks, operandsOf, walkExpression } from '../ir/traverse.js';
import { isSelfContained } from './self-contained.js';

/** One place in the tree. Statements themselves may be shared between places. */
interface Site {
  readonly statement: Statement;
  readonly parent: Site | undefined;
  readonly blocks: Site[][];
}

export function removeDeadCode(block: Block): Block {
  const definitions = new Map<Variable | Storage, Site[]>();
  const used = new Set<Variable | Storage>();
  const live = new Set<Site>();

  function survey(statements: Block, parent?: Site): Site[] {
    return statements.map((statement) => {
      const site: Site = { statement, parent, blocks: [] };
      const { kind } = statement;
      const named =
        kind === 'reserve'
          ? statement.storage
          : kind === 'assign'
            ? statement.variable
            : declaredBy(statement);
      if (named && !definitions.get(named)?.push(site)) definitions.set(named, [site]);
      const isPure =
        kind === 'call'
          ? isSelfContained(statement.callee)
          : ['declare', 'assign', 'reserve', 'if'].includes(kind);
      if (!isPure) live.add(site);
      for (const inner of blocksOf(statement)) site.blocks.push(survey(inner, site));
      return site;
    });
  }

  function rebuild(sites: readonly Site[]): Block {
    const statements: Statement[] = [];
    for (const site of sites) {
      if (!live.has(site)) continue;
      let index = 0;
      const statement = mapBlocks(site.statement, () => rebuild(site.blocks[index++]!));
      const isUnused = 'result' in statement && !used.has(statement.result!);
      statements.push(isUnused ? { ...statement, result: undefined } : statement);
    }
    return statements;
  }

  const sites = survey(block);
  for (const { statement, parent } of live) {
    if (parent) live.add(parent);
    for (const operand of operandsOf(statement)) {
      walkExpression(operand, (node) => {
        const named = node.kind === 'read' ? node.variable : node.kind === 'address' && node.storage;
        if (!named || used.has(named)) return;
        used.add(named);
        for (const site of definitions.get(named) ?? []) live.add(site);
      });
    }
  }
  return rebuild(sites);
}
