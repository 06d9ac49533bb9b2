import { loadImplementation, paced } from '#implementation';
import { checkOptions, WarplineError, type Adapter, type Driver } from '@warpline/core/driver';
import { describeDevice } from './describe-device.js';
import type { Implementation } from './implementation.js';
import { MATRIX_FEATURE } from './matrix-shapes.js';

/** `GPUDevice`, which TypeScript declares only for browsers, and only from version 6. */
type NativeDevice = typeof globalThis extends { GPUDevice: { prototype: infer Device } } ? Device : object;

/** Settings of the WebGPU driver. */
export interface WebGpuOptions {
  /**
   * A device of your own to run on. Warpline keeps within its limits, leaves its handlers alone and never
   * destroys it.
   */
  readonly device?: NativeDevice;
  /**
   * Runs fragments on WebGPU's experimental subgroup matrices, where the adapter offers them. In Node that takes
   * `WARPLINE_DAWN_FLAGS=enable-dawn-features=allow_unsafe_apis`.
   */
  readonly subgroupMatrices?: boolean;
}

/** A device gets WebGPU's low defaults unless it asks for more. */
const COMPUTE_LIMITS = [
  'maxBufferSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
  'maxComputeWorkgroupStorageSize',
  'maxComputeWorkgroupsPerDimension',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxUniformBufferBindingSize',
  'minStorageBufferOffsetAlignment',
  'minUniformBufferOffsetAlignment',
] as const;

const COMPUTE_FEATURES = ['shader-f16', 'subgroups', 'timestamp-query'] as const;

/** It brings the WGSL printer, which a program that ends up on another driver has no need to load. */
function loadDevice(): Promise<typeof import('./device.js')> {
  return import('./device.js');
}

async function requestAdapter({ gpu, advice }: Implementation): Promise<GPUAdapter> {
  const adapter = await paced(0, () => gpu.requestAdapter({ powerPreference: 'high-performance' }));
  if (!adapter) throw new WarplineError('unavailable', `WebGPU found no adapter. ${advice}`);
  return adapter;
}

async function findAdapter(subgroupMatrices: boolean): Promise<Adapter> {
  const implementation = await loadImplementation();
  const { info, limits, features } = await requestAdapter(implementation);
  const wanted = [...COMPUTE_FEATURES, ...(subgroupMatrices ? [MATRIX_FEATURE] : [])];
  const requiredFeatures = wanted.filter((name) => features.has(name));
  const described = describeDevice(info, limits, new Set(requiredFeatures));
  return {
    info: described,
    async open(onLost) {
      // A `GPUAdapter` gives one device only.
      const [adapter, { WebGpuDevice }] = await Promise.all([requestAdapter(implementation), loadDevice()]);
      const device = await paced(0, () =>
        adapter.requestDevice({
          requiredLimits: Object.fromEntries(COMPUTE_LIMITS.map((name) => [name, adapter.limits[name]])),
          requiredFeatures,
        }),
      );
      return new WebGpuDevice(
        device,
        {
          owned: true,
          independentLanes: implementation.independentLanes,
          completeWgsl: implementation.completeWgsl,
          matrixShapes: described.matrixShapes,
        },
        onLost,
      );
    },
  };
}

function adopt(device: GPUDevice): Adapter {
  if (typeof device?.createComputePipelineAsync !== 'function') {
    throw new WarplineError(
      'invalid-argument',
      'webgpu: device is not a GPUDevice. Await adapter.requestDevice().',
    );
  }
  const info = describeDevice(device.adapterInfo, device.limits, device.features);
  return {
    info,
    async open(onLost) {
      const { WebGpuDevice } = await loadDevice();
      return new WebGpuDevice(device, { owned: false, matrixShapes: info.matrixShapes }, onLost);
    },
  };
}

/**
 * The WebGPU driver: `navigator.gpu` in a browser, and Dawn in Node, where the environment variable
 * `WARPLINE_DAWN_FLAGS` adds flags such as `backend=vulkan enable-dawn-features=dump_shaders`.
 *
 * @example
 * const device = await openDevice([webgpu()]);
 */
export function webgpu(options: WebGpuOptions = {}): Driver {
  checkOptions('webgpu', options, ['device', 'subgroupMatrices']);
  const { device, subgroupMatrices = false } = options;
  return {
    name: 'webgpu',
    apiVersion: 1,
    discover: async () => [device === undefined ? await findAdapter(subgroupMatrices) : adopt(device)],
  };
}
