// Written by `warpline types`. Use it as defineProgram<Kernels>(source).
import type * as warpline from "@warpline/core";

export interface Kernels {
  move:
    | {
        /** `uint` */
        readonly n: number;
        /** `Body` */
        readonly body: { readonly at: ArrayLike<number>; readonly id: number | bigint };
        /** `global const float4 *` */
        readonly x: warpline.BufferView<'f32' | 'c64'>;
        /** `global void *` */
        readonly any: warpline.BufferView;
        /** `local int *` */
        readonly scratch: warpline.LocalMemory;
      }
    | readonly [number, { readonly at: ArrayLike<number>; readonly id: number | bigint }, warpline.BufferView<'f32' | 'c64'>, warpline.BufferView, warpline.LocalMemory];
  idle:
    | Record<string, never>
    | readonly [];
  wide:
    | {
        /** `global double *` */
        readonly x: warpline.BufferView<'f64' | 'c128'>;
      }
    | readonly [warpline.BufferView<'f64' | 'c128'>];
  scale:
    | {
        /** `global double *` or `global half *` or `global float *` */
        readonly x: warpline.BufferView<'f64' | 'c128' | 'f16' | 'f32' | 'c64'>;
      }
    | readonly [warpline.BufferView<'f64' | 'c128' | 'f16' | 'f32' | 'c64'>];
  sum:
    | {
        /** `global ulong *` or `global uint *` */
        readonly x: warpline.BufferView<'u64' | 'i64' | 'u32' | 'i32'>;
      }
    | readonly [warpline.BufferView<'u64' | 'i64' | 'u32' | 'i32'>]
    | {
        /** `global ulong *` or `global uint *` */
        readonly x: warpline.BufferView<'u64' | 'i64' | 'u32' | 'i32'>;
        /** `local int *` */
        readonly scratch: warpline.LocalMemory;
      }
    | readonly [warpline.BufferView<'u64' | 'i64' | 'u32' | 'i32'>, warpline.LocalMemory];
  plain:
    | Record<string, never>
    | readonly [];
  narrow:
    | {
        /** `global float *` */
        readonly x: warpline.BufferView<'f32' | 'c64'>;
      }
    | readonly [warpline.BufferView<'f32' | 'c64'>];
}
