/** The functions of OpenCL C that translated kernels call. Each is named `wl_…`, and is included only if it is used. */
import { biasOf, FORMATS } from '../../ir/formats.js';
import { floatLiteral } from './forms.js';

const FIXED: Readonly<Record<string, string>> = {
  // Taking away the nearest multiple of 2³² is exact, and leaves NaN of what is not finite.
  wl_wrap_float: `uint wl_wrap_float(float x) {
    float rest = x - 0x1p32f * rint(x * 0x1p-32f), size = fabs(rest);
    return size < 0x1p31f ? (int)rest : (int)(size == 0x1p31f) << 31;
  }`,
  wl_wrap_double: `uint wl_wrap_double(double x) {
    ulong bits = as_ulong(x), mantissa = bits & 0xfffffffffffffUL | 0x10000000000000UL;
    int shift = (int)(bits >> 52 & 2047) - 1075;
    uint size = shift < -52 | shift > 31 ? 0 : (uint)(shift < 0 ? mantissa >> -shift : mantissa << shift);
    return (long)bits < 0 ? -size : size;
  }`,
  wl_round_to_odd: `float wl_round_to_odd(double x) {
    float nearest = x;
    uint bits = as_uint(nearest) - (fabs((double)nearest) > fabs(x));
    return as_float(bits | nearest != x);
  }`,
  // To the 53 bits of a double, ties to even.
  wl_round_ulong: `ulong wl_round_ulong(ulong x) {
    uint top = (uint)(x >> 53);
    if (top != 0) {
      uint dropped = 32 - clz(top);
      x = (x + (1u << (dropped - 1)) - 1 + ((uint)x >> dropped & 1)) >> dropped << dropped;
    }
    return x;
  }`,
  wl_round_long: `long wl_round_long(long x) {
    if ((uint)(x >> 32) + 0x200000 >= 0x400000) {
      long size = wl_round_ulong(abs(x));
      x = x < 0 ? -size : size;
    }
    return x;
  }`,
  wl_divide: `ulong wl_divide(ulong a, ulong b) {
    if ((a | b) >> 32 == 0) return (uint)a / (uint)b;
    return a / b;
  }`,
  wl_multiply_capped:
    'uint wl_multiply_capped(uint a, uint b) { return mul_hi(a, b) != 0 ? 0xffffffff : a * b; }',
  // The test keeps a compiler from fusing the product into a sum, which would skip its rounding.
  wl_product: `double wl_product(double a, double b) {
    double product = a * b;
    return isnan(product) ? ${floatLiteral(NaN, 'double')} : product;
  }`,
  // Multiplying is exact up to 2⁵³, and a square is rounded once, which `pow` does not promise.
  wl_power_exactly: `double wl_power_exactly(double base, double exponent) {
    if (exponent == 2) return wl_product(base, base);
    double result = 0x1p54, count = fabs(exponent);
    if (base == trunc(base) & count == trunc(count) & count < 64) {
      result = 1;
      for (int turn = 0; turn < (int)count; turn++) result *= base;
    }
    if (fabs(result) <= 0x1p53) return exponent < 0 ? 1 / result : result;
    if (base == 2 & count == trunc(count)) return ldexp(1.0, (int)clamp(exponent, -2000.0, 2000.0));
    return wl_power_double(base, exponent);
  }`,
  // Threefry-2x32 with 20 rounds, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".
  wl_random: `uint2 wl_random(uint seed, uint draw) {
    uint row = (uint)get_global_id(1) + (uint)get_global_id(2) * (uint)get_global_size(1);
    uint k0 = seed, k1 = row, k2 = k0 ^ k1 ^ 0x1bd11bda, x = (uint)get_global_id(0) + k0, y = draw + k1;
    ${[1, 2, 3, 4, 5]
      .map((step) => {
        const rounds = (step % 2 ? [13, 15, 26, 6] : [17, 29, 16, 24]).map(
          (turn) => `x += y; y = (y << ${turn} | y >> ${32 - turn}) ^ x;`,
        );
        return `${rounds.join(' ')} x += k${step % 3}; y += k${(step + 1) % 3} + ${step};`;
      })
      .join('\n')}
    return (uint2)(x, y);
  }`,
  wl_random_float:
    'float wl_random_float(uint seed, uint draw) { return (wl_random(seed, draw).x >> 8) * 0x1p-24f; }',
  wl_random_double: `double wl_random_double(uint seed, uint draw) {
    uint2 bits = wl_random(seed, draw);
    return (upsample(bits.x, bits.y) >> 11) * 0x1p-53;
  }`,
};

