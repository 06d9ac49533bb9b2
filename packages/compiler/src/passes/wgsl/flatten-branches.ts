/**
 * Cuts long chains of `if`s, each the last statement in an arm of the one before, into short chains that follow one
 * another. WGSL compilers count every link, `else if` included, against a nesting limit of 127.
 *
 * Assumes any block. Guarantees that no chain has more than `MAX_LINKS` links of its own.
 */
import * as build from '../../ir/build.js';
import type { Block, If, Statement } from '../../ir/statements.js';
import { mapBlocks } from '../../ir/traverse.js';
import { BOOL } from '../../ir/types.js';
import { separateDeclaration } from '../separate-declaration.js';

const MAX_LINKS = 12;

/** An `if`, and the arm whose last statement carries the chain on. */
interface Link {
  readonly branch: If;
  readonly arm: 'then' | 'otherwise';
}

/** The longest chain from `branch`, last link first. */
function chainFrom(branch: If): Link[] {
  const [then, otherwise] = [branch.then, branch.otherwise].map((arm) => {
    const last = arm.at(-1);
    return last?.kind === 'if' ? chainFrom(last) : [];
  }) as [Link[], Link[]];
  const chain = then.length > otherwise.length ? then : otherwise;
  chain.push({ branch, arm: chain === then ? 'then' : 'otherwise' });
  return chain;
}

function flatten(links: readonly Link[]): Block {
  const { span } = links[0]!.branch;
  const pending = { name: 'pending', type: BOOL };
  const setPending = (value: number): Block => [build.assign(pending, build.constant(BOOL, value), span)];
  const declarations: Statement[] = [build.declare(pending, build.constant(BOOL, 0), span)];

  const nest = (index: number): If => {
    const { branch, arm } = links[index]!;
    const other = arm === 'then' ? 'otherwise' : 'then';
    if (index === links.length - 1) return mapBlocks(branch, flattenBranches) as If;
    // Later links may use what is declared here, and end up outside this arm.
    const parts = flattenBranches(branch[arm].slice(0, -1)).map(separateDeclaration);
    declarations.push(...parts.flatMap(({ declaration }) => declaration));
    const next = (index + 1) % MAX_LINKS === 0 ? setPending(1) : [nest(index + 1)];
    const onward = [...parts.flatMap(({ action }) => action), ...next];
    return { ...branch, [arm]: onward, [other]: flattenBranches(branch[other]) };
  };

  const pieces = [nest(0)];
  for (let index = MAX_LINKS; index < links.length; index += MAX_LINKS) {
    pieces.push(build.branch(build.read(pending), [...setPending(0), nest(index)], [], span));
  }
  return [...declarations, ...pieces];
}

export function flattenBranches(block: Block): Block {
  return block.flatMap((statement) => {
    const links = statement.kind === 'if' ? chainFrom(statement) : [];
    return links.length > MAX_LINKS ? flatten(links.reverse()) : [mapBlocks(statement, flattenBranches)];
  });
}
