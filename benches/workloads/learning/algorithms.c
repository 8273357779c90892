/* Sieve, sorting, searching, dynamic programming, shortest paths, queens and number theory. */
#include <string.h>

#include "workload.h"

enum { ROUNDS = 5, COUNT = 50000 };

static int values[COUNT], scratch[COUNT];

static int min(int a, int b) { return a < b ? a : b; }

static int max(int a, int b) { return a > b ? a : b; }

static void swap(int *a, int *b) {
  int kept = *a;
  *a = *b;
  *b = kept;
}

static void shuffle(void) {
  for (int i = 0; i < COUNT; i++) {
    values[i] = next_random() % 1000000;
  }
}

static uint32_t sieve(void) {
  enum { LIMIT = 2000000 };
  static char composite[LIMIT];
  memset(composite, 0, LIMIT);
  uint32_t primes = 0;
  for (int i = 2; i < LIMIT; i++) {
    if (!composite[i]) {
      primes++;
      for (int j = 2 * i; j < LIMIT; j += i) {
        composite[j] = 1;
      }
    }
  }
  return primes;
}

static void quicksort(int *items, int low, int high) {
  if (low >= high) {
    return;
  }
  int pivot = items[(low + high) / 2], i = low, j = high;
  while (i <= j) {
    while (items[i] < pivot) {
      i++;
    }
    while (items[j] > pivot) {
      j--;
    }
    if (i <= j) {
      swap(&items[i++], &items[j--]);
    }
  }
  quicksort(items, low, j);
  quicksort(items, i, high);
}

static void merge_sort(int *items, int count) {
  if (count < 24) {
    for (int i = 1; i < count; i++) {
      for (int j = i; j > 0 && items[j - 1] > items[j]; j--) {
        swap(&items[j - 1], &items[j]);
      }
    }
    return;
  }
  int half = count / 2, i = 0, j = half, k = 0;
  merge_sort(items, half);
  merge_sort(items + half, count - half);
  while (i < half && j < count) {
    scratch[k++] = items[i] <= items[j] ? items[i++] : items[j++];
  }
  while (i < half) {
    scratch[k++] = items[i++];
  }
  memcpy(items, scratch, k * sizeof *items);
}

static void sift_down(int *heap, int root, int count) {
  for (int child; (child = 2 * root + 1) < count; root = child) {
    if (child + 1 < count && heap[child] < heap[child + 1]) {
      child++;
    }
    if (heap[root] >= heap[child]) {
      return;
    }
    swap(&heap[root], &heap[child]);
  }
}

static uint32_t sort_and_search(void) {
  shuffle();
  quicksort(values, 0, COUNT - 1);
  uint32_t hash = values[COUNT / 2];
  shuffle();
  merge_sort(values, COUNT);
  hash = mix(hash, values[COUNT / 2]);
  shuffle();
  for (int i = COUNT / 2; i >= 0; i--) {
    sift_down(values, i, COUNT);
  }
  for (int i = COUNT - 1; i > 0; i--) {
    swap(&values[0], &values[i]);
    sift_down(values, 0, i);
  }
  for (int i = 0; i < COUNT; i++) {
    int key = next_random() % 1000000, low = 0, high = COUNT;
    while (low < high) {
      int middle = low + (high - low) / 2;
      if (values[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    hash += low;
  }
  return hash;
}

static uint32_t common_subsequence(void) {
  enum { N = 1000 };
  static char text[2 * N];
  static int length[N + 1][N + 1];
  generate_text(text, sizeof text);
  for (int i = 1; i <= N; i++) {
    for (int j = 1; j <= N; j++) {
      length[i][j] = text[i - 1] == text[N + j - 1] ? length[i - 1][j - 1] + 1
                                                    : max(length[i - 1][j], length[i][j - 1]);
    }
  }
  return length[N][N];
}

static uint32_t knapsack(void) {
  enum { CAPACITY = 10000 };
  int64_t best[CAPACITY + 1] = {0};
  for (int item = 0; item < 200; item++) {
    int weight = 1 + next_random() % 300;
    int64_t value = next_random();
    for (int room = CAPACITY; room >= weight; room--) {
      if (best[room - weight] + value > best[room]) {
        best[room] = best[room - weight] + value;
      }
    }
  }
  return best[CAPACITY];
}

static uint32_t floyd_warshall(void) {
  enum { N = 130 };
  static int distance[N][N];
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++) {
      distance[i][j] = 1 + next_random() % 1000;
    }
  }
  for (int k = 0; k < N; k++) {
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < N; j++) {
        distance[i][j] = min(distance[i][j], distance[i][k] + distance[k][j]);
      }
    }
  }
  return checksum(distance, sizeof distance);
}

static uint32_t place_queens(int *columns, int row, int size) {
  if (row == size) {
    return 1;
  }
  uint32_t solutions = 0;
  for (int column = 0; column < size; column++) {
    int i = 0;
    while (i < row && columns[i] != column && abs(columns[i] - column) != row - i) {
      i++;
    }
    if (i == row) {
      columns[row] = column;
      solutions += place_queens(columns, row + 1, size);
    }
  }
  return solutions;
}

static uint32_t queens(void) { return place_queens(scratch, 0, 10); }

static uint32_t gcd(uint32_t a, uint32_t b) { return b ? gcd(b, a % b) : a; }

static uint32_t number_theory(void) {
  uint32_t hash = 0;
  for (uint32_t i = 1; i < 25000; i++) {
    for (uint64_t n = i; n != 1; hash++) {
      n = n % 2 ? 3 * n + 1 : n / 2;
    }
    uint64_t power = 1, base = i;
    for (uint32_t exponent = next_random(); exponent; exponent >>= 1) {
      if (exponent & 1) {
        power = power * base % 1000000007;
      }
      base = base * base % 1000000007;
    }
    hash += gcd(power, i);
  }
  return hash;
}

int main(void) {
  uint32_t (*const kernels[])(void) = {
      sieve, sort_and_search, common_subsequence, knapsack, floyd_warshall, queens, number_theory};
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
      hash = mix(hash, kernels[i]());
    }
  }
  printf("%08x\n", hash);
  return 0;
}
