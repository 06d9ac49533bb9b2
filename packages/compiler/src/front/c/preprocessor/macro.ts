/** Reads a `#define` into the form that expansion wants. */
import { CompileError } from '../../../compile-error.js';
import type { Span } from '../../../ir/span.js';
import { spell, type PreprocessingToken } from './lexer.js';

/** One token of a macro's body, with the `#` or `##` before it folded in. */
export interface MacroPart {
  readonly token: PreprocessingToken;
  /** The parameter that the token names. */
  readonly parameter: number | undefined;
  readonly stringified: boolean;
  /** Joined to the part before by `##`. */
  readonly pasted: boolean;
}

export interface Macro {
  readonly name: string;
  /** Absent for an object-like macro. The variable arguments count as the last parameter. */
  readonly parameterCount: number | undefined;
  readonly variadic: boolean;
  readonly body: readonly MacroPart[];
  /** Equal for two definitions that C calls the same. */
  readonly spelling: string;
}

/** The name that a directive such as `#define` or `#ifdef` opens with. */
export function macroName([name]: readonly PreprocessingToken[], directive: Span): string {
  if (name?.kind === 'identifier' && name.text !== 'defined') return name.text;
  const found = name ? `, but found '${name.text}'` : '';
  throw new CompileError('compile', `expected a macro name${found}`, name?.span ?? directive);
}

interface ParameterList {
  readonly indices: ReadonlyMap<string, number>;
  readonly variadic: boolean;
  readonly bodyStart: number;
}

function parseParameters(tokens: readonly PreprocessingToken[]): ParameterList | undefined {
  if (tokens[1]?.text !== '(' || tokens[1].spaced) return undefined;
  const indices = new Map<string, number>();
  let position = 2;
  let variadic = false;
  const fail = (message: string): never => {
    throw new CompileError('compile', message, (tokens[position] ?? tokens.at(-1)!).span);
  };
  const accept = (text: string): boolean => {
    const found = tokens[position]?.text === text;
    if (found) position++;
    return found;
  };
  if (tokens[position]?.text !== ')') {
    do {
      const token = tokens[position];
      const name = token?.kind === 'identifier' ? token.text : undefined;
      if (name !== undefined && indices.has(name)) fail(`the macro parameter '${name}' is named twice`);
      if (name !== undefined) position++;
      variadic = accept('...');
      if (name === undefined && !variadic) fail('expected the name of a macro parameter');
      indices.set(name ?? '__VA_ARGS__', indices.size);
    } while (!variadic && accept(','));
  }
  if (!accept(')')) fail("expected ')' after the macro's parameters");
  return { indices, variadic, bodyStart: position };
}

/** `tokens` are those after `#define`. */
export function parseMacro(tokens: readonly PreprocessingToken[], directive: Span): Macro {
  const name = macroName(tokens, directive);
  const parameters = parseParameters(tokens);
  const bodyStart = parameters?.bodyStart ?? 1;
  const body: MacroPart[] = [];
  let pasted = false;
  for (let position = bodyStart; position < tokens.length; position++) {
    const first = tokens[position]!;
    if (first.text === '##') {
      if (body.length === 0 || position === tokens.length - 1) {
        throw new CompileError('compile', "'##' needs a token on each side", first.span);
      }
      pasted = true;
      continue;
    }
    const stringified = parameters !== undefined && first.text === '#';
    const parameter = parameters?.indices.get((stringified ? tokens[++position] : first)?.text ?? '');
    if (stringified && parameter === undefined) {
      const cure = tokens[position]?.text === 'pragma' ? '. Inside a macro, write _Pragma("...")' : '';
      throw new CompileError('compile', `'#' must be followed by a macro parameter${cure}`, first.span);
    }
    body.push({ token: first, parameter, stringified, pasted });
    pasted = false;
  }
  const head = tokens.slice(0, bodyStart).map(({ text }) => text);
  return {
    name,
    parameterCount: parameters?.indices.size,
    variadic: parameters?.variadic ?? false,
    body,
    spelling: `${head.join('')} ${spell(tokens.slice(bodyStart))}`,
  };
}