function power(type: string, name: string): string {
  if (type.startsWith('u'))
    return `${type} ${name}(${type} base, uint count) {
      ${type} result = 1;
      for (; count != 0; count >>= 1, base *= base) if (count & 1) result *= base;
      return result;
    }`;
  return `${type} ${name}(${type} base, ${type} exponent) {
    return fabs(base) == 1 & !isfinite(exponent) ? ${floatLiteral(NaN, type)} : pow(base, exponent);
  }`;
}

/** The low 64 bits of the whole part. */
function wrapLong(type: string, name: string): string {
  const [bits, format] =
    type === 'float' ? (['uint', FORMATS.f32] as const) : (['ulong', FORMATS.f64] as const);
  const { exponentBits, fractionBits } = format;
  return `ulong ${name}(${type} x) {
    ${bits} bits = as_${bits}(x), one = (${bits})1 << ${fractionBits};
    ulong mantissa = bits & (one - 1) | one;
    int shift = (int)(bits >> ${fractionBits} & ${2 ** exponentBits - 1}) - ${biasOf(format) + fractionBits};
    ulong size = shift < -${fractionBits} | shift > 63 ? 0 : shift < 0 ? mantissa >> -shift : mantissa << shift;
    return bits >> ${exponentBits + fractionBits} ? -size : size;
  }`;
}

function extreme(type: string, name: string, operation: string): string {
  const bits = type === 'float' ? 'uint' : 'ulong';
  const [beats, zero] = operation === 'min' ? ['<', '|'] : ['>', '&'];
  return `${type} ${name}(${type} a, ${type} b) {
    return a == b ? as_${type}(as_${bits}(a) ${zero} as_${bits}(b)) : a ${beats} b | isnan(a) ? a : b;
  }`;
}

/** Each subgroup's result goes through `parts`, and they are combined in order, so that a sum repeats. */
function overGroup(type: string, name: string, action: string, operation: string): string {
  const isScan = action !== 'reduce';
  const next = operation === 'add' ? 'result + parts[part]' : `${operation}(result, parts[part])`;
  return `${type} ${name}(${type} x, local ${type} *parts) {
    ${type} own = sub_group_reduce_${operation}(x);
    if (get_sub_group_local_id() == 0) parts[get_sub_group_id()] = own;
    barrier(1);
    ${type} result = ${isScan ? '0' : 'parts[0]'};
    for (uint part = ${isScan ? '0; part < get_sub_group_id()' : '1; part < get_num_sub_groups()'}; part++) result = ${next};
    barrier(1);
    return result${isScan ? ` + sub_group_${action}_add(x)` : ''};
  }`;
}

/** The definition of `name`, if it is one of these functions. */
export function definitionOf(name: string): string | undefined {
  if (Object.hasOwn(FIXED, name)) return FIXED[name];
  const [, family, type = ''] = /^wl_(\w+)_(u?int|u?long|float|double)$/.exec(name) ?? [];
  const group = /^group_(\w+)_(add|min|max)$/.exec(family ?? '');
  if (group) return overGroup(type, name, group[1]!, group[2]!);
  switch (family) {
    case 'power':
      return power(type, name);
    case 'wrap_long':
      return wrapLong(type, name);
    case 'min':
    case 'max':
      return extreme(type, name, family);
    case 'round':
      return `${type} ${name}(${type} x) { ${type} low = floor(x); return copysign(low + (x - low >= 0.5f), x); }`;
    case 'unless_nan':
      return `${type} ${name}(${type} x, int isNan) { return isNan ? ${floatLiteral(NaN, type)} : x; }`;
    default:
      return undefined;
  }
}
