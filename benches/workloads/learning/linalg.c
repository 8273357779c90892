/* Dense and sparse matrix kernels and stencils, in f64 and f32. */
#include <math.h>

#include "workload.h"

#define KERNEL __attribute__((noinline)) static

enum { ROUNDS = 5, N = 150, SIDE = 28, ROW_ENTRIES = 12 };

static double a[N][N], b[N][N], c[N][N], x[N], y[N], cube[2][SIDE][SIDE][SIDE];
static float image[N * N], blurred[N * N], weights[N * N];

static void fill(void) {
  for (int i = 0; i < N; i++) {
    x[i] = random_unit();
    for (int j = 0; j < N; j++) {
      a[i][j] = (double)((i * j + 1) % N) / N + (i == j) * N;
      b[i][j] = (double)(i * (j + 2) % N) / N;
      image[i * N + j] = weights[j * N + i] = random_unit();
    }
  }
}

KERNEL void gemm(int n, double alpha, double beta, double out[n][n], double left[n][n],
                 double right[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      out[i][j] *= beta;
    }
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < n; j++) {
        out[i][j] += alpha * left[i][k] * right[k][j];
      }
    }
  }
}

KERNEL void multiply_f32(int n, float *out, const float *left, const float *right) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) {
        sum += left[i * n + k] * right[k * n + j];
      }
      out[i * n + j] = sum;
    }
  }
}

KERNEL void covariance(void) {
  for (int i = 0; i < N; i++) {
    for (int j = i; j < N; j++) {
      c[i][j] = 0;
      for (int k = 0; k < N; k++) {
        c[i][j] += (b[k][i] - x[i]) * (b[k][j] - x[j]);
      }
      c[j][i] = c[i][j] /= N - 1;
    }
  }
}

KERNEL void cholesky(void) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) {
        a[i][j] -= a[i][k] * a[j][k];
      }
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++) {
      a[i][i] -= a[i][k] * a[i][k];
    }
    a[i][i] = sqrt(a[i][i]);
  }
}

KERNEL void lu(int n, double **rows) {
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k + 1; i < n; i++) {
      if (fabs(rows[i][k]) > fabs(rows[pivot][k])) {
        pivot = i;
      }
    }
    double *top = rows[pivot];
    rows[pivot] = rows[k];
    rows[k] = top;
    for (int i = k + 1; i < n; i++) {
      double factor = rows[i][k] /= top[k];
      for (int j = k + 1; j < n; j++) {
        rows[i][j] -= factor * top[j];
      }
    }
  }
}

KERNEL void matrix_vector(void) {
  for (int i = 0; i < N; i++) {
    double sum = 0;
    for (int j = 0; j < N; j++) {
      sum += b[i][j] * x[j];
    }
    for (int j = 0; j < N; j++) {
      y[j] += b[i][j] * sum;
    }
  }
}

KERNEL void sparse(int rows, const int *start, const int *column, const double *value) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) {
      sum += value[k] * x[column[k]];
    }
    y[i] += sum;
  }
}

KERNEL void jacobi(double out[N][N], double in[N][N]) {
  for (int i = 1; i < N - 1; i++) {
    for (int j = 1; j < N - 1; j++) {
      out[i][j] = 0.2 * (in[i][j] + in[i][j - 1] + in[i][j + 1] + in[i + 1][j] + in[i - 1][j]);
    }
  }
}

KERNEL void heat(double out[SIDE][SIDE][SIDE], double in[SIDE][SIDE][SIDE]) {
  for (int i = 1; i < SIDE - 1; i++) {
    for (int j = 1; j < SIDE - 1; j++) {
      for (int k = 1; k < SIDE - 1; k++) {
        out[i][j][k] = in[i][j][k] + 0.125 * (in[i + 1][j][k] - 2 * in[i][j][k] + in[i - 1][j][k]) +
                       0.125 * (in[i][j + 1][k] - 2 * in[i][j][k] + in[i][j - 1][k]) +
                       0.125 * (in[i][j][k + 1] - 2 * in[i][j][k] + in[i][j][k - 1]);
      }
    }
  }
}

KERNEL void convolve(int width, int radius, float *out, const float *in, const float *taps) {
  for (int row = radius; row < width - radius; row++) {
    for (int column = radius; column < width - radius; column++) {
      const float *tap = taps;
      float sum = 0;
      for (int i = -radius; i <= radius; i++) {
        for (int j = -radius; j <= radius; j++) {
          sum += *tap++ * in[(row + i) * width + column + j];
        }
      }
      out[row * width + column] = sum > 1 ? sum : 0;
    }
  }
}

int main(void) {
  /* Keeps the compiler from specialising the kernels that take a size. */
  volatile int n = N;
  static int start[N + 1], column[N * ROW_ENTRIES];
  for (int i = 0; i < N; i++) {
    start[i + 1] = start[i] + 1 + next_random() % ROW_ENTRIES;
  }
  for (int i = 0; i < start[N]; i++) {
    column[i] = next_random() % N;
  }
  cube[0][9][9][9] = 1000;

  double total = 0;
  for (int round = 0; round < ROUNDS; round++) {
    fill();
    covariance();
    gemm(n, 1.5, 1.2, c, a, b);
    multiply_f32(n, blurred, image, weights);
    cholesky();
    double *rows[N];
    for (int i = 0; i < N; i++) {
      rows[i] = a[i];
    }
    lu(n, rows);
    for (int i = 0; i < 1000; i++) {
      sparse(n, start, column, (double *)b);
    }
    for (int i = 0; i < 25; i++) {
      matrix_vector();
      jacobi(b, c);
      jacobi(c, b);
      heat(cube[~i & 1], cube[i & 1]);
    }
    for (int radius = 1; radius <= 4; radius++) {
      convolve(n, radius, image, blurred, weights);
    }
    for (int i = 0; i < N; i++) {
      total += a[i][i] + c[i][i] + y[i] + image[i * N + i];
    }
  }
  printf("%.9e %.9e\n", total, cube[0][10][10][10]);
  return 0;
}
