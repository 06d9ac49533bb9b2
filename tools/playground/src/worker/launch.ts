/** Makes a launch's size and arguments from the form. */
import {
  formatOf,
  localMemory,
  sizeOf,
  toBfloat16,
  toHalf,
  type BufferView,
  type Device,
  type KernelArgument,
} from '@warpline/core';
import type { Parameter, Plan } from './plan.js';
import { testCard } from './test-card.js';
import { numbersOf } from './typed-numbers.js';

const MAX_NUMBERS = 2 ** 26;

export function dimsOf({ fields }: Plan): { global: number[]; local?: number[] } {
  const sizes = (subject: string, name: string): number[] =>
    numbersOf(subject, fields.get(name)!, 'u32', 1, 3).map(Number);
  const global = sizes('The launch size', 'global');
  if (global.includes(0))
    throw new Error(
      `The launch size is ${global.join(' by ')}, which is no work-items. Commas part its axes.`,
    );
  return fields.get('local') === 'auto' ? { global } : { global, local: sizes('The group size', 'local') };
}

/** A vector of three takes the room of four. */
export const strideOf = ({ lanes }: Parameter): number => (lanes === 3 ? 4 : lanes);

function lengthOf(plan: Plan, parameter: Parameter): number {
  const subject = `The length of ${parameter.name}`;
  const length = Number(numbersOf(subject, plan.fields.get(`${parameter.name}.length`)!, 'u32', 1)[0]);
  const most = MAX_NUMBERS / strideOf(parameter);
  if (length < 1 || length > most) throw new Error(`${subject} is ${length}. Give 1 to ${most}.`);
  return length;
}

/** Gives each number by its index among the lanes. */
function fillOf(plan: Plan, parameter: Parameter, length: number): (index: number) => number | bigint {
  const { name, dtype, lanes } = parameter;
  const text = plan.fields.get(`${name}.values`)!;
  switch (text.toLowerCase()) {
    case 'zeros':
      return () => 0;
    case 'index':
      return (index) => index;
    case 'random': {
      // Lehmer's generator, seeded by the parameter, so that a link gives the same numbers.
      let state = 123_456_789 * (1 + (plan.parameters.indexOf(parameter) % 16));
      const draw = (): number => (state = (state * 48_271) % (2 ** 31 - 1)) / 2 ** 31;
      return formatOf(dtype).category === 'float' ? draw : () => Math.floor(100 * draw());
    }
    case 'test card': {
      const [width] = dimsOf(plan).global;
      const pixels = testCard(width, Math.ceil(length / width));
      const words = new Uint32Array(pixels.buffer);
      if (lanes === 1 && (dtype === 'u32' || dtype === 'i32')) return (index) => words[index];
      const full = formatOf(dtype).category === 'float' ? 255 : 1;
      return (index) => pixels[4 * Math.floor(index / lanes) + ((index % lanes) % 4)] / full;
    }
    default: {
      const listed = numbersOf(`The buffer ${name}`, text, dtype, 1, length * lanes);
      return (index) => listed[index % listed.length];
    }
  }
}

function bufferOf(plan: Plan, parameter: Parameter, device: Device): BufferView {
  const { dtype, lanes } = parameter;
  const [length, stride] = [lengthOf(plan, parameter), strideOf(parameter)];
  const fill = fillOf(plan, parameter, length);
  const encode = dtype === 'f16' ? toHalf : dtype === 'bf16' ? toBfloat16 : undefined;
  const host = new (formatOf(encode ? 'f32' : dtype).array)(length * stride);
  const convert = dtype === 'i64' || dtype === 'u64' ? BigInt : Number;
  for (let index = 0; index < length * lanes; index++)
    host[Math.floor(index / lanes) * stride + (index % lanes)] = convert(fill(index));
  return device.upload(encode ? encode(host as Float32Array) : host, dtype);
}

function valueOf({ fields }: Plan, { name, dtype, lanes, isStruct }: Parameter): KernelArgument {
  const text = fields.get(`${name}.value`)!;
  if (!isStruct) {
    const numbers = numbersOf(`The value of ${name}`, text, dtype, lanes);
    return lanes === 1 ? numbers[0] : numbers;
  }
  try {
    return JSON.parse(text) as KernelArgument;
  } catch (cause) {
    throw new Error(`The value of ${name} is not JSON. Write its fields as in { "mass": 1 }.`, { cause });
  }
}

export function argumentsOf(plan: Plan, device: Device): Record<string, KernelArgument> {
  function argumentOf(parameter: Parameter): KernelArgument {
    switch (parameter.kind) {
      case 'value':
        return valueOf(plan, parameter);
      case 'buffer':
        return bufferOf(plan, parameter, device);
      case 'local':
        return localMemory(lengthOf(plan, parameter) * strideOf(parameter) * sizeOf(parameter.dtype));
      case 'image':
      case 'sampler':
        throw new Error(
          `The form cannot make ${parameter.name}, which is of type ${parameter.type}. ` +
            "Launch this kernel from a script, which may import '@warpline/core/image'.",
        );
    }
  }
  return Object.fromEntries(plan.parameters.map((each) => [each.name, argumentOf(each)]));
}
