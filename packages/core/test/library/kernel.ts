// Checked, never run: a library that imports this one entry point.
import {
  defineFunction,
  defineKernel,
  f32,
  f64,
  inout,
  input,
  local,
  u32,
  vec4f,
  type KernelContext,
} from '@warpline/core/kernel';

export const schema = { n: u32, x: input(f32), y: inout(vec4f), tile: local(f32) };
export const kernel = defineKernel(schema, () => {});
export const get = defineFunction([input(f32), u32], f32, (x, i) => x[i]);
export const put = defineFunction([inout(vec4f), vec4f], null, (x, value) => void (x[0] = value));
export const same = defineFunction([vec4f], vec4f, (x) => x);
export const options = { constants: { size: 4 }, helpers: { get, put } };
export const choose = (wide: boolean) => defineKernel({ x: inout(wide ? f64 : f32) }, () => {});
export const generic = <T extends typeof f32 | typeof f64>(type: T) =>
  defineKernel({ a: type, x: inout(type) }, () => {});
export const genericHelper = <T extends typeof f32 | typeof f64>(type: T) =>
  defineFunction([input(type), type], null, () => {});
export const position = (t: KernelContext) => t.globalId;
