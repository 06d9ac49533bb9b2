/**
 * The OpenCL C that a kernel and its helpers become. It carries marks, which tie each token to the JavaScript that
 * it came from, and it is never preprocessed. Of the user's text, only checked identifiers get into it.
 */
import { IMAGE_FUNCTION } from '../c/builtins/images.js';
import { findBuiltin } from '../c/builtins/index.js';
import { FRAGMENTS } from '../c/fragment-types.js';
import { KEYWORDS } from '../c/syntax/keywords.js';
import type { Token } from '../c/token.js';
import { NUMERIC_TYPES } from '../c/type-names.js';
import type { Span } from '../../ir/span.js';
import { definitionOf } from './prelude.js';

const TOKEN =
  /@(\d+)@|([A-Za-z_]\w*)|(\d(?:[ep][-+]|[\w.])*)|("[^"]*")|(?:<<|>>|[-+*<>=!])=|<<|>>|&&|\|\||\+\+|\S/g;

/** A valid identifier that C gives no meaning to, and that no program-scope name of ours starts like. */
export function safeName(name: string): string {
  const plain = name.replace(/\W/g, '_');
  const isTaken =
    KEYWORDS.has(plain) ||
    NUMERIC_TYPES.has(plain) ||
    FRAGMENTS.has(plain) ||
    findBuiltin(plain) ||
    IMAGE_FUNCTION.test(plain);
  return isTaken || /^(\d|_|wl_|cl_|$)|_t$|^(asm|true|false)$/.test(plain)
    ? `v_${plain.replace(/_t$/, '_t_')}`
    : plain;
}

export function parameterName(name: string, index: number): string {
  return safeName(name) === name ? name : `wl_${index}_${safeName(name)}`;
}

/** `code`, after the definitions of all that it calls. */
function withPrelude(code: string, defined = new Set<string>()): string {
  const definitions = (code.match(/\bwl_\w+/g) ?? []).map((name) => {
    const definition = !defined.has(name) && definitionOf(name);
    defined.add(name);
    return definition ? `${withPrelude(definition, defined)}\n` : '';
  });
  return definitions.join('') + code;
}

export class Unit {
  readonly #spans: Span[] = [];
  readonly #counts = new Map<string, number>();
  readonly #suffix: string;

  /** `suffix` ends each fresh name. */
  constructor(suffix = '') {
    this.#suffix = suffix;
  }

  /** The tokens that follow belong to `span`. */
  mark(span: Span): string {
    return `@${this.#spans.push(span) - 1}@`;
  }

  /** A name like `hint` that has not been given before. */
  freshName(hint: string): string {
    const base = safeName(hint);
    let name = base;
    for (let count = this.#counts.get(base) ?? 1; this.#counts.has(name); this.#counts.set(base, count))
      name = `${base}_${++count}`;
    this.#counts.set(name, 1);
    return name + this.#suffix;
  }

  tokens(code: string): Token[] {
    const tokens: Token[] = [];
    let span = this.#spans[0]!;
    for (const [text, mark, identifier, number, string] of withPrelude(code).matchAll(TOKEN)) {
      const kind = identifier ? 'identifier' : number ? 'number' : string ? 'string' : 'punctuator';
      if (mark) span = this.#spans[Number(mark)]!;
      else tokens.push({ kind, text, span });
    }
    return [...tokens, { kind: 'end', text: '', span }];
  }
}

export function textOf(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => (/^[;{}]$/.test(text) ? `${text}\n` : `${text} `)).join('');
}
