import { homedir, release, type } from 'node:os';
import { Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import type { DeviceInfo } from '@warpline/core';
import { deviceSelection, DRIVER_NAMES, positiveInteger } from '../device-options.js';
import { examine } from '../doctor/examine.js';
import type { Finding } from '../doctor/examiner.js';
import { report, withProgress } from '../output.js';

/** A device, or a driver that has none. */
interface Entry {
  readonly select: string;
  readonly info?: DeviceInfo;
  readonly unavailable?: string;
  readonly checks: readonly Finding[];
}

const SETTINGS = /^(WARPLINE_|CUDA_VISIBLE_DEVICES$|OCL_ICD_|VK_ICD_|VK_DRIVER_)/;

/** The report is for strangers, and the home folder's path has the user's name. */
function withoutHome<Data>(data: Data): Data {
  const home = homedir();
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === 'string' && home.length > 1 ? value.replaceAll(home, '~') : value;
  return JSON.parse(JSON.stringify(data, shorten)) as Data;
}

async function examineAll(select: string | undefined, seconds: number): Promise<Entry[]> {
  const [wanted, wantedIndex] = select?.split(':') ?? [];
  const drivers = DRIVER_NAMES.filter((name) => name === (wanted ?? name));
  const entries: Entry[] = [];
  await withProgress(async (advance) => {
    for (const [done, driver] of drivers.entries()) {
      const onStep = (step: string): void => advance(done / drivers.length, `${driver}: ${step}`);
      const { listed, findings } = await examine([driver], seconds, onStep);
      const devices = [...(listed?.devices ?? []).entries()].filter(
        ([index]) => index === Number(wantedIndex ?? index),
      );
      if (devices.length === 0) {
        const unavailable = listed && (listed.unavailable ?? `It has no device ${wantedIndex}.`);
        entries.push({ select: driver, unavailable, checks: findings });
      }
      for (const [index, info] of devices) {
        const { findings: checks } = await examine([driver, String(index)], seconds, onStep);
        entries.push({ select: `${driver}:${index}`, info, checks });
      }
    }
  });
  return entries;
}

function factsOf(info: DeviceInfo): string[] {
  const { kind, vendor, architecture, driverVersion, computeUnits, subgroupSize, memory, limits } = info;
  const facts = [
    kind,
    vendor,
    architecture,
    driverVersion && `driver ${driverVersion}`,
    computeUnits && `${computeUnits} compute units`,
    memory.global && `${(memory.global / 2 ** 30).toFixed(1)} GiB`,
  ];
  return [
    facts.filter(Boolean).join(', '),
    `groups of ${limits.maxWorkGroupSize}, subgroups of ${subgroupSize}, ${memory.local} bytes of local memory, ${limits.maxBindings} bindings`,
    [
      ...info.features,
      ...(info.matrixShapes ?? []).map(({ input, m, n, k }) => `${input}:${m}x${n}x${k}`),
    ].join(' '),
  ];
}

function describeEntry({ select, info, unavailable, checks }: Entry): string {
  const passed = checks.filter(({ status }) => status === 'passed');
  const lines = [
    `${select}  ${info?.name ?? `unavailable: ${unavailable ?? 'it crashed or hung'}`}`,
    ...(info ? factsOf(info) : []),
    ...(passed.length > 0 ? [`passed: ${passed.map(({ name }) => name).join(', ')}`] : []),
    ...checks
      .filter(({ status }) => status !== 'passed')
      .map(({ name, status, detail }) => `${status === 'failed' ? 'FAILED' : status} ${name}: ${detail}`),
  ];
  return lines.join('\n').replaceAll('\n', '\n  ');
}

export function doctorCommand(program: CommandUnknownOpts): void {
  program
    .command('doctor')
    .description('test kernels and BLAS on each device, and print a report to paste into a bug')
    .addOption(
      new Option('-d, --device <driver[:index]>', 'only this one (default: all)').argParser(deviceSelection),
    )
    .option('--timeout <seconds>', 'how long one check may take', positiveInteger, 120)
    .action(async ({ device: select, timeout }) => {
      const { versions, arch, env } = process;
      const data = withoutHome({
        warpline: program.version(),
        system: `Node ${versions.node} on ${type()} ${release()} ${arch}`,
        settings: Object.entries(env).flatMap(([name, value]) =>
          SETTINGS.test(name) ? `${name}=${value}` : [],
        ),
        devices: await examineAll(select, timeout),
      });
      const { warpline, system, settings, devices } = data;
      const failures = devices
        .flatMap(({ checks }) => checks)
        .filter(({ status }) => status === 'failed').length;
      const hasDevice = devices.some(({ info }) => info);
      const ok = hasDevice && failures === 0;
      const verdict = ok
        ? 'No check failed.'
        : failures > 0
          ? `Checks that failed: ${failures}.`
          : 'There is no device to check.';
      const heading = [`Warpline ${warpline}, ${system}`, ...settings].join('\n');
      report({ ok, ...data }, [heading, ...devices.map(describeEntry), verdict].join('\n\n'));
      if (!ok) process.exitCode = 1;
    });
}
