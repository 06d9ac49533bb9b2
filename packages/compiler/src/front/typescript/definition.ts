/** What the front end is given: a function's text, and the types that the text cannot tell. */
import type { NumberName } from '../../ir/formats.js';
import type { Size3 } from '../../ir/kernel.js';

/** A scalar, or a vector of two to four lanes. */
export interface DataType {
  readonly dtype: Exclude<NumberName, 'i64' | 'u64'>;
  readonly lanes: number;
  /** For bytes that are stored as in a `Uint8ClampedArray`. */
  readonly clamped?: true;
}

export interface ArrayType {
  readonly element: DataType;
  readonly space: 'global' | 'local' | 'private' | 'constant';
  readonly writable: boolean;
  readonly length?: number;
}

/** An image or a sampler. */
export interface HandleType {
  readonly handle: 'image1d' | 'image1dArray' | 'image2d' | 'image2dArray' | 'image3d' | 'sampler';
}

export type ParameterType = DataType | ArrayType | HandleType;

export interface FunctionText {
  readonly text: string;
  readonly constants: Readonly<Record<string, number | boolean | readonly number[]>>;
  readonly helpers: Readonly<Record<string, HelperText>>;
}

export interface HelperText extends FunctionText {
  readonly parameters: readonly ParameterType[];
  readonly returns: DataType | ArrayType | null;
}

export interface KernelText extends FunctionText {
  readonly name: string;
  readonly parameters: Readonly<Record<string, ParameterType>>;
  /** Where its source is, for messages about a kernel that has no name. */
  readonly origin?: string;
  readonly localSize?: Size3;
  readonly unchecked?: boolean;
}

/** A function of numbers that is to become one in OpenCL C. */
export interface RestatedText {
  readonly text: string;
  readonly name: string;
  /** What messages call it. */
  readonly title: string;
  readonly parameters: readonly NumberName[];
  readonly returns: NumberName;
}

/** Bounds on each axis of the launches that a kernel is compiled for. The lower they are, the more fits 32 bits. */
export interface GridLimits {
  /** Of the size and the offset together. */
  readonly global: number;
  readonly groups: number;
  /** Of the work-items in a group, on all axes together. */
  readonly local: number;
  /** Of the elements in each buffer. */
  readonly length: number;
}
