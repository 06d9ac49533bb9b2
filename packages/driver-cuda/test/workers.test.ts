import { describeDevice } from '@warpline/conformance';
import { cuda } from '@warpline/driver-cuda';
import { declareWorkerRules } from '../../driver-opencl/test/worker-rules.js';

await describeDevice(cuda(), () => declareWorkerRules('cuda'));
