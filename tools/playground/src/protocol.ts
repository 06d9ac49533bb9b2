/**
 * What the page and a sandbox say to each other. Users' code can send anything, so every report is checked against
 * these schemas, which also bound what the page has to draw.
 */
import * as v from 'valibot';

export type Language = 'c' | 'typescript';
export type DeviceName = 'webgpu' | 'simd' | 'basic' | 'checked';
export type CodeTarget = 'wgsl' | 'cuda' | 'opencl' | 'js';

/** A sample's own inputs. They are the defaults for any kernel that has a parameter named `needs`. */
export interface Preset {
  readonly needs: string;
  readonly fields: Readonly<Record<string, string>>;
  /** Whether it is drawn each frame, on WebGPU. */
  readonly live?: boolean;
}

export interface Source {
  readonly text: string;
  readonly language: Language;
  /** The one to launch, where there are several. */
  readonly kernel: string;
  /** What was typed in the form, by each field's key. */
  readonly inputs: Readonly<Record<string, string>>;
  readonly preset?: Preset;
}

export type Job =
  | { readonly kind: 'check'; readonly source: Source; readonly target?: CodeTarget }
  | { readonly kind: 'run'; readonly source: Source; readonly device: DeviceName }
  | { readonly kind: 'benchmark'; readonly device: DeviceName | 'loop' };

export const LIMITS = {
  label: 200,
  message: 10_000,
  code: 2_000_000,
  printedCharacters: 50_000,
  prints: 1000,
  views: 16,
  pictureSide: 4096,
  tableRows: 256,
  tableColumns: 17,
  series: 8,
  points: 2048,
} as const;

const text = (length: number): v.GenericSchema<string> =>
  v.pipe(
    v.string(),
    v.transform((whole) => (whole.length > length ? `${whole.slice(0, length)}…` : whole)),
  );
const list = <Item>(item: v.GenericSchema<Item>, length: number): v.GenericSchema<Item[]> =>
  v.pipe(v.array(item), v.maxLength(length));
const whole = (most: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(most));

const Label = text(LIMITS.label);
const Side = whole(LIMITS.pictureSide);
const Place = v.object({ line: whole(2 ** 31), column: whole(2 ** 31) });
const Fault = v.object({ message: text(LIMITS.message), place: v.optional(Place) });

const Field = v.object({
  key: text(LIMITS.message),
  label: Label,
  /** What a blank field means. */
  fallback: Label,
  offers: v.optional(v.picklist(['fills', 'views'])),
});
const Outline = v.object({
  kernels: list(Label, 1024),
  chosen: Label,
  hasPreset: v.boolean(),
  rows: list(v.object({ name: Label, type: Label, fields: list(Field, 3) }), 256),
});

const Picture = v.object({
  kind: v.literal('picture'),
  title: Label,
  width: Side,
  height: Side,
  pixels: v.instance(Uint8ClampedArray<ArrayBuffer>),
});
const Table = v.object({
  kind: v.literal('table'),
  title: Label,
  headings: list(Label, LIMITS.tableColumns),
  rows: list(list(text(32), LIMITS.tableColumns), LIMITS.tableRows),
});
const Numbers = list(v.union([v.number(), v.nan()]), LIMITS.points);
const Plot = v.object({
  kind: v.literal('plot'),
  title: Label,
  series: list(v.object({ name: Label, x: Numbers, y: Numbers, dots: v.boolean() }), LIMITS.series),
});

export const Report = v.variant('kind', [
  Picture,
  Table,
  Plot,
  v.object({ kind: v.literal('started') }),
  /** A script has no outline. */
  v.object({ kind: v.literal('outline'), outline: v.optional(Outline) }),
  v.object({ kind: v.literal('code'), text: text(LIMITS.code) }),
  v.object({ kind: v.literal('status'), text: text(LIMITS.message) }),
  v.object({ kind: v.literal('print'), text: text(LIMITS.printedCharacters + 1) }),
  v.object({ kind: v.literal('live'), width: Side, height: Side }),
  v.object({ kind: v.literal('speed'), side: whole(2 ** 16), gflops: v.number() }),
  /** A job `lingers` if it may have left timers or promises behind, as any script may. */
  v.object({ kind: v.literal('done'), lingers: v.boolean() }),
  v.object({ kind: v.literal('failed'), fault: Fault, lingers: v.boolean() }),
]);

/** Both count from 1, in the editor's text. */
export type Place = v.InferOutput<typeof Place>;
export type Fault = v.InferOutput<typeof Fault>;
export type Field = v.InferOutput<typeof Field>;
export type Outline = v.InferOutput<typeof Outline>;
export type Picture = v.InferOutput<typeof Picture>;
export type Table = v.InferOutput<typeof Table>;
export type Plot = v.InferOutput<typeof Plot>;
export type View = Picture | Table | Plot;
export type Report = v.InferOutput<typeof Report>;
