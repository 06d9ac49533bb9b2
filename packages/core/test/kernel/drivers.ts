import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';

export const DRIVERS = [cpu(), cpu({ mode: 'basic' }), opencl(), webgpu(), cuda()];
