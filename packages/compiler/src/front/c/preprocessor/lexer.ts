/** Translation phases 1 to 3: cuts a file into logical lines of preprocessing tokens. */
import { CompileError } from '../../../compile-error.js';
import type { SourceFile, Span } from '../../../ir/span.js';
import type { Token } from '../token.js';

export interface PreprocessingToken extends Omit<Token, 'kind'> {
  /** `other` is a stray character or an unclosed quote: an error only if it reaches the output. */
  readonly kind: Token['kind'] | 'other';
  /** Whether white space comes before it, which `#` and `#define` can tell. */
  readonly spaced: boolean;
  /** A macro's name met inside its own expansion, which C never expands afterwards. */
  readonly hidden: boolean;
}

export function makeToken(
  kind: PreprocessingToken['kind'],
  text: string,
  span: Span,
  spaced = true,
  hidden = false,
): PreprocessingToken {
  return { kind, text, span, spaced, hidden };
}

/** The tokens as text, with one space wherever the source had any. */
export function spell(tokens: readonly PreprocessingToken[]): string {
  return tokens.map(({ text, spaced }, index) => (spaced && index > 0 ? ` ${text}` : text)).join('');
}

const SPLICE = /\\[ \t\u00a0]*(?:\r\n?|\n)/g;
const LINE_BREAK = /\r\n?|\n/g;
const REST_OF_LINE = /[^\r\n]*/y;
const RARE_SPACE = /[\s\0\u200b]/;
const RARE_LETTER = /\p{ID_Continue}/u;
const PUNCTUATOR = /\.\.\.|<<=?|>>=?|->|\+\+|--|&&|\|\||##|%:%:|<[:%]|[:%]>|%:|[-+*/%&|^<>=!]=?|[.:#]/y;
const DIGRAPHS = new Map([
  ['<:', '['],
  [':>', ']'],
  ['<%', '{'],
  ['%>', '}'],
  ['%:', '#'],
  ['%:%:', '##'],
]);

function isDigit(character: string): boolean {
  return character >= '0' && character <= '9';
}

function isWordPart(character: string): boolean {
  if (character >= 'a') return character <= 'z' || (character > '~' && RARE_LETTER.test(character));
  return (
    (character >= 'A' && character <= 'Z') || isDigit(character) || character === '_' || character === '$'
  );
}

export class Lexer {
  readonly file: SourceFile;
  /** The file's text without its line splices. */
  readonly #text: string;
  /** For each splice, its place in `#text` and the characters removed up to and including it. */
  readonly #splices: { readonly at: number; readonly removed: number }[] = [];
  #splicesPassed = 0;
  #position = 0;
  #lineStarts: number[] | undefined;

  constructor(file: SourceFile) {
    this.file = file;
    let removed = 0;
    this.#text = file.text.replace(SPLICE, (splice, offset: number) => {
      this.#splices.push({ at: offset - removed, removed: (removed += splice.length) });
      return '';
    });
  }

  /** The physical line, from 1, of an offset into the file. */
  lineOf(offset: number): number {
    const starts = (this.#lineStarts ??= Array.from(
      this.file.text.matchAll(LINE_BREAK),
      (match) => match.index + match[0].length,
    ));
    let low = 0;
    for (let high = starts.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (starts[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  }

  /** The tokens of the next line that has any; none at the end of the file. */
  nextLine(): PreprocessingToken[] {
    const text = this.#text;
    const tokens: PreprocessingToken[] = [];
    let spaced = true;
    while (this.#position < text.length) {
      const start = this.#position;
      const first = text[start]!;
      if (first === '\n' || first === '\r') {
        if (tokens.length > 0) break;
        this.#position++;
      } else if (this.#skipSpace(first)) {
        spaced = true;
      } else {
        const kind = this.#scan(first);
        let spelling = text.slice(start, this.#position);
        if (kind === 'punctuator' && spelling.length > 1) spelling = DIGRAPHS.get(spelling) ?? spelling;
        tokens.push(makeToken(kind, spelling, this.#span(start, this.#position), spaced));
        spaced = false;
      }
    }
    return tokens;
  }

  /** All the remaining tokens, with line breaks as mere spaces. */
  rest(): PreprocessingToken[] {
    const lines: PreprocessingToken[][] = [];
    for (let line = this.nextLine(); line.length > 0; line = this.nextLine()) lines.push(line);
    return lines.flat();
  }

  #skipSpace(first: string): boolean {
    const start = this.#position;
    if (first === ' ' || ((first < ' ' || first > '~') && RARE_SPACE.test(first))) {
      this.#position++;
    } else if (first === '/' && this.#text[start + 1] === '/') {
      this.#match(REST_OF_LINE);
    } else if (first === '/' && this.#text[start + 1] === '*') {
      const close = this.#text.indexOf('*/', start + 2);
      if (close < 0)
        throw new CompileError('compile', "this comment has no '*/'", this.#span(start, start + 2));
      this.#position = close + 2;
    }
    return this.#position > start;
  }

  /** Moves past one token. */
  #scan(first: string): PreprocessingToken['kind'] {
    const text = this.#text;
    if (isDigit(first) || (first === '.' && isDigit(text.charAt(this.#position + 1)))) {
      for (let previous = first; ;) {
        const next = text.charAt(++this.#position);
        const isExponentSign = (next === '+' || next === '-') && 'eEpP'.includes(previous);
        if (!isWordPart(next) && next !== '.' && !isExponentSign) return 'number';
        previous = next;
      }
    }
    if (isWordPart(first)) {
      while (isWordPart(text.charAt(++this.#position)));
      return 'identifier';
    }
    if (first === '"' || first === "'") return this.#scanQuoted(first);
    if ('()[]{},;?~'.includes(first)) {
      this.#position++;
      return 'punctuator';
    }
    if (this.#match(PUNCTUATOR)) return 'punctuator';
    this.#position += text.codePointAt(this.#position)! > 0xffff ? 2 : 1;
    return 'other';
  }

  #scanQuoted(quote: string): PreprocessingToken['kind'] {
    for (let escaped = false; ;) {
      const next = this.#text[++this.#position];
      if (next === undefined || next === '\n' || next === '\r') return 'other';
      if (next === quote && !escaped) break;
      escaped = next === '\\' && !escaped;
    }
    this.#position++;
    return quote === '"' ? 'string' : 'character';
  }

  #match(pattern: RegExp): boolean {
    pattern.lastIndex = this.#position;
    const found = pattern.test(this.#text);
    if (found) this.#position = pattern.lastIndex;
    return found;
  }

  #span(start: number, end: number): Span {
    return { file: this.file, start: this.#inFile(start), end: this.#inFile(end - 1) + 1 };
  }

  /** Offsets must be asked for in order. */
  #inFile(offset: number): number {
    const splices = this.#splices;
    while (this.#splicesPassed < splices.length && splices[this.#splicesPassed]!.at <= offset) {
      this.#splicesPassed++;
    }
    return this.#splicesPassed === 0 ? offset : offset + splices[this.#splicesPassed - 1]!.removed;
  }
}
