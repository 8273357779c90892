/* FFT, Mandelbrot set, spectral norm, option pricing, k-means, particles and libm calls. */
#include <math.h>

#include "workload.h"

enum { SCALE = 20, POINTS = 4096 };

typedef struct {
  double re, im;
} Complex;

typedef struct {
  float x, y, z;
} Vector;

static void fft(Complex *data, int n, double sign) {
  for (int i = 1, j = 0; i < n; i++) {
    int bit = n >> 1;
    for (; j & bit; bit >>= 1) {
      j ^= bit;
    }
    j ^= bit;
    if (i < j) {
      Complex swapped = data[i];
      data[i] = data[j];
      data[j] = swapped;
    }
  }
  for (int half = 1; half < n; half *= 2) {
    Complex step = {cos(M_PI / half), sign * sin(M_PI / half)};
    for (int start = 0; start < n; start += 2 * half) {
      Complex w = {1, 0};
      for (int i = start; i < start + half; i++) {
        Complex u = data[i], v = data[i + half];
        Complex t = {v.re * w.re - v.im * w.im, v.re * w.im + v.im * w.re};
        data[i] = (Complex){u.re + t.re, u.im + t.im};
        data[i + half] = (Complex){u.re - t.re, u.im - t.im};
        w = (Complex){w.re * step.re - w.im * step.im, w.re * step.im + w.im * step.re};
      }
    }
  }
}

static double transforms(void) {
  static Complex data[POINTS];
  double total = 0;
  for (int round = 0; round < SCALE * 4; round++) {
    for (int i = 0; i < POINTS; i++) {
      data[i] = (Complex){random_unit(), 0};
    }
    fft(data, POINTS, -1);
    fft(data, POINTS, 1);
    total += data[round].re;
  }
  return total;
}

static double mandelbrot(void) {
  int total = 0;
  for (int row = 0; row < SCALE * 30; row++) {
    for (int column = 0; column < 400; column++) {
      double cx = column * 2.5 / 400 - 2, cy = row * 2.0 / (SCALE * 30) - 1, x = 0, y = 0;
      int i = 0;
      for (; i < 120 && x * x + y * y <= 4; i++) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      total += i;
    }
  }
  return total;
}

static double entry(int i, int j) { return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1); }

static double spectral_norm(void) {
  enum { N = 400 };
  double u[N], v[N];
  for (int i = 0; i < N; i++) {
    u[i] = 1;
  }
  for (int round = 0; round < SCALE; round++) {
    for (int i = 0; i < N; i++) {
      v[i] = 0;
      for (int j = 0; j < N; j++) {
        v[i] += entry(i, j) * u[j];
      }
    }
    for (int i = 0; i < N; i++) {
      u[i] = 0;
      for (int j = 0; j < N; j++) {
        u[i] += entry(j, i) * v[j];
      }
    }
  }
  return u[0];
}

static double price_options(void) {
  double total = 0;
  for (int i = 0; i < SCALE * 15000; i++) {
    double spot = 50 + 100 * random_unit(), years = 0.1 + random_unit(), spread = 0.3 * sqrt(years);
    double d = (log(spot / 100) + 0.07 * years) / spread;
    total += spot * erfc(-d / M_SQRT2) - 100 * exp(-0.025 * years) * erfc((spread - d) / M_SQRT2);
  }
  return total;
}

static double call_libm(void) {
  double total = 0;
  for (int i = 1; i < SCALE * 7000; i++) {
    double x = i * 1e-3;
    float f = x;
    total += sin(x) * cos(2 * x) + atan2(x, 3) + pow(x, 0.3) + fmod(x, 0.7) + tanh(x) + floor(x);
    total += sinf(f) + cosf(3 * f) + expf(-f) + logf(f) + powf(f, 0.4f) + roundf(f);
  }
  return total;
}

static float distance_squared(Vector a, Vector b) {
  float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
  return x * x + y * y + z * z;
}

static Vector points[POINTS];

static double k_means(void) {
  enum { K = 12 };
  Vector centres[K];
  for (int i = 0; i < POINTS; i++) {
    centres[i % K] = points[i] = (Vector){random_unit(), random_unit(), random_unit()};
  }
  for (int round = 0; round < SCALE * 4; round++) {
    for (int i = 0; i < POINTS; i++) {
      Vector *nearest = centres;
      float least = INFINITY;
      for (int k = 0; k < K; k++) {
        float distance = distance_squared(points[i], centres[k]);
        if (distance < least) {
          least = distance;
          nearest = &centres[k];
        }
      }
      nearest->x += (points[i].x - nearest->x) * 0.01f;
      nearest->y += (points[i].y - nearest->y) * 0.01f;
      nearest->z += (points[i].z - nearest->z) * 0.01f;
    }
  }
  return centres[0].x + centres[1].y + centres[2].z;
}

static double particles(void) {
  double energy = 0;
  for (int round = 0; round < SCALE * 2; round++) {
    for (int i = 0; i < 400; i++) {
      for (int j = 0; j < i; j++) {
        float inverse = 1 / sqrtf(distance_squared(points[i], points[j]) + 0.01f);
        float force = inverse * inverse * inverse * 1e-6f;
        points[j].x += (points[i].x - points[j].x) * force;
        points[j].y += (points[i].y - points[j].y) * force;
        points[j].z += (points[i].z - points[j].z) * force;
        energy -= inverse;
      }
    }
  }
  return energy;
}

int main(void) {
  double (*const kernels[])(void) = {transforms, mandelbrot, spectral_norm, price_options,
                                     call_libm,  k_means,    particles};
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
    printf("%.5e\n", kernels[i]());
  }
  return 0;
}
