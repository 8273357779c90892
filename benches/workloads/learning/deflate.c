/* Compresses and decompresses generated text with zlib and LZ4, at several levels. */
#include <string.h>

#include "lz4.h"
#include "lz4hc.h"
#include "workload.h"
#include "zlib.h"

enum { SIZE = 1400000 };

static char text[SIZE], packed[2 * SIZE], unpacked[SIZE];

static void round_trip_zlib(int level) {
  uLongf packed_size = sizeof packed, size = SIZE;
  CHECK(compress2((Bytef *)packed, &packed_size, (Bytef *)text, SIZE, level) == Z_OK);
  for (int i = 0; i < 3; i++) {
    CHECK(uncompress((Bytef *)unpacked, &size, (Bytef *)packed, packed_size) == Z_OK);
  }
  CHECK(memcmp(text, unpacked, SIZE) == 0);
  printf("zlib %d: %lu %08lx\n", level, packed_size, crc32(0, (Bytef *)packed, packed_size));
}

static void unpack_lz4(int packed_size) {
  for (int i = 0; i < 4; i++) {
    CHECK(LZ4_decompress_safe(packed, unpacked, packed_size, SIZE) == SIZE);
  }
  printf("lz4 %08x\n", checksum(unpacked, SIZE));
}

int main(void) {
  generate_text(text, SIZE);
  round_trip_zlib(1);
  round_trip_zlib(6);
  unpack_lz4(LZ4_compress_default(text, packed, SIZE, sizeof packed));
  unpack_lz4(LZ4_compress_HC(text, packed, SIZE, sizeof packed, 6));
  return 0;
}
