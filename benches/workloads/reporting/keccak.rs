//! Builds a Merkle tree with SHA3-256 and hashes its data with KangarooTwelve, in i64.

use common::{Random, checksum};
use tiny_keccak::{Hasher, KangarooTwelve, Sha3};

const SIZE: usize = 6_000_000;

fn digest(mut hasher: impl Hasher, data: &[u8]) -> [u8; 32] {
    let mut output = [0; 32];
    hasher.update(data);
    hasher.finalize(&mut output);
    output
}

fn main() {
    let mut level = Random::default().bytes(SIZE);
    let flat = digest(KangarooTwelve::new(b""), &level);
    while level.len() > 32 {
        level = level.chunks(256).flat_map(|chunk| digest(Sha3::v256(), chunk)).collect();
    }
    println!("{:08x} {:08x}", checksum(&flat), checksum(&level));
}
