/* Encodes and decodes a generated picture with libwebp, lossy and lossless. */
#include "src/webp/decode.h"
#include "src/webp/encode.h"
#include "workload.h"

enum { SIZE = 432, STRIDE = SIZE * 3 };

static uint8_t picture[SIZE][SIZE][3];

static void decode(uint8_t *file, size_t size) {
  CHECK(size > 0);
  uint32_t hash = 0;
  for (int i = 0; i < 4; i++) {
    int width, height;
    uint8_t *pixels = WebPDecodeRGB(file, size, &width, &height);
    CHECK(pixels);
    hash = mix(hash, checksum(pixels, width * height * 3));
    WebPFree(pixels);
  }
  WebPFree(file);
  printf("%08x\n", hash);
}

int main(void) {
  for (int y = 0; y < SIZE; y++) {
    for (int x = 0; x < SIZE; x++) {
      picture[y][x][0] = (x * x + y * y) / 300;
      picture[y][x][1] = (x / 24 ^ y / 40) * 13 + next_random() % 8;
      picture[y][x][2] = x + y / 2;
    }
  }
  uint8_t *file;
  size_t size = WebPEncodeRGB(picture[0][0], SIZE, SIZE, STRIDE, 80, &file);
  decode(file, size);
  size = WebPEncodeLosslessRGB(picture[0][0], SIZE / 3, SIZE / 3, STRIDE, &file);
  decode(file, size);
  return 0;
}
