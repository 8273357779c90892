/* Compresses generated text with Zstandard at four levels and decompresses each result. */
#include "zstd.h"

#include <string.h>

#include "workload.h"

enum { TEXT_SIZE = 6000000 };

/* Each level uses a different match finder; the slower ones get less of the text. */
static const struct {
  int level;
  size_t size;
} runs[] = {{1, TEXT_SIZE}, {3, TEXT_SIZE}, {7, TEXT_SIZE / 4}, {17, TEXT_SIZE / 16}};

int main(void) {
  size_t capacity = ZSTD_compressBound(TEXT_SIZE);
  char *text = malloc(TEXT_SIZE);
  char *packed = malloc(capacity);
  char *unpacked = malloc(TEXT_SIZE);
  CHECK(text && packed && unpacked);
  generate_text(text, TEXT_SIZE);

  for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
    size_t size = runs[i].size;
    size_t packed_size = ZSTD_compress(packed, capacity, text, size, runs[i].level);
    CHECK(!ZSTD_isError(packed_size));
    CHECK(ZSTD_decompress(unpacked, size, packed, packed_size) == size);
    CHECK(memcmp(text, unpacked, size) == 0);
    printf("level %d: %zu -> %zu %08x\n", runs[i].level, size, packed_size,
           checksum(packed, packed_size));
  }
  return 0;
}
