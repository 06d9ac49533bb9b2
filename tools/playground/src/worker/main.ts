/** The sandbox's worker. All of a user's code is compiled and run here. */
import { translate } from '@warpline/core/translate';
import type { CodeTarget, Job, Source } from '../protocol.js';
import { Draft } from './draft.js';
import { benchmarkGemm } from './gemm.js';
import { dimsOf } from './launch.js';
import { planLaunch, type Plan } from './plan.js';
import { connect, report, startJob } from './reports.js';
import { runKernel } from './run-kernel.js';
import { runScript } from './run-script.js';

const NO_CODE = '// A script compiles its kernels as it runs. These tabs show a file that has only kernels.';

let draft: Draft | undefined;

function succeed(): void {
  report({ kind: 'done', lingers: draft?.lingers ?? false });
}

function fail(error: unknown, lingers = draft?.lingers ?? false): void {
  report({ kind: 'failed', fault: draft?.faultOf(error) ?? { message: String(error) }, lingers });
}

/** Tells the page what to ask for. A script gives nothing, and none of it is run. */
async function outline(source: Source): Promise<Plan | undefined> {
  draft = new Draft(source);
  const kernels = await draft.compile();
  const plan = kernels && planLaunch(kernels, source);
  report({ kind: 'outline', outline: plan?.outline });
  return plan;
}

function codeOf(plan: Plan | undefined, target: CodeTarget): string {
  return plan ? translate(plan.kernel, target, { local: dimsOf(plan).local }) : NO_CODE;
}

async function perform(job: Job, canvas: OffscreenCanvas): Promise<void> {
  startJob();
  draft = undefined;
  if (job.kind === 'benchmark') return benchmarkGemm(job.device);
  const plan = await outline(job.source);
  if (job.kind === 'run') return plan ? runKernel(plan, job.device, canvas) : runScript(draft!, job.device);
  if (job.target) report({ kind: 'code', text: codeOf(plan, job.target) });
}

// The user's own frame may lie deep under a library's.
Object.assign(Error, { stackTraceLimit: 100 });
// Such messages would reach the frame's thread, which may be the page's, with no bound.
Reflect.deleteProperty(self, 'postMessage');

self.addEventListener('error', (event) => {
  event.preventDefault();
  fail(event.error, true);
});
self.addEventListener('unhandledrejection', ({ reason }) => fail(reason, true));
self.onmessage = ({ data: canvas, ports: [port] }: MessageEvent<OffscreenCanvas>) => {
  connect(port);
  port.onmessage = ({ data }: MessageEvent<Job>) => void perform(data, canvas).then(succeed, fail);
};
