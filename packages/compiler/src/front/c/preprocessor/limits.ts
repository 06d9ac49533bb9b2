/** Each is far above real kernels. Together they bound the preprocessor's time, memory and stack. */
export const LIMITS = {
  /** Of the source, the defines and every `#include`, which counts each time it is read. */
  sourceCharacters: 8 * 2 ** 20,
  includeDepth: 200,
  /** Of macros within macros' bodies and arguments, and of operators in an `#if`. */
  nesting: 512,
  /** Tokens that macros read as arguments or produce, in total. */
  expandedTokens: 2 ** 20,
  /** Later warnings are dropped. */
  warnings: 32,
} as const;
