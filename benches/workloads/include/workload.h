/* Deterministic input and checksums for the C and C++ programs. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Like assert, but never compiled out. */
#define CHECK(condition)                                             \
  do {                                                               \
    if (!(condition)) {                                              \
      fprintf(stderr, "line %d: %s failed\n", __LINE__, #condition); \
      exit(1);                                                       \
    }                                                                \
  } while (0)

/* The next number of a fixed xorshift32 sequence. */
static inline uint32_t next_random(void) {
  static uint32_t state = 1;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

/* A number from 0 up to, but not including, 1. */
static inline double random_unit(void) { return (next_random() >> 8) / 16777216.0; }

/* Folds one more value into a running checksum. */
static inline uint32_t mix(uint32_t hash, uint32_t value) { return hash * 31 + value; }

static inline uint32_t checksum(const void *data, size_t size) {
  const uint8_t *bytes = (const uint8_t *)data;
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++) {
    hash = hash * 31 + bytes[i];
  }
  return hash;
}

/* Fills `text` with made-up words, some of them far more frequent than others. */
static inline void generate_text(char *text, size_t size) {
  enum { WORD_COUNT = 4096 };
  static char words[WORD_COUNT][12];
  for (int i = 0; i < WORD_COUNT; i++) {
    int length = 2 + next_random() % 8;
    for (int j = 0; j < length; j++) {
      words[i][j] = 'a' + next_random() % 26;
    }
    words[i][length] = ' ';
  }
  for (size_t i = 0; i < size;) {
    uint32_t limit = 1 + next_random() % WORD_COUNT;
    for (const char *c = words[next_random() % limit]; *c && i < size; c++) {
      text[i++] = *c;
    }
  }
}

/* Fills `samples` with stereo sound: changing notes over faint noise. */
static inline void generate_sound(int16_t *samples, size_t frames) {
  enum { NOTE_FRAMES = 6000 };
  uint32_t phase[2] = {0, 0}, step[2] = {0, 0};
  for (size_t i = 0; i < frames * 2; i++) {
    int channel = i % 2;
    if (i / 2 % NOTE_FRAMES == 0) {
      step[channel] = 200 + next_random() % 900;
    }
    phase[channel] += step[channel];
    int32_t x = (int16_t)phase[channel];
    samples[i] = x * (32768 - abs(x)) / 32768 + next_random() % 128;
  }
}

#endif
