/**
 * Macro expansion, C99 6.10.3. Expansions being rescanned form a stack, and a macro is switched off while its
 * own is on it. Only the expansion of an argument recurses.
 */
import { CompileError } from '../../../compile-error.js';
import type { Span } from '../../../ir/span.js';
import { Lexer, makeToken, spell, type PreprocessingToken } from './lexer.js';
import { LIMITS } from './limits.js';
import { macroName, type Macro } from './macro.js';

type Tokens = readonly PreprocessingToken[];

export interface ExpansionSource {
  /** The next token of the program, after any directives before it have been obeyed. */
  read(): PreprocessingToken | undefined;
  lookUp(name: string): Macro | undefined;
}

interface Frame {
  readonly tokens: Tokens;
  position: number;
  /** Absent for tokens that are expanded in isolation: reading stops at their end. */
  readonly macro?: Macro;
}

export function quote(text: string): string {
  return `"${escape(text)}"`;
}

function escape(text: string): string {
  return text.replace(/["\\]/g, '\\$&');
}

function stringify(tokens: Tokens): string {
  const escaped = tokens.map((token) =>
    token.kind === 'string' || token.kind === 'character' ? { ...token, text: escape(token.text) } : token,
  );
  return `"${spell(escaped)}"`;
}

function paste(left: PreprocessingToken, right: PreprocessingToken, span: Span): PreprocessingToken {
  const text = left.text + right.text;
  const tokens = text.startsWith('/*') ? [] : new Lexer({ name: '', text }).nextLine();
  if (tokens.length !== 1) {
    throw new CompileError('compile', `'##' gives '${text}', which is not one token. Remove the '##'`, span);
  }
  return makeToken(tokens[0]!.kind, tokens[0]!.text, span, left.spaced);
}

function respace(token: PreprocessingToken, spaced: boolean): PreprocessingToken {
  return token.spaced === spaced
    ? token
    : makeToken(token.kind, token.text, token.span, spaced, token.hidden);
}

export class Expander {
  readonly #source: ExpansionSource;
  readonly #frames: Frame[] = [];
  readonly #active = new Set<Macro>();
  /** A token that was read in search of a macro's `(`. */
  #lookahead: PreprocessingToken | undefined;
  #budget: number = LIMITS.expandedTokens;

  constructor(source: ExpansionSource) {
    this.#source = source;
  }

  /** The next token that is not a macro to expand. */
  next(): PreprocessingToken | undefined {
    // Space before a macro that expands to nothing passes to the next token.
    let spaced = false;
    for (;;) {
      const token = this.#read();
      if (!token) return undefined;
      const macro = token.kind === 'identifier' && !token.hidden && this.#source.lookUp(token.text);
      if (!macro || !this.#invoke(macro, token)) return spaced ? respace(token, true) : token;
      spaced ||= token.spaced;
    }
  }

  /** Expands `tokens` as if nothing followed them. In an `#if`, `defined` becomes 0 or 1. */
  expand(tokens: Tokens, inCondition = false): Tokens {
    if (tokens.length === 0) return tokens;
    this.#push({ tokens, position: 0, macro: undefined }, tokens[0]!.span);
    const output: PreprocessingToken[] = [];
    for (let token = this.next(); token; token = this.next()) {
      output.push(inCondition && token.text === 'defined' ? this.#defined(token.span) : token);
    }
    this.#frames.pop();
    return output;
  }

  #defined(span: Span): PreprocessingToken {
    let operand = this.#read();
    if (operand?.text === '(') {
      operand = this.#read();
      if (this.#read()?.text !== ')') throw new CompileError('compile', "expected 'defined(NAME)'", span);
    }
    const macro = this.#source.lookUp(macroName(operand ? [operand] : [], span));
    return makeToken('number', macro ? '1' : '0', span);
  }

  #read(): PreprocessingToken | undefined {
    const lookahead = this.#lookahead;
    if (lookahead) {
      this.#lookahead = undefined;
      return lookahead;
    }
    for (let frame = this.#frames.at(-1); frame; frame = this.#frames.at(-1)) {
      if (frame.position < frame.tokens.length) {
        const token = frame.tokens[frame.position++]!;
        const macro = token.kind === 'identifier' && this.#source.lookUp(token.text);
        return macro && this.#active.has(macro)
          ? makeToken(token.kind, token.text, token.span, token.spaced, true)
          : token;
      }
      if (!frame.macro) return undefined;
      this.#active.delete(frame.macro);
      this.#frames.pop();
    }
    return this.#source.read();
  }

  /** Puts the macro's expansion next in line, unless it takes arguments and has none here. */
  #invoke(macro: Macro, name: PreprocessingToken): boolean {
    let values: readonly Tokens[] = [];
    if (macro.parameterCount !== undefined) {
      const next = this.#read();
      if (next?.text !== '(') {
        this.#lookahead = next;
        return false;
      }
      values = this.#readArguments(macro, macro.parameterCount, name.span);
    }
    this.#push({ tokens: this.#substitute(macro, values, name.span), position: 0, macro }, name.span);
    this.#active.add(macro);
    return true;
  }

  #readArguments({ name, variadic }: Macro, count: number, span: Span): readonly Tokens[] {
    const values: PreprocessingToken[][] = [[]];
    for (let depth = 0; ;) {
      const token = this.#read();
      if (!token) throw new CompileError('compile', `the arguments of macro '${name}' have no ')'`, span);
      this.#spend(1, span);
      if (token.text === '(') depth++;
      else if (token.text === ')' && depth-- === 0) break;
      if (token.text === ',' && depth === 0 && !(variadic && values.length === count)) values.push([]);
      else values.at(-1)!.push(token);
    }
    if (count === 0 && values.length === 1 && values[0]!.length === 0) return [];
    if (variadic && values.length === count - 1) values.push([]);
    if (values.length === count) return values;
    const least = variadic ? count - 1 : count;
    const wanted = `${variadic ? 'at least ' : ''}${least} argument${least === 1 ? '' : 's'}`;
    throw new CompileError(
      'compile',
      `macro '${name}' takes ${wanted}, but was given ${values.length}`,
      span,
    );
  }

  #substitute(macro: Macro, values: readonly Tokens[], at: Span): Tokens {
    const { body } = macro;
    const expansion = { macro: macro.name, at };
    const expanded: (Tokens | undefined)[] = [];
    const output: PreprocessingToken[] = [];
    // Whether the left operand of a coming `##` is an empty argument.
    let leftIsEmpty = false;
    let spaced = false;
    for (let index = 0; index < body.length; index++) {
      const { token, parameter, stringified, pasted } = body[index]!;
      const span = { file: token.span.file, start: token.span.start, end: token.span.end, expansion };
      // Space before an empty argument passes to the next token.
      spaced = (leftIsEmpty && spaced) || (index > 0 && !pasted && token.spaced);
      let piece: Tokens;
      if (parameter === undefined) piece = [makeToken(token.kind, token.text, span, spaced)];
      else if (stringified)
        piece = [this.#charge(makeToken('string', stringify(values[parameter]!), span), at)];
      else if (pasted || body[index + 1]?.pasted) piece = values[parameter]!;
      else piece = expanded[parameter] ??= this.expand(values[parameter]!);
      this.#spend(piece.length || 1, at);

      const first = piece[0];
      const isVariadic = macro.variadic && parameter === values.length - 1 && !stringified;
      if (pasted && isVariadic && body[index - 1]!.token.text === ',') {
        // GNU's `, ## __VA_ARGS__` joins nothing: it drops the comma when there are no arguments.
        if (first) output.push(first);
        else output.pop();
        leftIsEmpty = !first;
      } else if (pasted && !leftIsEmpty) {
        if (first) output.push(this.#charge(paste(output.pop()!, first, span), at));
      } else {
        if (first) output.push(respace(first, spaced));
        leftIsEmpty = !first;
      }
      for (let rest = 1; rest < piece.length; rest++) output.push(piece[rest]!);
    }
    return output;
  }

  #push(frame: Frame, span: Span): void {
    if (this.#frames.push(frame) > LIMITS.nesting) {
      throw new CompileError('limit', `macros are nested more than ${LIMITS.nesting} deep`, span);
    }
  }

  /** `#` and `##` can double a token's length at each step, so what they make is paid for by length. */
  #charge(token: PreprocessingToken, span: Span): PreprocessingToken {
    this.#spend(token.text.length >>> 2, span);
    return token;
  }

  #spend(tokens: number, span: Span): void {
    if ((this.#budget -= tokens) < 0) {
      const message = `macros expand to more than ${LIMITS.expandedTokens} tokens. Use a loop or a function`;
      throw new CompileError('limit', message, span);
    }
  }
}
