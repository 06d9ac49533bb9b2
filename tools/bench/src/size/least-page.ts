import { openDevice } from '@warpline/core';
import { webgpu } from '@warpline/driver-webgpu';

// What escapes cannot be dropped.
Object.assign(globalThis, { device: await openDevice([webgpu()]) });
