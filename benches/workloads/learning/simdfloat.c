/* Float SIMD: matrix products, a stencil, a filter, polynomials, transforms and the Mandelbrot set.
   Some loops are left to the vectoriser, and some are written with vectors. */
#include "workload.h"

#define KERNEL __attribute__((noinline)) static

enum { SIDE = 64, CELLS = SIDE * SIDE, TAPS = 16, ROUNDS = 300 };

typedef float f32x4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef double f64x2 __attribute__((vector_size(16), aligned(8), may_alias));

#define SHUFFLE __builtin_shufflevector

static float a[CELLS], b[CELLS], c[CELLS], d[CELLS];
static double x[CELLS], y[CELLS];
static int32_t levels[CELLS];

KERNEL void multiply(float *restrict to, const float *restrict left, const float *restrict right) {
  for (int i = 0; i < SIDE; i++) {
    for (int j = 0; j < SIDE; j += 8) {
      f32x4 low = {0}, high = {0};
      for (int k = 0; k < SIDE; k++) {
        low += left[i * SIDE + k] * *(f32x4 *)(right + k * SIDE + j);
        high += left[i * SIDE + k] * *(f32x4 *)(right + k * SIDE + j + 4);
      }
      *(f32x4 *)(to + i * SIDE + j) = low;
      *(f32x4 *)(to + i * SIDE + j + 4) = high;
    }
  }
}

KERNEL void diffuse(double *restrict to, const double *restrict from) {
  for (int i = SIDE; i < CELLS - SIDE; i++) {
    double around = from[i - 1] + from[i + 1] + from[i - SIDE] + from[i + SIDE];
    to[i] = from[i] + 0.2 * (around - 4 * from[i]);
  }
}

KERNEL void add_scaled(float *restrict to, const float *restrict from, float scale, int count) {
  for (int i = 0; i < count; i++) {
    to[i] += scale * from[i];
  }
}

KERNEL double inner_product(const double *left, const double *right) {
  f64x2 sum = {0};
  for (int i = 0; i < CELLS; i += 2) {
    sum += *(f64x2 *)(left + i) * *(f64x2 *)(right + i);
  }
  return sum[0] + sum[1];
}

/* A rational curve like tanh, clamped and then quantised. */
KERNEL void activate(int32_t *restrict to, const float *restrict from) {
  for (int i = 0; i < CELLS; i++) {
    float v = from[i] * 0.05f, square = v * v;
    v = v * (135135 + square * (17325 + square * (378 + square))) /
        (135135 + square * (62370 + square * (3150 + square * 28)));
    v = v < -1 ? -1 : v;
    v = v > 1 ? 1 : v;
    to[i] = (int32_t)(v * 127);
  }
}

KERNEL void distances(float *restrict to, const float *restrict u, const int32_t *restrict v) {
  for (int i = 0; i < CELLS; i++) {
    float across = u[i] - 0.5f, down = v[i] * (1 / 128.0f);
    to[i] = __builtin_sqrtf(across * across + down * down) - __builtin_fabsf(across);
  }
}

/* Applies a 4 x 4 matrix to each point. */
KERNEL void transform(f32x4 *to, const f32x4 *points, const f32x4 *matrix) {
  for (int i = 0; i < CELLS / 4; i++) {
    f32x4 p = points[i];
    to[i] = matrix[0] * p[0] + matrix[1] * p[1] + matrix[2] * p[2] + matrix[3] * p[3];
  }
}

/* One pass of a Fourier transform, on interleaved complex numbers. */
KERNEL void butterflies(f32x4 *data, const f32x4 *twiddles) {
  for (int i = 0; i < CELLS / 8; i++) {
    f32x4 u = data[i], v = data[i + CELLS / 8], w = twiddles[i];
    f32x4 turned = SHUFFLE(v, -v, 5, 0, 7, 2);
    f32x4 product = v * SHUFFLE(w, w, 0, 0, 2, 2) + turned * SHUFFLE(w, w, 1, 1, 3, 3);
    data[i] = u + product;
    data[i + CELLS / 8] = u - product;
  }
}

KERNEL uint32_t mandelbrot_row(float imaginary) {
  i32x4 counts = {0};
  for (int column = 0; column < 256; column += 4) {
    f32x4 real = ((f32x4){0, 1, 2, 3} + (float)column) / 100 - 2, re = {0}, im = {0};
    for (int step = 0; step < 100; step++) {
      i32x4 inside = re * re + im * im < 4;
      if (!(inside[0] | inside[1] | inside[2] | inside[3])) {
        break;
      }
      counts -= inside;
      f32x4 next = re * re - im * im + real;
      im = 2 * re * im + imaginary;
      re = next;
    }
  }
  return counts[0] + counts[1] + counts[2] + counts[3];
}

int main(void) {
  for (int i = 0; i < CELLS; i++) {
    a[i] = random_unit(), b[i] = random_unit() - 0.5, x[i] = random_unit();
  }
  uint32_t hash = 0;
  double energy = 0;
  for (int round = 0; round < ROUNDS; round++) {
    multiply(c, a, b);
    for (int tap = 0; tap < TAPS; tap++) {
      add_scaled(c, a + tap, b[round + tap], CELLS - TAPS);
    }
    for (int pass = 0; pass < 4; pass++) {
      diffuse(y, x);
      diffuse(x, y);
      energy += inner_product(x, y);
      transform((f32x4 *)d, (f32x4 *)c, (f32x4 *)b + round + pass);
      butterflies((f32x4 *)d, (f32x4 *)b);
      activate(levels, d);
      distances(d, a, levels);
      hash = mix(hash, checksum(d + round, 64));
    }
    hash = mix(hash, mandelbrot_row(round / (float)ROUNDS));
  }
  printf("%08x %.6f\n", hash, energy);
}
