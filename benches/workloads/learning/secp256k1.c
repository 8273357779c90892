/* Derives keys, signs and verifies with libsecp256k1: 256-bit arithmetic on 64-bit products. */
#include "secp256k1.h"

#include "secp256k1_preallocated.h"
#include "workload.h"

/* The crate that holds the library renames its symbols. */
#define SECP(name) rustsecp256k1_v0_14_##name

enum { SIGNATURES = 160 };

int main(void) {
  void *memory = malloc(SECP(context_preallocated_size)(SECP256K1_CONTEXT_NONE));
  CHECK(memory);
  SECP(context) *context = SECP(context_preallocated_create)(memory, SECP256K1_CONTEXT_NONE);
  uint32_t hash = 0;
  for (int i = 0; i < SIGNATURES; i++) {
    uint8_t secret[32], message[32], bytes[64];
    for (int j = 0; j < 32; j++) {
      secret[j] = next_random();
      message[j] = next_random();
    }
    SECP(pubkey) key;
    SECP(ecdsa_signature) signature;
    CHECK(SECP(ec_pubkey_create)(context, &key, secret));
    CHECK(SECP(ecdsa_sign)(context, &signature, message, secret, NULL, NULL));
    CHECK(SECP(ecdsa_verify)(context, &signature, message, &key));
    CHECK(SECP(ecdsa_signature_serialize_compact)(context, bytes, &signature));
    hash = mix(hash, checksum(bytes, sizeof bytes));
  }
  printf("%08x\n", hash);
  return 0;
}
