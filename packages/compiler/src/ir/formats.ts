/** Every number format, for the compiler, core, the drivers and the command. A size says nothing of a float's format. */

export type IntegerName = 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64';
export type FloatName = 'f16' | 'bf16' | 'f32' | 'f64';
export type NumberName = IntegerName | FloatName;

export interface NumberFormat {
  readonly category: 'signed' | 'unsigned' | 'float';
  readonly size: number;
  /** Both are 0 for an integer. The fraction is the mantissa without its leading 1. */
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** What holds its bits where there is no such type, as on the host. */
  readonly storage: NumberName;
  /** What arithmetic on it is done in where there is none of its own. It holds every value exactly. */
  readonly compute: NumberName;
  /** In OpenCL C, in CUDA C++, and before `Array` in JavaScript. WGSL's names are the table's keys. Only our own OpenCL C has `bf16`. */
  readonly c: string;
  readonly cuda: string;
  readonly js: `${'Int' | 'Uint'}${8 | 16 | 32}` | `Big${'Int' | 'Uint'}64` | `Float${32 | 64}`;
}

type Row = readonly [
  size: number,
  exponentBits: number,
  storage: NumberName,
  compute: NumberName,
  c: string,
  cuda: string,
  js: NumberFormat['js'],
];

// CUDA's plain `char` and `long` follow the host, which may make them unsigned and 32 bits.
// prettier-ignore
const ROWS: Readonly<Record<NumberName, Row>> = {
  i8:   [1,  0, 'i8',  'i32', 'char',   'signed char',        'Int8'],
  u8:   [1,  0, 'u8',  'u32', 'uchar',  'unsigned char',      'Uint8'],
  i16:  [2,  0, 'i16', 'i32', 'short',  'short',              'Int16'],
  u16:  [2,  0, 'u16', 'u32', 'ushort', 'unsigned short',     'Uint16'],
  i32:  [4,  0, 'i32', 'i32', 'int',    'int',                'Int32'],
  u32:  [4,  0, 'u32', 'u32', 'uint',   'unsigned',           'Uint32'],
  i64:  [8,  0, 'i64', 'i64', 'long',   'long long',          'BigInt64'],
  u64:  [8,  0, 'u64', 'u64', 'ulong',  'unsigned long long', 'BigUint64'],
  f16:  [2,  5, 'u16', 'f32', 'half',   'unsigned short',     'Uint16'],
  bf16: [2,  8, 'u16', 'f32', 'bf16',   'unsigned short',     'Uint16'],
  f32:  [4,  8, 'f32', 'f32', 'float',  'float',              'Float32'],
  f64:  [8, 11, 'f64', 'f64', 'double', 'double',             'Float64'],
};

export const NUMBER_NAMES = Object.keys(ROWS) as readonly NumberName[];

export const FORMATS = Object.fromEntries(
  NUMBER_NAMES.map((name) => {
    const [size, exponentBits, storage, compute, c, cuda, js] = ROWS[name];
    const category = exponentBits ? 'float' : name.startsWith('i') ? 'signed' : 'unsigned';
    const fractionBits = exponentBits && 8 * size - 1 - exponentBits;
    return [name, { category, size, exponentBits, fractionBits, storage, compute, c, cuda, js }];
  }),
) as Readonly<Record<NumberName, NumberFormat>>;

export function biasOf({ exponentBits }: NumberFormat): number {
  return (1 << (exponentBits - 1)) - 1;
}

/** The bit patterns of a float's sign, its least normal number, infinity, and the NaN that a constant stands for. */
export function patternsOf({
  size,
  fractionBits,
}: NumberFormat): Record<'sign' | 'normal' | 'infinity' | 'nan', bigint> {
  const sign = 1n << BigInt(8 * size - 1);
  const normal = 1n << BigInt(fractionBits);
  return { sign, normal, infinity: sign - normal, nan: sign - normal / 2n };
}

/** Whether every value of `inner` is one of the float `outer`. */
export function holdsExactly(outer: NumberFormat, inner: NumberFormat): boolean {
  return inner.category === 'float'
    ? inner.exponentBits <= outer.exponentBits && inner.fractionBits <= outer.fractionBits
    : 8 * inner.size <= outer.fractionBits + 1;
}

const double = new DataView(new ArrayBuffer(8));

/** The bits of the value nearest to `value`, ties to even, in a float format that is stored as an integer. */
export function encodeFloat(format: NumberFormat, value: number): number {
  const { size, exponentBits, fractionBits } = format;
  const bias = biasOf(format);
  const infinity = ((1 << exponentBits) - 1) << fractionBits;
  if (Number.isNaN(value)) return infinity | (1 << (fractionBits - 1));
  double.setFloat64(0, value);
  const high = double.getUint32(0);
  const sign = (high >>> 31) << (8 * size - 1);
  const exponent = Math.max(((high >>> 20) & 0x7ff) - 1023, 1 - bias);
  if (exponent > bias) return sign | infinity;
  // Adding a number whose last place is the result's makes the hardware round, and leaves the mantissa in its low word.
  double.setUint32(0, (exponent - fractionBits + 52 + 1023) << 20);
  double.setUint32(4, 0);
  double.setFloat64(0, double.getFloat64(0) + Math.abs(value));
  return sign | (((exponent + bias - 1) << fractionBits) + double.getUint32(4));
}

/** Undoes `encodeFloat`. */
export function decodeFloat(format: NumberFormat, bits: number): number {
  const { size, exponentBits, fractionBits } = format;
  const [one, top] = [1 << fractionBits, (1 << exponentBits) - 1];
  const [fraction, exponent] = [bits & (one - 1), (bits >> fractionBits) & top];
  const sign = bits >> (8 * size - 1) ? -1 : 1;
  if (exponent === top) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? one + fraction : 2 * fraction) * 2 ** (exponent - biasOf(format) - fractionBits);
}

/** The nearest value of a float format, ties to even. */
export function roundFloat(format: NumberFormat, value: number): number {
  if (format === FORMATS.f64) return value;
  return format === FORMATS.f32 ? Math.fround(value) : decodeFloat(format, encodeFloat(format, value));
}
