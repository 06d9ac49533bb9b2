import type { Device } from '../device.js';
import { describe, invalidArgument, WarplineError } from '../errors.js';
import { Variant } from '../launch/variant.js';
import { checkOptions } from '../options.js';
import { PRINT_OPTIONS, type PrintOptions } from '../print/print-buffer.js';
import { Program } from '../program.js';
import { contextOf } from './device-context.js';
import { linkedRecipe } from './link.js';
import { decodeProgram, encodeProgram } from './program-file.js';
import { SourceRecipe } from './source-program.js';

/**
 * A program's source, includes and options, with the vendor's binaries of the kernels that have been launched or
 * prepared so far. Every later release loads it, on any device.
 *
 * @example
 * await device.prepare(kernel, dims, args);
 * await writeFile('saxpy.bin', await saveProgram(program));
 */
export async function saveProgram(program: Program): Promise<Uint8Array<ArrayBuffer>> {
  if (!(program instanceof Program)) {
    throw invalidArgument(`saveProgram: the program is ${describe(program)}. Pass one from createProgram().`);
  }
  program.assertLive();
  const { recipe, builds } = program;
  if (!(recipe instanceof SourceRecipe)) {
    throw new WarplineError(
      'unsupported',
      'saveProgram: a native program cannot be saved. Keep its code instead.',
    );
  }
  // Throws now what `loadProgram` would, for a program that no device has seen.
  if (builds.length === 0) recipe.outline();
  const variants = builds.flatMap(({ held }) => held).filter((code) => code instanceof Variant);
  await Promise.all(variants.map(({ compiled }) => compiled));
  return encodeProgram({
    units: recipe.units,
    binaries: new Map(builds.flatMap(({ record }) => [...record.binaries])),
  });
}

/**
 * The program that `saveProgram` wrote. A kernel is compiled again from the embedded source when its binary is
 * missing, or was made for another device, driver or release. Binaries are machine code: load only what you trust.
 */
export function loadProgram(
  device: Device,
  saved: Uint8Array | ArrayBuffer,
  options?: PrintOptions,
): Program {
  const context = contextOf(device, 'loadProgram');
  checkOptions('loadProgram', options, PRINT_OPTIONS);
  if (!(saved instanceof Uint8Array || saved instanceof ArrayBuffer)) {
    throw invalidArgument(
      `loadProgram: the bytes are ${describe(saved)}. Pass a Uint8Array or an ArrayBuffer.`,
    );
  }
  const { units, binaries } = decodeProgram(
    new Uint8Array(saved instanceof ArrayBuffer ? saved.slice(0) : saved),
  );
  const program = new Program(linkedRecipe(units, options), context);
  for (const [key, binary] of binaries) program.builds[0]!.record.offered.set(key, new Uint8Array(binary));
  return program;
}
