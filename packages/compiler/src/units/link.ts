/** Makes one program of several translation units, each with its own macros, types and `static` names. */
import { readProgram } from '../compile.js';
import type { Meaning } from '../front/c/check/context.js';
import { checkProgram } from '../front/c/check/program.js';
import { declareUnit, type DeclaredUnit, type ParsedProgram } from '../front/c/index.js';
import type { FunctionDefinition } from '../ir/statements.js';
import type { CompiledProgram } from '../kernel-interface.js';
import type { LanguageProfile, SourceOptions } from '../options.js';
import { assumeConstant, importConstant } from './link-constants.js';
import { ExportedFunctions, forward } from './link-functions.js';

/** One file of OpenCL C, with all that its meaning depends on but the device. */
export interface SourceUnit extends SourceOptions {
  readonly source: string;
}

/** In C, one `static` declaration hides a name, whatever the others say. */
function staticNames({ tree }: DeclaredUnit): Set<string | undefined> {
  const nodes = tree.filter(({ specifiers }) => specifiers.storage === 'static');
  const items = nodes.flatMap((node) =>
    node.kind === 'function' ? [{ declarator: node.declarator }] : node.items,
  );
  return new Set(items.map(({ declarator }) => declarator.name));
}

function exportsOf(units: readonly DeclaredUnit[]): {
  functions: ExportedFunctions;
  constants: Map<string, Meaning[]>;
} {
  const functions = new ExportedFunctions();
  const constants = new Map<string, Meaning[]>();
  for (const each of units) {
    const hidden = staticNames(each);
    for (const defined of each.defined) {
      const { kernel, definition } = defined.declared;
      if (kernel || !hidden.has(definition.name)) functions.add(defined);
    }
    const items = each.tree.flatMap((node) => (node.kind === 'function' ? [] : node.items));
    for (const { declarator, initializer } of items) {
      const name = declarator.name!;
      if (initializer && !hidden.has(name))
        constants.set(name, [...(constants.get(name) ?? []), each.unit.scope.own(name)!]);
    }
  }
  return { functions, constants };
}

function linkUnits(
  sources: readonly SourceUnit[],
  profile: LanguageProfile,
  partial: boolean,
): ParsedProgram {
  const units = sources.map((each) => declareUnit(each.source, { ...each, profile }));
  const { functions, constants } = exportsOf(units);

  for (const { unit } of units) {
    unit.isDefinedByAnother = (prototype) => functions.match(prototype) !== undefined;
    unit.findExternal = (name, span) => {
      const declared = unit.externalObjects.get(name);
      if (!declared) return undefined;
      if (partial && !constants.has(name)) return assumeConstant(unit, name, declared, span);
      return importConstant(name, declared, constants.get(name) ?? [], span);
    };
  }

  const linkFunctions = (): FunctionDefinition[] =>
    units.flatMap(({ unit }) =>
      [...unit.externalFunctions].flatMap((prototype) => {
        const target = functions.find(prototype);
        if (target) forward(prototype, target, unit);
        return target || partial ? [prototype.definition] : [];
      }),
    );
  const defined = units.flatMap((each) => each.defined);
  return { ...checkProgram(defined, linkFunctions), warnings: units.flatMap((each) => each.warnings()) };
}

/** As `compile`, for units that use one another's functions and constants. */
export function link(units: readonly SourceUnit[], profile: LanguageProfile): CompiledProgram {
  return readProgram((each) => linkUnits(units, each, false), profile);
}

/** Throws what `link` would, except for names that no unit defines. Returns the warnings. */
export function checkUnits(units: readonly SourceUnit[], profile: LanguageProfile): readonly string[] {
  return readProgram((each) => linkUnits(units, each, true), profile).warnings;
}
