//! Hashes generated data with SHA-256 (32-bit arithmetic) and SHA-512 (64-bit arithmetic).

use common::Random;
use sha2::{Digest, Sha256, Sha512};

const DATA_SIZE: u32 = 1 << 20;
const ROUNDS: u32 = 20;

/// Hashes the data repeatedly, feeding each digest into the next round.
fn chain<D: Digest>(data: &[u8]) -> String {
    let mut digest = D::digest([]);
    for _ in 0..ROUNDS {
        digest = D::new().chain_update(digest).chain_update(data).finalize();
    }
    digest[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn main() {
    let mut random = Random::default();
    let data: Vec<u8> = (0..DATA_SIZE).map(|_| random.next_u32() as u8).collect();
    println!("sha256 {}", chain::<Sha256>(&data));
    println!("sha512 {}", chain::<Sha512>(&data));
}
