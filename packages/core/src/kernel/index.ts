export type { BufferView } from '../buffer.js';
export type { DeviceImage } from '../image/image.js';
export type { Sampler } from '../image/sampler.js';
export type { LocalMemory } from '../launch/arguments.js';
export type { Kernel } from '../program.js';
export type { StridedView } from '../strided-view.js';
export type { KernelArray, KernelContext, KernelImage, Vec2, Vec3, Vec4 } from './context.js';
export { defineFunction, defineKernel, type Helper, type KernelOptions } from './define.js';
export { restateFunction } from './restate.js';
export {
  bf16,
  c64,
  f16,
  f32,
  f64,
  i16,
  i32,
  i8,
  image1d,
  image1dArray,
  image2d,
  image2dArray,
  image3d,
  inout,
  input,
  local,
  output,
  privateArray,
  sampler,
  u16,
  u32,
  u8,
  u8Clamped,
  vec2f,
  vec2i,
  vec2u,
  vec3f,
  vec3i,
  vec3u,
  vec4f,
  vec4i,
  vec4u,
  type ArrayType,
  type HandleType,
  type ValueType,
} from './schema.js';
