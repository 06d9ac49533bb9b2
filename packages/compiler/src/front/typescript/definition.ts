/** What the front end is given: a function's text, and the types that the text cannot tell. */
import type { NumberName } from '../../ir/formats.js';

/** A scalar, or a vector of two to four lanes. */
export interface DataType {
  readonly dtype: Exclude<NumberName, 'i64' | 'u64'>;
  readonly lanes: number;
}

export interface ArrayType {
  readonly element: DataType;
  readonly space: 'global' | 'local' | 'private' | 'constant';
  readonly writable: boolean;
}

export type ParameterType = DataType | ArrayType;

export interface FunctionText {
  readonly text: string;
  readonly constants: Readonly<Record<string, number | boolean | readonly number[]>>;
  readonly helpers: Readonly<Record<string, HelperText>>;
}

export interface HelperText extends FunctionText {
  readonly parameters: readonly ParameterType[];
  readonly returns: DataType | null;
}

export interface KernelText extends FunctionText {
  readonly name: string;
  readonly parameters: Readonly<Record<string, ParameterType>>;
}
