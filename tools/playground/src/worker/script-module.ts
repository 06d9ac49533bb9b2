/** The module `playground`. Bad arguments throw before anything is awaited, so that the stack has the user's line. */
import { NdArray } from '@warpline/array';
import { BufferView, formatOf, type Device } from '@warpline/core';
import type * as Playground from 'playground';
import { show } from './reports.js';
import { colorPicture, decode, plotOf, rampPicture, type Column } from './views.js';

const isOnDevice = (values: unknown): values is NdArray | BufferView =>
  values instanceof NdArray || values instanceof BufferView;
const isValues = (values: unknown): values is Playground.Values =>
  isOnDevice(values) || Array.isArray(values) || ArrayBuffer.isView(values);
const lengthOf = (values: Playground.Values): number =>
  values instanceof NdArray ? values.size : values.length;

function check(subject: string, values: unknown): void {
  if (!isValues(values)) throw new Error(`${subject} is not an array, a buffer or a list of numbers.`);
  const at = Array.isArray(values) ? values.findIndex((each) => !/number|bigint/.test(typeof each)) : -1;
  if (at >= 0) throw new Error(`${subject} has something other than a number at index ${at}.`);
  if (isOnDevice(values) && formatOf(values.dtype).component !== values.dtype)
    throw new Error(`${subject} is complex. Take abs(), real() or imag() of it.`);
}

async function read(name: string, values: Playground.Values): Promise<Column> {
  if (!isOnDevice(values)) return { name, dtype: 'f64', values };
  return { name, dtype: values.dtype, values: decode(await values.read(), values.dtype) };
}

const picture: typeof Playground.picture = async (values, { title = '' } = {}) => {
  check('picture: its argument', values);
  const shape = values instanceof NdArray ? values.shape : [lengthOf(values)];
  const [, width, channels] = shape;
  if (shape.length !== 2 && !(shape.length === 3 && (channels === 3 || channels === 4)))
    throw new Error(
      `picture: the shape is [${shape.join(', ')}]. Give [height, width] or [height, width, 3 or 4].`,
    );
  const column = await read(String(title), values);
  show(channels ? colorPicture(column, width, channels) : rampPicture(column, width));
};

const plot: typeof Playground.plot = async (series, { title = '', x, dots } = {}) => {
  const named = isValues(series) ? [['values', series] as const] : Object.entries(series ?? {});
  if (named.length === 0)
    throw new Error('plot: there is nothing to draw. Give an array, or several by name.');
  if (x !== undefined) check('plot: x', x);
  for (const [name, values] of named) {
    check(`plot: ${name}`, values);
    if (x && lengthOf(x) !== lengthOf(values))
      throw new Error(`plot: ${name} has ${lengthOf(values)} values, but x has ${lengthOf(x)}.`);
  }
  const [across, columns] = await Promise.all([
    x && read('x', x),
    Promise.all(named.map(([name, values]) => read(name, values))),
  ]);
  show(plotOf(String(title), columns, across?.values, dots));
};

export function scriptModule(device?: Device): Partial<typeof Playground> {
  return { device, picture, plot };
}
