/* Integer SIMD: picture filters, colour conversion, motion search, sound mixing, text scanning and
   a stream cipher. Some loops are left to the vectoriser, and some are written with vectors. */
#include <string.h>

#include "workload.h"

#define KERNEL __attribute__((noinline)) static

enum { WIDTH = 256, HEIGHT = 128, PIXELS = WIDTH * HEIGHT, ROUNDS = 150 };

typedef uint8_t u8x16 __attribute__((vector_size(16), aligned(1), may_alias));
typedef int16_t i16x8 __attribute__((vector_size(16), aligned(1), may_alias));
typedef int32_t i32x4 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t u32x4 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t u64x2 __attribute__((vector_size(16), aligned(1), may_alias));

#define SHUFFLE __builtin_shufflevector

static uint8_t red[PIXELS], green[PIXELS], blue[PIXELS], grey[PIXELS], soft[PIXELS];
static int16_t sound[PIXELS], echo[PIXELS];
static uint32_t words[PIXELS / 4];
static char text[PIXELS];

/* The operations that C has no operator for. */
#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#define dot(a, b) ((i32x4)wasm_i32x4_dot_i16x8((v128_t)(a), (v128_t)(b)))
#define narrow(a, b) ((i16x8)wasm_i16x8_narrow_i32x4((v128_t)(a), (v128_t)(b)))
#define clamp_bytes(a, b) ((u8x16)wasm_u8x16_narrow_i16x8((v128_t)(a), (v128_t)(b)))
#define look_up(table, indices) ((u8x16)wasm_i8x16_swizzle((v128_t)(table), (v128_t)(indices)))
#define sign_bits(a) wasm_i8x16_bitmask((v128_t)(a))
#else
#define LANES(type, count, lane)    \
  type result;                      \
  for (int i = 0; i < count; i++) { \
    result[i] = lane;               \
  }                                 \
  return result
static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static i32x4 dot(i16x8 a, i16x8 b) {
  LANES(i32x4, 4, a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]);
}
static i16x8 narrow(i32x4 a, i32x4 b) {
  LANES(i16x8, 8, clamp(i < 4 ? a[i] : b[i - 4], INT16_MIN, INT16_MAX));
}
static u8x16 clamp_bytes(i16x8 a, i16x8 b) {
  LANES(u8x16, 16, clamp(i < 8 ? a[i] : b[i - 8], 0, UINT8_MAX));
}
static u8x16 look_up(u8x16 table, u8x16 indices) {
  LANES(u8x16, 16, indices[i] < 16 ? table[indices[i]] : 0);
}
static uint32_t sign_bits(u8x16 a) {
  uint32_t bits = 0;
  for (int i = 0; i < 16; i++) {
    bits |= (a[i] >> 7) << i;
  }
  return bits;
}
#endif

KERNEL void to_grey(void) {
  for (int i = 0; i < PIXELS; i++) {
    grey[i] = (77 * red[i] + 150 * green[i] + 29 * blue[i]) >> 8;
  }
}

KERNEL void blur(uint8_t *restrict to, const uint8_t *restrict from) {
  for (int i = WIDTH; i < PIXELS - WIDTH; i++) {
    to[i] = (from[i - WIDTH] + from[i - 1] + 4 * from[i] + from[i + 1] + from[i + WIDTH] + 4) >> 3;
  }
}

KERNEL void blend(uint8_t *restrict to, const uint8_t *restrict a, const uint8_t *restrict b) {
  for (int i = 0; i < PIXELS; i++) {
    uint8_t mean = (a[i] + b[i] + 1) >> 1;
    to[i] = to[i] > mean ? to[i] - mean : mean ^ a[i];
  }
}

KERNEL uint32_t difference(const uint8_t *a, const uint8_t *b, int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) {
    sum += abs(a[i] - b[i]);
  }
  return sum;
}

