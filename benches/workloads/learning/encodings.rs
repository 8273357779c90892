//! Round-trips data through LZ4, Snappy, Base64 and MessagePack, and takes CRC-32 and xxHash sums.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use common::{Random, mix};
use xxhash_rust::{xxh3::xxh3_64, xxh32::xxh32, xxh64::xxh64};

const ROUNDS: u32 = 6;

type Table = BTreeMap<String, (u64, Option<f32>, Vec<i16>)>;

fn main() {
    let mut random = Random::default();
    let data = random.text(100_000).into_bytes();
    let table: Table = (0..8000)
        .map(|i| {
            let series = (0..i % 9).map(|_| random.next_u32() as i16 >> (i % 12)).collect();
            (random.word(), (i << (i % 40), (i % 2 == 0).then_some(0.5), series))
        })
        .collect();

    let mut hash = 0;
    for round in 0..ROUNDS {
        let lz4 = lz4_flex::compress_prepend_size(&data);
        assert!(lz4_flex::decompress_size_prepended(&lz4).unwrap() == data);
        let snappy = snap::raw::Encoder::new().compress_vec(&data).unwrap();
        assert!(snap::raw::Decoder::new().decompress_vec(&snappy).unwrap() == data);
        let base64 = BASE64_STANDARD.encode(&data);
        assert!(BASE64_STANDARD.decode(&base64).unwrap() == data);
        let packed = rmp_serde::to_vec(&table).unwrap();
        assert!(rmp_serde::from_slice::<Table>(&packed).unwrap() == table);
        for bytes in [&data, base64.as_bytes(), &packed] {
            let wide = xxh64(bytes, round.into()) ^ xxh3_64(bytes);
            hash = mix(hash, crc32fast::hash(bytes) ^ xxh32(bytes, round) ^ wide as u32);
        }
    }
    println!("{hash:08x}");
}
