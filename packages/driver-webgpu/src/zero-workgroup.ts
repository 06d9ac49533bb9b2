/**
 * WGSL promises that `var<workgroup>` starts as zeros. Dawn can only be told to skip that for a whole device, which
 * translated kernels want, so a user's own WGSL is given the code for it here.
 */
import type { Size3 } from '@warpline/core/driver';
import { closerOf, splitList, withoutComments } from './wgsl-text.js';

const NAME = String.raw`\p{XID_Continue}+`;
const ATTRIBUTES = new RegExp(String.raw`@\s*${NAME}\s*(?:\((?:[^()]|\([^()]*\))*\))?`, 'gu');
const INDEX = new RegExp(
  String.raw`@\s*builtin\s*\(\s*local_invocation_index[\s,]*\)[^:]*?(${NAME})\s*:`,
  'u',
);

interface Module {
  /** Each struct's members and each alias's type, as they are written. */
  readonly structs: ReadonlyMap<string, string>;
  readonly aliases: ReadonlyMap<string, string>;
}

/** A value inside a variable. Each `[]` in its path stands for every index of the next of `lengths`. */
interface Leaf {
  readonly path: string;
  readonly lengths: readonly string[];
  readonly type: string;
}

function declarations(code: string, keyword: string, rest: string): Map<string, string> {
  const found = code.matchAll(new RegExp(String.raw`\b${keyword}\s*(${NAME})\s*${rest}`, 'gu'));
  return new Map([...found].map(([, name, text]) => [name!, text!.trim()]));
}

function typedNames(list: string): [name: string, type: string][] {
  return splitList(list.replace(ATTRIBUTES, '')).map(
    (item) => item.split(':').map((part) => part.trim()) as [string, string],
  );
}

function resolve(module: Module, type: string): string {
  return module.aliases.has(type) ? resolve(module, module.aliases.get(type)!) : type;
}

function leavesOf(module: Module, { path, lengths, type: written }: Leaf): Leaf[] {
  const type = resolve(module, written);
  const members = module.structs.get(type);
  if (members !== undefined)
    return typedNames(members).flatMap(([name, type]) =>
      leavesOf(module, { path: `${path}.${name}`, lengths, type }),
    );
  const [element, length] = splitList(/^array\s*<(.*)>$/s.exec(type)?.[1] ?? '');
  if (element === undefined) return [{ path, lengths, type }];
  return leavesOf(module, { path: `${path}[]`, lengths: [...lengths, `u32(${length!})`], type: element });
}

function zeroing({ path, lengths, type }: Leaf, items: number): string {
  const product = (from: number): string => `(${['1u', ...lengths.slice(from)].join(' * ')})`;
  let axis = 0;
  const place = path.replaceAll('[]', () => `[warpline_at / ${product(axis + 1)} % ${lengths[axis++]!}]`);
  const store = /^atomic\b/.test(type) ? `atomicStore(&${place}, 0)` : `${place} = ${type}()`;
  const steps = `var warpline_at = warpline_item; warpline_at < ${product(0)}; warpline_at += ${items}u`;
  return `  for (${steps}) { ${store}; }\n`;
}

/** Where a function's parameters and its body open and close. */
function findFunction(code: string, name: string): [number, number, number, number] | undefined {
  const found = new RegExp(String.raw`\bfn\s+${name}\s*\(`, 'u').exec(code);
  if (!found) return undefined;
  const open = found.index + found[0].length - 1;
  const body = code.indexOf('{', open);
  return [open, closerOf(code, open), body, closerOf(code, body)];
}

/** A variable that the entry point does not use must not be named, or it would count against the device's limit. */
function namesUsedBy(code: string, entry: string): Set<string> {
  const functions = declarations(code, String.raw`fn\s`, '()');
  const names = new Set([entry]);
  for (const name of names) {
    if (!functions.has(name)) continue;
    const [, , start, end] = findFunction(code, name)!;
    for (const [, used] of code
      .slice(start, end)
      .matchAll(new RegExp(String.raw`\.\s*${NAME}|(${NAME})`, 'gu')))
      if (used) names.add(used);
  }
  return names;
}

/** An entry point may take a built-in only once, as a parameter or as a member of one. */
function localIndexIn(module: Module, parameters: string): string | undefined {
  for (const [name, type] of typedNames(parameters)) {
    const member = INDEX.exec(module.structs.get(resolve(module, type)) ?? '')?.[1];
    if (member) return `${name}.${member}`;
  }
  return INDEX.exec(parameters)?.[1];
}

/** `source` has compiled, and has the entry point. */
export function zeroWorkgroupMemory(source: string, entry: string, [x, y, z]: Size3): string {
  const code = withoutComments(source);
  const module = {
    structs: declarations(code, String.raw`struct\s`, String.raw`\{([^}]*)`),
    aliases: declarations(code, String.raw`alias\s`, '=([^;]*)'),
  };
  const used = namesUsedBy(code, entry);
  const stores = [...declarations(code, String.raw`var\s*<\s*workgroup[\s,]*>`, ':([^;]*)')]
    .filter(([name]) => used.has(name))
    .flatMap(([path, type]) => leavesOf(module, { path, lengths: [], type }))
    .map((leaf) => zeroing(leaf, x * y * z));
  if (stores.length === 0) return source;

  const [open, close, body] = findFunction(code, entry)!;
  const index = localIndexIn(module, code.slice(open + 1, close));
  return [
    code.slice(0, open + 1),
    index ? '' : '@builtin(local_invocation_index) warpline_item: u32, ',
    code.slice(open + 1, body + 1),
    ` warpline_zero(${index ?? 'warpline_item'});`,
    code.slice(body + 1),
    `\nfn warpline_zero(warpline_item: u32) {\n${stores.join('')}  workgroupBarrier();\n}\n`,
  ].join('');
}
