import { describeDevice } from '@warpline/conformance';
import { opencl } from '@warpline/driver-opencl';
import { declareWorkerRules } from './worker-rules.js';

await describeDevice(opencl(), () => declareWorkerRules('opencl'));
