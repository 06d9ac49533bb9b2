/**
 * The OpenCL C that a kernel and its helpers become. It carries marks, which tie each token to the JavaScript that
 * it came from, and it is never preprocessed. Of the user's text, only checked identifiers get into it.
 */
import { findBuiltin } from '../c/builtins/index.js';
import { FRAGMENTS } from '../c/fragment-types.js';
import { KEYWORDS } from '../c/syntax/keywords.js';
import type { Token } from '../c/token.js';
import { NUMERIC_TYPES } from '../c/type-names.js';
import type { Span } from '../../ir/span.js';

const TOKEN = /@(\d+)@|([A-Za-z_]\w*)|(\d(?:e[-+]|[\w.])*)|(<<|>>|[<>=!]=|&&|\|\||\S)/g;

/** A valid identifier that C gives no meaning to, and that no program-scope name of ours starts like. */
export function safeName(name: string): string {
  const plain = name.replace(/\W/g, '_');
  const isTaken =
    KEYWORDS.has(plain) || NUMERIC_TYPES.has(plain) || FRAGMENTS.has(plain) || findBuiltin(plain);
  return isTaken || /^(\d|_|wl_|cl_|$)|_t$|^(asm|true|false)$/.test(plain)
    ? `v_${plain.replace(/_t$/, '_t_')}`
    : plain;
}

export class Unit {
  readonly #spans: Span[] = [];
  readonly #definitions: string[] = [];
  readonly #names = new Map<object, string>();

  /** The tokens that follow belong to `span`. */
  mark(span: Span): string {
    return `@${this.#spans.push(span) - 1}@`;
  }

  /** Defines something at program scope, once for each `key`, and gives its name. */
  define(key: object, hint: string, code: (name: string) => string): string {
    let name = this.#names.get(key);
    if (!name) {
      name = `wl_${this.#names.size}_${safeName(hint)}`;
      this.#names.set(key, name);
      this.#definitions.push(code(name));
    }
    return name;
  }

  tokens(kernel: string): Token[] {
    const tokens: Token[] = [];
    let span = this.#spans[0]!;
    for (const [text, mark, identifier, number] of [...this.#definitions, kernel]
      .join('\n')
      .matchAll(TOKEN)) {
      if (mark) span = this.#spans[Number(mark)]!;
      else tokens.push({ kind: identifier ? 'identifier' : number ? 'number' : 'punctuator', text, span });
    }
    return [...tokens, { kind: 'end', text: '', span }];
  }
}
