/* Encodes generated sound with libFLAC, which decodes each frame again to verify it. */
#include <FLAC/stream_encoder.h>

#include "workload.h"

enum { FRAMES = 400000 };

static int16_t sound[FRAMES * 2];
static FLAC__int32 samples[FRAMES * 2];

static FLAC__StreamEncoderWriteStatus on_write(const FLAC__StreamEncoder *encoder,
                                               const FLAC__byte *bytes, size_t size,
                                               uint32_t frames, uint32_t index, void *state) {
  uint32_t *hash = state;
  if (frames > 0) {
    *hash = mix(*hash, checksum(bytes, size));
  }
  return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

static void encode(int level) {
  uint32_t hash = 0;
  FLAC__StreamEncoder *encoder = FLAC__stream_encoder_new();
  CHECK(encoder);
  FLAC__stream_encoder_set_verify(encoder, true);
  FLAC__stream_encoder_set_compression_level(encoder, level);
  CHECK(FLAC__stream_encoder_init_stream(encoder, on_write, NULL, NULL, NULL, &hash) ==
        FLAC__STREAM_ENCODER_INIT_STATUS_OK);
  CHECK(FLAC__stream_encoder_process_interleaved(encoder, samples, FRAMES));
  CHECK(FLAC__stream_encoder_finish(encoder));
  FLAC__stream_encoder_delete(encoder);
  printf("level %d: %08x\n", level, hash);
}

int main(void) {
  generate_sound(sound, FRAMES);
  for (int i = 0; i < FRAMES * 2; i++) {
    samples[i] = sound[i];
  }
  encode(2);
  encode(5);
  return 0;
}
