/** Translation phase 4: obeys directives, and feeds the lines that remain through macro expansion. */
import { CompileError, formatDiagnostic } from '../../../compile-error.js';
import type { SourceFile, Span } from '../../../ir/span.js';
import type { CompileOptions } from '../../../options.js';
import type { Token } from '../token.js';
import { evaluateCondition } from './condition.js';
import { Expander, quote, type ExpansionSource } from './expander.js';
import type { BuildFlags } from './flags.js';
import { givenMacros, IncludeFiles, normalizePath } from './inputs.js';
import { Lexer, makeToken, spell, type PreprocessingToken } from './lexer.js';
import { LIMITS } from './limits.js';
import { macroName, parseMacro, type Macro } from './macro.js';
import { extensionsOf, FUNCTION_LIKE, predefinedMacros } from './predefined.js';

type Tokens = readonly PreprocessingToken[];

interface Conditional {
  readonly span: Span;
  /** `seeking`: no branch has been taken yet. `done`: one has, or the whole `#if` is being skipped. */
  state: 'taking' | 'seeking' | 'done';
  sawElse: boolean;
}

interface OpenFile {
  readonly lexer: Lexer;
  readonly conditionals: Conditional[];
  /** What `#line` makes of `__FILE__` and `__LINE__`. Diagnostics always point at the real text. */
  quotedName: string;
  lineShift: number;
}

