/** Numbers as pictures, plots and tables, cut to what the page will draw. */
import { formatOf, fromBfloat16, fromHalf, type Dtype, type HostArray } from '@warpline/core';
import { LIMITS, type Picture, type Plot, type Table } from '../protocol.js';

export type Numbers = ArrayLike<number | bigint>;

export interface Column {
  readonly name: string;
  readonly dtype: Dtype;
  readonly values: Numbers;
}

/** From the least value to the greatest, ever lighter. */
const RAMP = [
  [0, 0, 8],
  [70, 16, 110],
  [185, 55, 90],
  [248, 140, 20],
  [252, 252, 190],
];

function round(value: number, digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 10 ** digits) ? rounded.toExponential() : String(rounded);
}

export function decode(host: HostArray, dtype: Dtype): Numbers {
  if (dtype === 'f16') return fromHalf(host as Uint16Array);
  return dtype === 'bf16' ? fromBfloat16(host as Uint16Array) : host;
}

function blankPicture(title: string, width: number, height: number): Picture {
  if (Math.min(width, height) < 1 || Math.max(width, height) > LIMITS.pictureSide)
    throw new Error(
      `A picture has 1 to ${LIMITS.pictureSide} pixels a side, but this is ${width}×${height}.`,
    );
  return {
    kind: 'picture',
    title,
    width,
    height,
    pixels: new Uint8ClampedArray(4 * width * height).fill(255),
  };
}

/** Red, green, blue and perhaps alpha: floats up to 1, or integers up to 255. */
export function colorPicture({ name, dtype, values }: Column, width: number, channels: number): Picture {
  const picture = blankPicture(name, width, Math.floor(values.length / channels / width));
  const scale = formatOf(dtype).category === 'float' ? 255 : 1;
  for (let pixel = 0; pixel < width * picture.height; pixel++) {
    for (let channel = 0; channel < channels; channel++)
      picture.pixels[4 * pixel + channel] = scale * Number(values[pixel * channels + channel]);
  }
  return picture;
}

/** What is not finite is left clear. */
export function rampPicture({ name, values }: Column, width: number): Picture {
  const picture = blankPicture(name, width, Math.floor(values.length / width));
  const numbers = Float64Array.from({ length: width * picture.height }, (_, at) => Number(values[at]));
  const finite = numbers.filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const most = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  numbers.forEach((value, pixel) => {
    if (!Number.isFinite(value)) return void (picture.pixels[4 * pixel + 3] = 0);
    const along = ((value - least) / (most - least) || 0) * (RAMP.length - 1);
    const step = Math.min(Math.floor(along), RAMP.length - 2);
    for (let channel = 0; channel < 3; channel++) {
      const from = RAMP[step][channel];
      picture.pixels[4 * pixel + channel] = from + (along - step) * (RAMP[step + 1][channel] - from);
    }
  });
  const range = `from ${round(least, 4)} to ${round(most, 4)}`;
  return { ...picture, title: name ? `${name}, ${range}` : `Values ${range}` };
}

/** All of them, or the least and the greatest of each stretch, so that no peak is lost. */
function indicesToDraw(values: Numbers): number[] {
  if (values.length <= LIMITS.points) return Array.from(values, (_, index) => index);
  const stretch = Math.ceil(values.length / (LIMITS.points / 2));
  const indices: number[] = [];
  for (let start = 0; start < values.length; start += stretch) {
    let [least, most] = [start, start];
    for (let at = start; at < Math.min(start + stretch, values.length); at++) {
      if (values[at] < values[least]) least = at;
      if (values[at] > values[most]) most = at;
    }
    indices.push(Math.min(least, most), Math.max(least, most));
  }
  return indices;
}

export function plotOf(
  title: string,
  columns: readonly Column[],
  x?: Numbers,
  dots: readonly string[] = [],
): Plot {
  if (columns.length > LIMITS.series)
    throw new Error(`A plot has up to ${LIMITS.series} series, but this has ${columns.length}.`);
  const series = columns.map(({ name, values }) => {
    const indices = indicesToDraw(values);
    const [across, up] = [x, values].map((axis) => indices.map((at) => Number(axis ? axis[at] : at)));
    return { name, x: across, y: up, dots: dots.includes(name) };
  });
  return { kind: 'plot', title, series };
}

/** With as many digits as its dtype holds. */
function spell(value: number | bigint | undefined, dtype: Dtype): string {
  if (Object.is(value, -0)) return '-0';
  const digits = ({ f32: 7, f16: 4, bf16: 3 } as Partial<Record<Dtype, number>>)[dtype];
  return typeof value === 'number' && digits ? round(value, digits) : String(value ?? '');
}

export function tablesOf(columns: readonly Column[]): Table[] {
  const room = LIMITS.tableColumns - 1;
  return Array.from({ length: Math.ceil(columns.length / room) }, (_, table) => {
    const part = columns.slice(table * room, (table + 1) * room);
    const length = Math.max(...part.map(({ values }) => values.length));
    const rows = Array.from({ length: Math.min(length, LIMITS.tableRows) }, (_, row) => [
      String(row),
      ...part.map(({ values, dtype }) => spell(values[row], dtype)),
    ]);
    const title = length > rows.length ? `The first ${rows.length} of ${length.toLocaleString('en')}` : '';
    return { kind: 'table', title, headings: ['Index', ...part.map(({ name }) => name)], rows };
  });
}
