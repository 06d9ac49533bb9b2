/** Separate compile and link. An object keeps its source, so linking is the same on every driver. */
import type { SourceOptions } from '@warpline/compiler';
import { checkUnits, link, type SourceUnit } from '@warpline/compiler/unstable/units';
import type { Device } from '../device.js';
import { describe, invalidArgument } from '../errors.js';
import { callCompiler } from '../launch/variant.js';
import { checkOptions } from '../options.js';
import { PRINT_OPTIONS, type PrintOptions } from '../print/print-buffer.js';
import { Program } from '../program.js';
import { contextOf } from './device-context.js';
import { SourceRecipe } from './source-program.js';
import { captureUnit, SOURCE_OPTIONS } from './source-unit.js';

/** Checked source that may use what it does not define, or a library of such. It links on any device. */
export class ProgramObject {
  /** Warnings about its source. */
  readonly buildLog: string;
  /** @internal */
  readonly units: readonly SourceUnit[];

  /** @internal */
  constructor(device: Device, units: readonly SourceUnit[]) {
    this.units = units;
    this.buildLog = callCompiler(() => checkUnits(units, device.info)).join('\n');
  }
}

/** An object that is reached twice, as through two libraries, counts once. */
function unitsOf(objects: readonly ProgramObject[], operation: string): SourceUnit[] {
  const given: unknown = objects;
  if (!Array.isArray(given) || given.length === 0 || !given.every((each) => each instanceof ProgramObject)) {
    throw invalidArgument(
      `${operation}: the objects are ${describe(objects)}. Pass an array of one or more from compileObject() or linkLibrary().`,
    );
  }
  return [...new Set(objects.flatMap(({ units }) => units))];
}

/** @internal */
export function linkedRecipe(units: readonly SourceUnit[], print?: PrintOptions): SourceRecipe {
  return new SourceRecipe(units, (profile) => callCompiler(() => link(units, profile)), print);
}

/** As `clCompileProgram`: checks one source with its own options, and throws a located `compile` error. */
export function compileObject(device: Device, source: string, options?: SourceOptions): ProgramObject {
  contextOf(device, 'compileObject');
  checkOptions('compileObject', options, SOURCE_OPTIONS);
  return new ProgramObject(device, [captureUnit(source, options, device)]);
}

/** As `clLinkProgram` with `-create-library`: joins objects into one, which may still lack definitions. */
export function linkLibrary(device: Device, objects: readonly ProgramObject[]): ProgramObject {
  contextOf(device, 'linkLibrary');
  return new ProgramObject(device, unitsOf(objects, 'linkLibrary'));
}

/**
 * As `clLinkProgram`: a program with the kernels of all the objects. A name that is undefined, defined twice or
 * declared with other types is a located `compile` error.
 *
 * @example
 * const library = compileObject(device, 'float twice(float x) { return 2 * x; }');
 * const main = compileObject(device, 'float twice(float); kernel void k(global float *x) { *x = twice(*x); }');
 * const kernel = linkProgram(device, [main, library]).createKernel('k');
 */
export function linkProgram(
  device: Device,
  objects: readonly ProgramObject[],
  options?: PrintOptions,
): Program {
  const context = contextOf(device, 'linkProgram');
  checkOptions('linkProgram', options, PRINT_OPTIONS);
  return new Program(linkedRecipe(unitsOf(objects, 'linkProgram'), options), context);
}
