import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { declareWorkerRules } from '../../driver-opencl/test/worker-rules.js';

await describeDevice(cpu(), () => declareWorkerRules('cpu'));
