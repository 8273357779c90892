//! Encrypts with AES-GCM and ChaCha20-Poly1305, hashes with BLAKE2 and MD5, signs with Ed25519.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use blake2::{Blake2b512, Blake2s256, Digest};
use chacha20poly1305::ChaCha20Poly1305;
use common::{Random, checksum, mix};
use ed25519_dalek::{Signer, SigningKey, Verifier};
use md5::Md5;

const ROUNDS: u32 = 8;

fn round_trip<C: Aead + KeyInit>(key: &[u8], data: &[u8]) -> u32 {
    let cipher = C::new_from_slice(key).unwrap();
    let nonce = Default::default();
    let sealed = cipher.encrypt(&nonce, data).unwrap();
    assert!(cipher.decrypt(&nonce, &sealed[..]).unwrap() == data);
    checksum(&sealed[data.len()..])
}

fn main() {
    let mut random = Random::default();
    let data = random.bytes(400_000);
    let mut hash = 0;
    for _ in 0..ROUNDS {
        let key: [u8; 32] = random.bytes(32).try_into().unwrap();
        hash = mix(hash, round_trip::<Aes256Gcm>(&key, &data[..60_000]));
        hash = mix(hash, round_trip::<ChaCha20Poly1305>(&key, &data[..250_000]));
        hash = mix(hash, checksum(&Blake2b512::digest(&data)));
        hash = mix(hash, checksum(&Blake2s256::digest(&data)));
        hash = mix(hash, checksum(&Md5::digest(&data)));
        let signer = SigningKey::from_bytes(&key);
        for message in data.chunks(100).take(8) {
            let signature = signer.sign(message);
            signer.verifying_key().verify(message, &signature).unwrap();
            hash = mix(hash, checksum(&signature.to_bytes()));
        }
    }
    println!("{hash:08x}");
}
