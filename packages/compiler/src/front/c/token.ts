import type { Span } from '../../ir/span.js';

/**
 * What the preprocessor hands the parser. Keywords are identifiers. A `number` is C's preprocessing number,
 * not yet validated; strings and characters keep their quotes and escapes. The last token is `end`.
 */
export interface Token {
  readonly kind: 'identifier' | 'number' | 'string' | 'character' | 'punctuator' | 'pragma' | 'end';
  /** Only unrolling pragmas get through, as `unroll`, followed by the tokens of `( count )` if it has one. */
  readonly text: string;
  readonly span: Span;
  /** On `struct` and `union`: the largest alignment that `#pragma pack` allows a member. */
  readonly packing?: number;
}
