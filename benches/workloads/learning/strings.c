/* The C library's text handling: printf, scanf, strtod, qsort, searching and tokenising. */
#include <ctype.h>
#include <string.h>

#include "workload.h"

enum { ROUNDS = 6, SIZE = 100000 };

static char text[SIZE + 1];

static uint32_t numbers(void) {
  uint32_t hash = 0;
  for (int i = 0; i < 2000; i++) {
    char line[128], word[16], *end;
    int size = snprintf(line, sizeof line, "%d %.6g %8.3f %llx %s", (int)next_random(),
                        random_unit() * 1e4, random_unit(), 1000003ull * next_random(), "end");
    long integer = strtol(line, &end, 10);
    double real = strtod(end, &end);
    float fraction;
    unsigned long long wide;
    CHECK(sscanf(end, "%f %llx %15s", &fraction, &wide, word) == 3);
    hash = mix(hash, checksum(line, size) + integer + (int)(real + fraction) + wide);
  }
  return hash;
}

static int compare_words(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static uint32_t sort_words(void) {
  static char copy[SIZE + 1], *words[SIZE / 2];
  size_t count = 0;
  for (char *word = strtok(strcpy(copy, text), " \n"); word; word = strtok(NULL, " \n")) {
    words[count++] = word;
  }
  qsort(words, count / 2, sizeof *words, compare_words);
  uint32_t hash = 0;
  for (size_t i = 0; i < count; i++) {
    hash = mix(hash, strlen(words[i]) +
                         !bsearch(&words[i], words, count / 2, sizeof *words, compare_words));
  }
  return hash;
}

static uint32_t search(void) {
  uint32_t found = 0;
  for (int length = 2; length < 14; length++) {
    char pattern[16] = {0};
    int border[16] = {-1};
    memcpy(pattern, text + next_random() % (SIZE - 16), length);
    for (const char *at = text; (at = strstr(at, pattern)); at++) {
      found++;
    }
    for (int i = 0, k = -1; i < length; border[++i] = ++k) {
      while (k >= 0 && pattern[k] != pattern[i]) {
        k = border[k];
      }
    }
    for (int i = 0, k = 0; text[i]; i++) {
      while (k >= 0 && pattern[k] != text[i]) {
        k = border[k];
      }
      found += ++k == length;
    }
  }
  return found;
}

static int matches(const char *pattern, const char *word) {
  if (*pattern == '*') {
    return matches(pattern + 1, word) || (isalpha(*word) && matches(pattern, word + 1));
  }
  if (!*pattern) {
    return !isalpha(*word);
  }
  return isalpha(*word) && (*pattern == '?' || *pattern == *word) && matches(pattern + 1, word + 1);
}

static uint32_t transform(void) {
  static char out[2 * SIZE];
  uint32_t hash = 0;
  for (int pass = 0; pass < 3; pass++) {
    char *end = out;
    for (const char *c = text; *c; c++) {
      if (isspace(*c)) {
        hash += matches("*a*?e*", c + 1);
        *end++ = '_';
      } else {
        *end++ = strchr("aeiou", *c) ? toupper(*c) : 'a' + (*c - 'a' + 13) % 26;
      }
    }
    for (char *left = out, *right = end - 1; left < right; left++, right--) {
      char kept = *left;
      *left = *right;
      *right = kept;
    }
    hash = mix(hash, checksum(out, end - out));
  }
  return hash;
}

int main(void) {
  uint32_t (*const kernels[])(void) = {numbers, sort_words, search, transform};
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    generate_text(text, SIZE);
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
      hash = mix(hash, kernels[i]());
    }
  }
  printf("%08x\n", hash);
  return 0;
}
