/** The build options of OpenCL 1.2, section 5.6.4. */
import { CompileError } from '../../../compile-error.js';

export interface BuildFlags {
  /** `-cl-single-precision-constant`: an unsuffixed literal is a `float` on every device. */
  readonly singlePrecisionConstants: boolean;
  /** `-cl-fast-relaxed-math`, or both of the flags that it stands for. */
  readonly fastMath: boolean;
  /** `-cl-fp32-correctly-rounded-divide-sqrt`. */
  readonly correctlyRounded: boolean;
  /** `-cl-opt-disable`, or `#pragma OPENCL FP_CONTRACT OFF` anywhere in the source. */
  readonly roundsEachStep: boolean;
  /** `-Werror`. */
  readonly warningsAsErrors: boolean;
  /** `-w`. */
  readonly suppressWarnings: boolean;
  /** From `-cl-std`, as `__OPENCL_C_VERSION__` gives it. */
  readonly languageVersion: number;
  /** From `-I`, in order. */
  readonly includeFolders: readonly string[];
  /** From `-D` and `-U`, in order. A macro without a value is removed. */
  readonly defines: readonly { readonly name: string; readonly value?: string }[];
}

const SWITCHES = [
  '-cl-single-precision-constant',
  '-cl-denorms-are-zero',
  '-cl-fp32-correctly-rounded-divide-sqrt',
  '-cl-opt-disable',
  '-cl-strict-aliasing',
  '-cl-mad-enable',
  '-cl-no-signed-zeros',
  '-cl-unsafe-math-optimizations',
  '-cl-finite-math-only',
  '-cl-fast-relaxed-math',
  '-cl-kernel-arg-info',
  '-cl-std=CL1.0',
  '-cl-std=CL1.1',
  '-cl-std=CL1.2',
  '-w',
  '-Werror',
];

function refuse(origin: string, problem: string): never {
  throw new CompileError('invalid-argument', `${origin}: ${problem}.`);
}

/** Splits as a shell does, except that a backslash escapes only a quote or a space, so Windows paths work. */
function splitWords(text: string, origin: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let openQuote: string | undefined;
  for (const [piece] of text.matchAll(/\\["' ]|[^]/g)) {
    if (piece === openQuote) {
      openQuote = undefined;
    } else if (!openQuote && /^\s/.test(piece)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (!openQuote && (piece === '"' || piece === "'")) {
      openQuote = piece;
      word ??= '';
    } else {
      word = (word ?? '') + piece.at(-1)!;
    }
  }
  if (openQuote) refuse(origin, `a ${openQuote} is never closed in ${text}`);
  return word === undefined ? words : [...words, word];
}

/** A string is split into words. Each item of an array is one flag, or the value of the flag before. */
export function parseFlags(flags: string | readonly string[] = [], origin = 'flags'): BuildFlags {
  const words: unknown = typeof flags === 'string' ? splitWords(flags, origin) : flags;
  if (!Array.isArray(words) || !words.every((word) => typeof word === 'string')) {
    refuse(origin, 'expected a string or an array of strings');
  }
  const switches: string[] = [];
  const includeFolders: string[] = [];
  const defines: BuildFlags['defines'][number][] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!.trim();
    const flag = word.slice(0, 2);
    if (flag === '-D' || flag === '-U' || flag === '-I') {
      const operand = word.slice(2).trim() || words[++index] || refuse(origin, `${flag} needs a value`);
      const [name, ...value] = operand.split('=') as [string, ...string[]];
      if (flag === '-I') includeFolders.push(operand);
      else if (flag === '-U') defines.push({ name: operand });
      else defines.push({ name, value: value.length > 0 ? value.join('=') : '1' });
    } else if (SWITCHES.includes(word)) {
      switches.push(word);
    } else if (word !== '') {
      refuse(
        origin,
        `'${word}' is not an OpenCL 1.2 build option. Those are -D, -U, -I, ${SWITCHES.join(', ')}`,
      );
    }
  }
  const standard = switches.findLast((word) => word.startsWith('-cl-std='));
  return {
    singlePrecisionConstants: switches.includes('-cl-single-precision-constant'),
    fastMath:
      switches.includes('-cl-fast-relaxed-math') ||
      (switches.includes('-cl-unsafe-math-optimizations') && switches.includes('-cl-finite-math-only')),
    correctlyRounded: switches.includes('-cl-fp32-correctly-rounded-divide-sqrt'),
    roundsEachStep: switches.includes('-cl-opt-disable'),
    warningsAsErrors: switches.includes('-Werror'),
    suppressWarnings: switches.includes('-w'),
    languageVersion: 100 + 10 * Number(standard?.at(-1) ?? 2),
    includeFolders,
    defines,
  };
}

/** Checks build flags, and gives them as words that can be joined with others. Errors begin with `origin`. */
export function splitFlags(flags: string | readonly string[] = [], origin = 'flags'): readonly string[] {
  const words = typeof flags === 'string' ? splitWords(flags, origin) : flags;
  parseFlags(words, origin);
  return words;
}
