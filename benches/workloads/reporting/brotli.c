/* Compresses and decompresses generated text with Brotli at three qualities. */
#include <brotli/decode.h>
#include <brotli/encode.h>
#include <string.h>

#include "workload.h"

enum { SIZE = 1200000 };

static uint8_t text[SIZE], packed[2 * SIZE], unpacked[SIZE];

static void round_trip(int quality, size_t size) {
  size_t packed_size = sizeof packed, unpacked_size = size;
  CHECK(BrotliEncoderCompress(quality, 20, BROTLI_MODE_TEXT, size, text, &packed_size, packed));
  CHECK(BrotliDecoderDecompress(packed_size, packed, &unpacked_size, unpacked) ==
        BROTLI_DECODER_RESULT_SUCCESS);
  CHECK(unpacked_size == size && memcmp(text, unpacked, size) == 0);
  /* The packed size is left out: the encoder's heuristics depend on the word size. */
  printf("quality %d: %08x\n", quality, checksum(unpacked, size));
}

int main(void) {
  generate_text((char *)text, SIZE);
  round_trip(1, SIZE);
  round_trip(5, SIZE);
  round_trip(10, SIZE / 20);
  return 0;
}
