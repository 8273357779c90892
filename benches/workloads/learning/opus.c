/* Encodes and decodes generated sound with Opus, as speech (SILK) and as music (CELT). */
#include "opus.h"

#include "workload.h"

enum { PACKETS = 100, RATE = 48000, FRAMES = 960 };

static int16_t sound[PACKETS][FRAMES * 2];

static void round_trip(int application, int signal, int bitrate) {
  OpusEncoder *encoder = opus_encoder_create(RATE, 2, application, NULL);
  OpusDecoder *decoder = opus_decoder_create(RATE, 2, NULL);
  CHECK(encoder && decoder);
  opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bitrate));
  opus_encoder_ctl(encoder, OPUS_SET_SIGNAL(signal));
  uint32_t hash = 0;
  for (int i = 0; i < PACKETS; i++) {
    uint8_t packet[1500];
    int16_t decoded[FRAMES * 2];
    int size = opus_encode(encoder, sound[i], FRAMES, packet, sizeof packet);
    CHECK(size > 0);
    CHECK(opus_decode(decoder, packet, size, decoded, FRAMES, 0) == FRAMES);
    hash = mix(hash, checksum(decoded, sizeof decoded));
  }
  printf("%d: %08x\n", bitrate, hash);
  opus_encoder_destroy(encoder);
  opus_decoder_destroy(decoder);
}

int main(void) {
  generate_sound((int16_t *)sound, PACKETS * FRAMES);
  round_trip(OPUS_APPLICATION_VOIP, OPUS_SIGNAL_VOICE, 16000);
  round_trip(OPUS_APPLICATION_AUDIO, OPUS_SIGNAL_MUSIC, 128000);
  return 0;
}
