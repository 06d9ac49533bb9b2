/** What the front end is given: a function's text, and the types that the text cannot tell. */

/** A scalar, or a vector of two to four lanes. */
export interface DataType {
  readonly dtype: 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'f16' | 'f32' | 'f64';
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
