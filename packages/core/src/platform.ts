/** Finds devices, and chooses among them. */
import type { DeviceInfo } from './device-info.js';
import { Device } from './device.js';
import type { Adapter, Driver } from './driver/contract.js';
import { describe, invalidArgument, messageOf, WarplineError } from './errors.js';
import { log } from './log.js';
import { checkOptions } from './options.js';

const API_VERSION = 1;

/** A group of devices of one driver. */
export interface Platform {
  /** The driver's name. */
  readonly driver: string;
  readonly name: string;
  readonly devices: readonly DeviceInfo[];
  /** Why it has no devices, and what to do about that. */
  readonly unavailable?: string;
  /** Opens one of `devices`. Each call gives an independent device. */
  open(index?: number): Promise<Device>;
}

/** Narrows the devices that `openDevice` chooses from. */
export interface OpenDeviceOptions {
  /** Features that the device must have, such as `f64`. */
  readonly require?: readonly string[];
  /** `driver` or `driver:index`, counting across the driver's platforms. The default is `WARPLINE_DEVICE`. */
  readonly select?: string;
}

interface Discovery {
  readonly driver: string;
  readonly adapters: readonly Adapter[];
  readonly unavailable?: string;
}

function checkDrivers(drivers: readonly Driver[]): void {
  const cure = 'Pass an array of drivers, such as [cuda(), cpu()].';
  if (!Array.isArray(drivers)) throw invalidArgument(`The drivers are ${describe(drivers)}. ${cure}`);
  for (const driver of drivers as readonly Driver[]) {
    if (typeof driver?.discover !== 'function')
      throw invalidArgument(`A driver is ${describe(driver)}. ${cure}`);
  }
}

async function discover(driver: Driver): Promise<Discovery> {
  const none = (unavailable: string): Discovery => {
    log('device', '%s is unavailable: %s', driver.name, unavailable);
    return { driver: driver.name, adapters: [], unavailable };
  };
  if (driver.apiVersion > API_VERSION) {
    return none(`It needs version ${driver.apiVersion} of the driver contract. Update @warpline/core.`);
  }
  try {
    const adapters = await driver.discover();
    return adapters.length > 0 ? { driver: driver.name, adapters } : none('It found no devices.');
  } catch (cause) {
    return none(messageOf(cause));
  }
}

function createPlatform(name: string, { driver, adapters, unavailable }: Discovery): Platform {
  return {
    driver,
    name,
    devices: adapters.map(({ info }) => info),
    ...(unavailable !== undefined && { unavailable }),
    async open(index = 0) {
      if (unavailable !== undefined) throw new WarplineError('unavailable', `${driver}: ${unavailable}`);
      const adapter = adapters[index];
      if (adapter) return Device.open(adapter);
      throw invalidArgument(`${name} has no device ${describe(index)}. Pass 0 to ${adapters.length - 1}.`);
    },
  };
}

/** The platforms of each driver, in order. A driver that cannot work here gives one that says why. */
export async function getPlatforms(drivers: readonly Driver[]): Promise<Platform[]> {
  checkDrivers(drivers);
  return (await Promise.all(drivers.map(discover))).flatMap((found) => {
    if (found.adapters.length === 0) return createPlatform(found.driver, found);
    const nameOf = (adapter: Adapter): string => adapter.platform ?? found.driver;
    return [...new Set(found.adapters.map(nameOf))].map((name) =>
      createPlatform(name, {
        ...found,
        adapters: found.adapters.filter((adapter) => nameOf(adapter) === name),
      }),
    );
  });
}

function parseSelection(select: string, drivers: readonly Driver[]): { drivers: Driver[]; index?: number } {
  const [, name, index] = /^([^:]+)(?::(\d+))?$/.exec(select) ?? [];
  if (name === undefined) {
    throw invalidArgument(`The device selection is ${describe(select)}. Write driver or driver:index.`);
  }
  const named = drivers.filter((driver) => driver.name === name);
  if (named.length > 0) return { drivers: named, index: index === undefined ? undefined : Number(index) };
  const given = drivers.map((driver) => driver.name).join(', ') || 'none';
  throw new WarplineError(
    'unavailable',
    `${describe(select)} is selected, but the drivers given are: ${given}.`,
  );
}

/**
 * Opens the best device that has the required features: the first real GPU in the order of `drivers`, else the
 * first CPU, and a GPU emulated in software last. A selection never falls back to another driver.
 */
export async function openDevice(
  drivers: readonly Driver[],
  options: OpenDeviceOptions = {},
): Promise<Device> {
  checkDrivers(drivers);
  checkOptions('openDevice', options, ['require', 'select']);
  const { require = [], select = globalThis.process?.env?.['WARPLINE_DEVICE'] } = options;
  if (!Array.isArray(options.require ?? [])) {
    throw invalidArgument(`require is ${describe(require)}. Pass an array of features, such as ['f64'].`);
  }
  const selection = select ? parseSelection(select, drivers) : { drivers, index: undefined };
  const reasons: string[] = [];
  const candidates: Adapter[] = [];
  let cause: unknown;

  const openFirst = async (kind: DeviceInfo['kind']): Promise<Device | undefined> => {
    for (const adapter of candidates.filter(({ info }) => info.kind === kind)) {
      candidates.splice(candidates.indexOf(adapter), 1);
      try {
        return await Device.open(adapter);
      } catch (error) {
        cause ??= error;
        reasons.push(`${adapter.info.driver}: ${messageOf(error)}`);
      }
    }
    return undefined;
  };

  // One driver at a time, so that finding a GPU spares loading the libraries of the rest.
  for (const driver of selection.drivers) {
    const { adapters, unavailable } = await discover(driver);
    const chosen = adapters.filter((_, index) => index === (selection.index ?? index));
    if (chosen.length === 0) {
      reasons.push(
        `${driver.name}: ${unavailable ?? `Its devices are numbered 0 to ${adapters.length - 1}.`}`,
      );
    }
    for (const adapter of chosen) {
      const missing = require.filter((feature) => !adapter.info.features.includes(feature));
      if (missing.length === 0) candidates.push(adapter);
      else reasons.push(`${driver.name}: ${adapter.info.name} lacks ${missing.join(', ')}.`);
    }
    const gpu = await openFirst('gpu');
    if (gpu) return gpu;
  }
  const device =
    (await openFirst('cpu')) ?? (await openFirst('accelerator')) ?? (await openFirst('emulated-gpu'));
  if (device) return device;

  const heading = select ? `No device can be opened for ${describe(select)}.` : 'No device can be opened.';
  const lines = reasons.length > 0 ? reasons : ['No drivers were given.'];
  throw new WarplineError('unavailable', [heading, ...lines].join('\n  '), { cause });
}