/* Filters each column with four taps, two rows at a time. */
KERNEL void sharpen(uint8_t *to, const uint8_t *from, const int16_t *taps) {
  const u8x16 zero = {0};
  for (int i = 0; i < PIXELS - 4 * WIDTH; i += 16) {
    i32x4 sums[4] = {{0}};
    for (int tap = 0; tap < 4; tap += 2) {
      u8x16 a = *(u8x16 *)(from + i + tap * WIDTH), b = *(u8x16 *)(from + i + (tap + 1) * WIDTH);
      i16x8 pair = (i16x8)((i32x4){0} + ((uint16_t)taps[tap] + taps[tap + 1] * 65536));
      u8x16 halves[2] = {
          SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
          SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)};
      for (int half = 0; half < 2; half++) {
        u8x16 x = halves[half];
        u8x16 low = SHUFFLE(x, zero, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        u8x16 high = SHUFFLE(x, zero, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        sums[2 * half] += dot((i16x8)low, pair);
        sums[2 * half + 1] += dot((i16x8)high, pair);
      }
    }
    *(u8x16 *)(to + i) =
        clamp_bytes(narrow(sums[0] >> 8, sums[1] >> 8), narrow(sums[2] >> 8, sums[3] >> 8));
  }
}

KERNEL void add_echo(int16_t *restrict to, const int16_t *restrict from, int16_t gain) {
  for (int i = 64; i < PIXELS; i++) {
    int sum = from[i] + (from[i - 64] * gain >> 15);
    to[i] = sum < INT16_MIN ? INT16_MIN : sum > INT16_MAX ? INT16_MAX : sum;
  }
}

KERNEL uint64_t correlate(const int16_t *a, const int16_t *b) {
  uint64_t sum = 0;
  for (int i = 0; i < PIXELS / 2; i++) {
    sum += (int64_t)a[i] * b[i];
  }
  return sum;
}

/* Counts the spaces, and the set bits. */
KERNEL uint32_t scan(void) {
  const u8x16 bit_counts = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  u8x16 bits = {0};
  uint32_t spaces = 0;
  for (int i = 0; i < PIXELS; i += 16) {
    u8x16 chunk = *(u8x16 *)(text + i);
    spaces += __builtin_popcount(sign_bits((u8x16)(chunk == ' ')));
    bits += look_up(bit_counts, chunk & 15) + look_up(bit_counts, chunk >> 4);
  }
  return spaces + checksum(&bits, sizeof bits);
}

#define STIR(a, b, c, bits) (a += b, c ^= a, c = c << bits | c >> (32 - bits))
#define QUARTER(a, b, c, d) \
  (STIR(a, b, d, 16), STIR(c, d, b, 12), STIR(a, b, d, 8), STIR(c, d, b, 7))

/* The rounds of ChaCha8, on each 64 bytes. */
KERNEL void scramble(u32x4 *blocks, int count) {
  for (u32x4 *block = blocks; block < blocks + count; block += 4) {
    u32x4 a = block[0], b = block[1], c = block[2], d = block[3];
    for (int round = 0; round < 4; round++) {
      QUARTER(a, b, c, d);
      b = SHUFFLE(b, b, 1, 2, 3, 0), c = SHUFFLE(c, c, 2, 3, 0, 1), d = SHUFFLE(d, d, 3, 0, 1, 2);
      QUARTER(a, b, c, d);
      b = SHUFFLE(b, b, 3, 0, 1, 2), c = SHUFFLE(c, c, 2, 3, 0, 1), d = SHUFFLE(d, d, 1, 2, 3, 0);
    }
    block[0] += a, block[1] += b, block[2] += c, block[3] += d;
  }
}

KERNEL uint32_t fold(const void *data, int size) {
  u64x2 sum = {1, 2};
  u32x4 hash = {3, 4, 5, 6};
  for (const u64x2 *chunk = data; size > 0; chunk++, size -= 16) {
    sum += (*chunk & UINT32_MAX) * (*chunk >> 32) + SHUFFLE(*chunk, *chunk, 1, 0);
    hash = (hash ^ hash >> 15) * 2654435761u + (u32x4)*chunk;
  }
  return mix(checksum(&sum, sizeof sum), checksum(&hash, sizeof hash));
}

int main(void) {
  for (int i = 0; i < PIXELS; i++) {
    red[i] = next_random(), green[i] = next_random(), blue[i] = next_random();
  }
  generate_sound(sound, PIXELS / 2);
  generate_text(text, PIXELS);
  memcpy(words, text, PIXELS);
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    int16_t taps[4] = {-round, 128 + round, 150, -22};
    to_grey();
    blur(soft, grey);
    blend(red, soft, green);
    sharpen(blue, red, taps);
    add_echo(echo, sound, 100 * round);
    scramble((u32x4 *)words, PIXELS / 16);
    text[round] ^= round;
    hash = mix(hash, difference(grey + round, soft, PIXELS / 2));
    hash = mix(hash, correlate(sound + round, echo) + scan());
    hash = mix(hash, fold(blue, sizeof blue) + fold(words, sizeof words));
  }
  printf("%08x\n", hash);
}
