/* Compresses and decompresses generated text with liblzma, with a fast and a thorough preset. */
#include <string.h>

#include "lzma.h"
#include "workload.h"

enum { SIZE = 300000 };

static uint8_t text[SIZE], packed[2 * SIZE], unpacked[SIZE];

static void round_trip(uint32_t preset, lzma_check check) {
  size_t packed_size = 0;
  CHECK(lzma_easy_buffer_encode(preset, check, NULL, text, SIZE, packed, &packed_size,
                                sizeof packed) == LZMA_OK);
  for (int i = 0; i < 2; i++) {
    uint64_t memory_limit = UINT64_MAX;
    size_t read = 0, written = 0;
    CHECK(lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed, &read, packed_size, unpacked,
                                    &written, SIZE) == LZMA_OK);
  }
  CHECK(memcmp(text, unpacked, SIZE) == 0);
  printf("%zu %08x\n", packed_size, checksum(packed, packed_size));
}

int main(void) {
  generate_text((char *)text, SIZE);
  round_trip(1, LZMA_CHECK_SHA256);
  round_trip(4, LZMA_CHECK_CRC64);
  return 0;
}