function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/\\(["\\])/g, '$1');
}

export class Preprocessor implements ExpansionSource {
  readonly warnings: string[] = [];
  /** Whether a pragma has turned `FP_CONTRACT` off. */
  forbidsContraction = false;
  readonly #options: CompileOptions;
  readonly #flags: BuildFlags;
  readonly #includes: IncludeFiles;
  readonly #predefined: ReadonlyMap<string, string | number>;
  readonly #expander = new Expander(this);
  /** `null` hides a predefined macro that has been removed. */
  readonly #macros = new Map<string, Macro | null>();
  readonly #predefinedInUse = new Map<string, Macro>();
  readonly #files: OpenFile[] = [];
  readonly #includedOnce = new Set<string>();
  /** What `#pragma pack` has pushed, and last the value in force. */
  readonly #packings: (number | undefined)[] = [undefined];
  #characters = 0;
  #line: Tokens = [];
  #position = 0;
  /** The offset that `__LINE__` reports on. */
  #offset = 0;

  constructor(options: CompileOptions, flags: BuildFlags, includes = new IncludeFiles(options, flags)) {
    this.#options = options;
    this.#flags = flags;
    this.#includes = includes;
    this.#predefined = predefinedMacros(options.profile, flags);
    for (const { name, value } of givenMacros(options, flags)) {
      if (value === undefined) {
        this.#macros.set(name, null);
      } else {
        this.#count(value.length);
        const macro = this.#macroFromText('<defines>', `${name} ${value}`);
        this.#macros.set(macro.name, macro);
      }
    }
  }

  run(source: string): Token[] {
    const file = this.#open(this.#options.name ?? 'program.cl', source);
    const output: Token[] = [];
    const emit = (token: PreprocessingToken): void => {
      const { kind, text, span } = token;
      if (kind === 'other' || text === '#' || text === '##') {
        const message = /^["']/.test(text)
          ? `missing the closing ${text[0]!}`
          : `stray '${text}' in the program`;
        throw new CompileError('compile', message, span);
      }
      const packing = text === 'struct' || text === 'union' ? this.#packings.at(-1) : undefined;
      output.push(packing ? { kind, text, span, packing } : { kind, text, span });
    };
    for (let token = this.#expander.next(); token; token = this.#expander.next()) {
      if (token.text === '_Pragma') this.#pragmaOperator(token.span).forEach(emit);
      else emit(token);
    }
    const end = file.text.trimEnd().length;
    output.push({ kind: 'end', text: '', span: { file, start: end, end } });
    return output;
  }

  read(): PreprocessingToken | undefined {
    while (this.#position === this.#line.length) {
      const { lexer, conditionals } = this.#file;
      const line = lexer.nextLine();
      if (line.length === 0) {
        const unclosed = conditionals.at(-1);
        if (unclosed) throw new CompileError('compile', 'this conditional has no #endif', unclosed.span);
        if (this.#files.length === 1) return undefined;
        this.#files.pop();
      } else {
        this.#line = line[0]!.text === '#' ? this.#directive(line) : this.#skipping ? [] : line;
        this.#position = 0;
      }
    }
    const token = this.#line[this.#position++]!;
    this.#offset = token.span.start;
    return token;
  }

  lookUp(name: string): Macro | undefined {
    const macro = this.#macros.get(name);
    if (macro !== undefined) return macro ?? undefined;
    const text = this.#predefined.get(name);
    if (text === undefined) return name[0] === '_' ? this.#changingMacro(name) : undefined;
    let predefined = this.#predefinedInUse.get(name);
    if (!predefined) {
      predefined = this.#macroFromText('<built-in>', `${name}${name in FUNCTION_LIKE ? '' : ' '}${text}`);
      this.#predefinedInUse.set(name, predefined);
    }
    return predefined;
  }

  get #file(): OpenFile {
    return this.#files.at(-1)!;
  }

  get #skipping(): boolean {
    return (this.#file.conditionals.at(-1)?.state ?? 'taking') !== 'taking';
  }

  #changingMacro(name: string): Macro | undefined {
    const { lexer, quotedName, lineShift } = this.#file;
    if (name !== '__LINE__' && name !== '__FILE__') return undefined;
    const value = name === '__FILE__' ? quotedName : lexer.lineOf(this.#offset) + lineShift;
    return this.#macroFromText('<built-in>', `${name} ${value}`);
  }

  /** The whole text is one definition, so a line break in it cannot start a directive. */
  #macroFromText(origin: string, text: string): Macro {
    const file = { name: origin, text };
    return parseMacro(new Lexer(file).rest(), { file, start: 0, end: text.length });
  }

  #count(characters: number, span?: Span): void {
    if ((this.#characters += characters) > LIMITS.sourceCharacters) {
      const message = `the source and its includes pass ${LIMITS.sourceCharacters} characters. Put large data in a buffer`;
      throw new CompileError('limit', message, span);
    }
  }

  #open(name: string, text: string, includedAt?: Span): SourceFile {
    this.#count(text.length, includedAt);
    // A byte-order mark takes no column.
    const file = { name, text: text.replace(/^\ufeff/, ''), includedAt };
    if (/^\ufffd{0,2}[^\0]?(\0[^\0]){3}/.test(text)) {
      const message = 'this looks like UTF-16 that was read as UTF-8. Save the file as UTF-8';
      throw new CompileError('compile', message, { file, start: 0, end: 1 });
    }
    this.#files.push({ lexer: new Lexer(file), conditionals: [], quotedName: quote(name), lineShift: 0 });
    return file;
  }

  #warn(message: string, span: Span): void {
    if (this.#flags.suppressWarnings) return;
    if (this.#flags.warningsAsErrors) throw new CompileError('compile', `${message} [-Werror]`, span);
    if (this.warnings.length < LIMITS.warnings)
      this.warnings.push(formatDiagnostic('warning', message, span));
  }

  /** Obeys a line that starts with `#`, and returns the tokens that stand for it. */
  #directive(line: Tokens): Tokens {
    if (line.length === 1) return [];
    const { kind, text: name, span } = line[1]!;
    const operands = line.slice(2);
    this.#offset = span.start;
    if (this.#conditional(name, operands, span) || this.#skipping) return [];
    switch (name) {
      case 'define':
        this.#define(operands, span);
        break;
      case 'undef':
        this.#macros.set(macroName(operands, span), null);
        break;
      case 'include':
        this.#include(operands, span);
        break;
      case 'pragma':
        return this.#pragma(operands, span);
      case 'error':
        throw new CompileError('compile', `#error ${spell(operands)}`, span);
      case 'warning':
        this.#warn(`#warning ${spell(operands)}`, span);
        break;
      case 'ident':
        break;
      case 'line':
        this.#setLine(this.#expander.expand(operands), line.at(-1)!.span);
        break;
      default:
        if (kind !== 'number') throw new CompileError('compile', `unknown directive '#${name}'`, span);
        // Another preprocessor's output marks its lines as `# 12 "file"`.
        this.#setLine(line.slice(1), line.at(-1)!.span);
    }
    return [];
  }

  /** Returns whether the directive was one of `#if` and its kin. */
  #conditional(name: string, operands: Tokens, span: Span): boolean {
    const { conditionals } = this.#file;
    const test = (): Conditional['state'] => {
      const holds = name.endsWith('def')
        ? (this.lookUp(macroName(operands, span)) !== undefined) === (name === 'ifdef')
        : name === 'else' || evaluateCondition(this.#expander.expand(operands, true), span);
      return holds ? 'taking' : 'seeking';
    };
    if (name === 'if' || name === 'ifdef' || name === 'ifndef') {
      conditionals.push({ span, state: this.#skipping ? 'done' : test(), sawElse: false });
      return true;
    }
    if (name !== 'elif' && name !== 'else' && name !== 'endif') return false;
    const open = conditionals.at(-1);
    if (!open) throw new CompileError('compile', `#${name} without #if`, span);
    if (name === 'endif') {
      conditionals.pop();
    } else {
      if (open.sawElse) throw new CompileError('compile', `#${name} after #else`, span);
      open.sawElse = name === 'else';
      open.state = open.state === 'seeking' ? test() : 'done';
    }
    return true;
  }

  #define(operands: Tokens, span: Span): void {
    const macro = parseMacro(operands, span);
    const previous = this.#macros.get(macro.name);
    if (previous && previous.spelling !== macro.spelling) {
      this.#warn(
        `macro '${macro.name}' is redefined. Use #undef first, or guard it with #ifndef`,
        operands[0]!.span,
      );
    }
    this.#macros.set(macro.name, macro);
  }

  #include(operands: Tokens, directive: Span): void {
    const span = operands[0]?.span ?? directive;
    const written = spell(operands[0]?.text === '<' ? operands : this.#expander.expand(operands));
    const path = /^"[^"]+"|^<[^>]+>/.exec(written)?.[0].slice(1, -1);
    if (path === undefined) throw new CompileError('compile', 'expected #include "file" or <file>', span);
    const found = this.#includes.find(path, this.#file.lexer.file.name);
    if (!found) {
      throw new CompileError(
        'compile',
        `cannot find '${path}'. If the program is read from a file, add the folder with -I. If not, pass its text in the 'includes' option`,
        span,
      );
    }
    if (this.#includedOnce.has(found.name)) return;
    if (this.#files.length > LIMITS.includeDepth) {
      const message = `#include is nested more than ${LIMITS.includeDepth} deep. Does '${path}' need #pragma once?`;
      throw new CompileError('limit', message, span);
    }
    this.#open(found.name, found.text, span);
  }

  #setLine([number, name]: Tokens, lineEnd: Span): void {
    if (!number || !/^\d{1,10}$/.test(number.text) || (name && name.kind !== 'string')) {
      throw new CompileError('compile', 'expected #line NUMBER or #line NUMBER "file"', lineEnd);
    }
    const file = this.#file;
    file.lineShift = Number(number.text) - file.lexer.lineOf(lineEnd.end) - 1;
    if (name) file.quotedName = name.text;
  }

  #pragmaOperator(span: Span): Tokens {
    const [open, literal, close] = [this.#expander.next(), this.#expander.next(), this.#expander.next()];
    if (open?.text !== '(' || literal?.kind !== 'string' || close?.text !== ')') {
      throw new CompileError('compile', 'expected _Pragma("text")', span);
    }
    this.#count(literal.text.length, span);
    const tokens = new Lexer({ name: '<_Pragma>', text: unquote(literal.text) }).rest();
    return this.#pragma(
      tokens.map((token) => ({ ...token, span: literal.span })),
      span,
    );
  }

  /** As C requires, a pragma that is not known is ignored. */
  #pragma(operands: Tokens, span: Span): Tokens {
    const name = operands[0]?.text;
    if (name === 'unroll' || name === 'nounroll') {
      const count =
        name === 'unroll' ? this.#expander.expand(operands.slice(1)) : [makeToken('number', '1', span)];
      const pragma = makeToken('pragma', 'unroll', span);
      if (count.length === 0) return [pragma];
      return [pragma, makeToken('punctuator', '(', span), ...count, makeToken('punctuator', ')', span)];
    }
    if (name === 'pack') this.#pack(this.#expander.expand(operands.slice(1)), span);
    if (operands[1]?.text === 'FP_CONTRACT' && operands[2]?.text === 'OFF') this.forbidsContraction = true;
    if (name === 'once') this.#includedOnce.add(normalizePath(this.#file.lexer.file.name));
    if (name === 'OPENCL' && operands[1]?.text === 'EXTENSION') this.#extension(operands.slice(2), span);
    return [];
  }

  #pack(operands: Tokens, span: Span): void {
    const match = /^\((?:(push|pop)(?:,(?=\d))?)?(1|2|4|8|16)?\)$/.exec(
      operands.map(({ text }) => text).join(''),
    );
    if (!match) throw new CompileError('compile', 'expected #pragma pack(N), (push, N), (pop) or ()', span);
    const [, action, bytes] = match;
    const packings = this.#packings;
    if (action === 'push') packings.push(packings.at(-1));
    if (action === 'pop' && packings.length > 1) packings.pop();
    if (bytes || !action) packings[packings.length - 1] = bytes ? Number(bytes) : undefined;
  }

  /** Whatever the device has is always on, and the use of what it lacks is refused kernel by kernel. */
  #extension([name, colon, behavior]: Tokens, span: Span): void {
    if (!name || colon?.text !== ':' || (behavior?.text !== 'enable' && behavior?.text !== 'disable')) {
      this.#warn("expected '#pragma OPENCL EXTENSION name : enable' or ': disable'", span);
    } else if (
      behavior.text === 'enable' &&
      !['all', ...extensionsOf(this.#options.profile)].includes(name.text) &&
      !(name.text === 'cl_khr_fp64' && this.#options.profile.features.includes('emulated-f64'))
    ) {
      this.#warn(`this device does not have the extension ${name.text}`, name.span);
    }
  }
}
