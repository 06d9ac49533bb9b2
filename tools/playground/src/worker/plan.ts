/** The form for a kernel's inputs, and what each field means when it is left blank. */
import {
  DTYPE_NAMES,
  formatOf,
  sizeOf,
  type Dtype,
  type Kernel,
  type KernelParameterInfo,
} from '@warpline/core';
import { translate } from '@warpline/core/translate';
import type { Field, Outline, Source } from '../protocol.js';
import { wordsOf } from './typed-numbers.js';

export interface Parameter extends KernelParameterInfo {
  /** That of a lane. A struct counts as bytes. */
  readonly dtype: Dtype;
  readonly lanes: number;
  readonly isStruct: boolean;
}

export interface Plan {
  readonly kernel: Kernel;
  readonly parameters: readonly Parameter[];
  readonly outline: Outline;
  /** The text of every field: `global`, `local`, and for a parameter such as `x.length`. */
  readonly fields: ReadonlyMap<string, string>;
  readonly live: boolean;
}

const HEIGHT = /^(h|ny|height|rows)$/i;
const SIDE = /^([nmkw]|nx|len|width|cols|columns|ld[a-z]|num.*|.*(length|count|size))$/i;
const USES_GROUPS = /barrier|localArray|\blocal\(|\.group[A-Z]|get_(local|group)_/;
const FIXES_GROUPS = /reqd_work_group_size|\blocal\s*:/;

const isReadOnly = ({ type }: KernelParameterInfo): boolean => /\bconst(ant)?\b.*\*/.test(type);

/** By its translation, which has its helpers and no other kernel. Where there is none, the launch will say why. */
function readsSecondAxis(kernel: Kernel): boolean {
  try {
    return /\bget_group_id\(1\)/.test(translate(kernel, 'opencl'));
  } catch {
    return false;
  }
}

function describe(parameter: KernelParameterInfo): Parameter {
  const words = parameter.type.split(/\W+/);
  for (const dtype of /\b(struct|union)\b/.test(parameter.type) ? [] : DTYPE_NAMES) {
    const pattern = new RegExp(`^${formatOf(dtype).typeName}(2|3|4|8|16)?$`);
    const found = words.map((word) => pattern.exec(word)).find(Boolean);
    if (found) return { ...parameter, dtype, lanes: Number(found[1] ?? 1), isStruct: false };
  }
  return { ...parameter, dtype: 'u8', lanes: 1, isStruct: true };
}

/** A size that is half typed is refused at the launch. Here it only has to give some defaults. */
function roughSizes(text: string, otherwise: number): number[] {
  const sizes = wordsOf(text).map(Number);
  return sizes.length > 0 && sizes.every((size) => size >= 1) ? sizes : [otherwise];
}

function usualValue({ name, dtype, lanes, isStruct }: Parameter, global: readonly number[]): string {
  if (isStruct) return '{}';
  const size = HEIGHT.test(name) ? (global[1] ?? global[0]) : SIDE.test(name) ? global[0] : 1;
  return Array(lanes)
    .fill(formatOf(dtype).category === 'float' ? 0.5 : Math.min(size, 2 ** (8 * sizeOf(dtype) - 1) - 1))
    .join(', ');
}

export function planLaunch(kernels: ReadonlyMap<string, Kernel>, source: Source): Plan {
  const { text, inputs } = source;
  const chosen = kernels.has(source.kernel) ? source.kernel : [...kernels.keys()][0];
  const kernel = kernels.get(chosen)!;
  const parameters = kernel.params.map(describe);
  const preset = parameters.some(({ name }) => name === source.preset?.needs) ? source.preset : undefined;

  const fields = new Map<string, string>();
  function field(name: string, label: string, usual: string | number, offers?: Field['offers']): Field {
    const key = `${chosen} ${name}`;
    const fallback = preset?.fields[name] ?? String(usual);
    fields.set(name, inputs[key]?.trim() || fallback);
    return { key, label, fallback, offers };
  }

  const globalField = field('global', 'Work-items', readsSecondAxis(kernel) ? '16, 16' : 256);
  const global = roughSizes(fields.get('global')!, 256);
  const usualGroup = (global.length > 1 ? [16, 16] : [64]).map((size, axis) =>
    global[axis] % size === 0 ? size : global[axis],
  );
  const choosesGroups = USES_GROUPS.test(text) && !FIXES_GROUPS.test(text);
  const localField = field('local', 'In a group', choosesGroups ? usualGroup.join(', ') : 'auto');
  const [items, groupItems] = [global, roughSizes(fields.get('local')!, 256)].map((sizes) =>
    sizes.reduce((product, size) => product * size),
  );

  // Where none is marked as an input, the last of several is taken to be the output.
  const buffers = parameters.filter(({ kind }) => kind === 'buffer');
  const isInput = (each: Parameter): boolean =>
    buffers.some(isReadOnly) ? isReadOnly(each) : buffers.length === 1 || each !== buffers.at(-1);

  function fieldsOf(parameter: Parameter): Field[] {
    const { name, kind, lanes, isStruct } = parameter;
    const [unit, scale] = isStruct ? ['Bytes', 64] : ['Length', 1];
    switch (kind) {
      case 'value':
        return [
          field(`${name}.value`, isStruct ? 'Fields, as JSON' : 'Value', usualValue(parameter, global)),
        ];
      case 'local':
        return [field(`${name}.length`, unit, groupItems * scale)];
      case 'buffer': {
        const values = field(
          `${name}.values`,
          'Values',
          isInput(parameter) && !isStruct ? 'index' : 'zeros',
          'fills',
        );
        const listed = /\d/.test(fields.get(`${name}.values`)!)
          ? wordsOf(fields.get(`${name}.values`)!).length
          : 0;
        const length = field(
          `${name}.length`,
          unit,
          listed > lanes ? Math.ceil(listed / lanes) : items * scale,
        );
        return [length, values, field(`${name}.show`, 'Show as', 'table', 'views')];
      }
      case 'image':
      case 'sampler':
        return [];
    }
  }

  const rows = [
    { name: 'Launch', type: 'one to three axes', fields: [globalField, localField] },
    ...parameters.map((each) => ({ name: each.name, type: each.type, fields: fieldsOf(each) })),
  ];
  const outline = { kernels: [...kernels.keys()], chosen, hasPreset: Boolean(preset), rows };
  return { kernel, parameters, outline, fields, live: Boolean(preset?.live) };
}
