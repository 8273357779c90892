/* Compresses generated text with bzip2 at level 9 and decompresses it again. */
#include <string.h>

#include "bzlib.h"
#include "workload.h"

enum { TEXT_SIZE = 2500000 };

/* The library leaves this to its user when built with BZ_NO_STDIO. */
void bz_internal_error(int code) { abort(); }

int main(void) {
  unsigned packed_size = TEXT_SIZE + TEXT_SIZE / 50 + 600;
  unsigned unpacked_size = TEXT_SIZE;
  char *text = malloc(TEXT_SIZE);
  char *packed = malloc(packed_size);
  char *unpacked = malloc(unpacked_size);
  CHECK(text && packed && unpacked);
  generate_text(text, TEXT_SIZE);

  CHECK(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, TEXT_SIZE, 9, 0, 0) == BZ_OK);
  CHECK(BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) == BZ_OK);
  CHECK(unpacked_size == TEXT_SIZE && memcmp(text, unpacked, TEXT_SIZE) == 0);
  printf("%d -> %u %08x\n", TEXT_SIZE, packed_size, checksum(packed, packed_size));
  return 0;
}
