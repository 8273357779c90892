//! Resizes pictures with fast_image_resize and hashes them with BLAKE3.
//! Both libraries have hand-written code for WebAssembly's 128-bit SIMD.

use common::Random;
use fast_image_resize::images::TypedImage;
use fast_image_resize::pixels::{U8x4, U16x4};
use fast_image_resize::{CpuExtensions, FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

const WIDTH: u32 = 512;
const HEIGHT: u32 = 384;
const SIZES: u32 = 10;
const HASH_ROUNDS: u32 = 9;

/// Resizes a picture of the given pixels to several sizes and passes each result to `consume`.
fn resize<P: PixelTrait>(mut pixel: impl FnMut() -> P, mut consume: impl FnMut(&[P])) {
    let pixels = (0..WIDTH * HEIGHT).map(|_| pixel()).collect();
    let source = TypedImage::from_pixels(WIDTH, HEIGHT, pixels).unwrap();
    // A polynomial filter, so that the result does not depend on the target's `sin`.
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
        .use_alpha(false);
    let mut resizer = Resizer::new();
    if cfg!(target_arch = "wasm32") {
        assert_ne!(resizer.cpu_extensions(), CpuExtensions::None);
    }
    for step in 0..SIZES {
        let mut resized = TypedImage::<P>::new(160 + 36 * step, 120 + 27 * step);
        resizer.resize_typed(&source, &mut resized, &options).unwrap();
        consume(resized.pixels());
    }
}

fn main() {
    let mut random = Random::default();
    let mut bytes = Vec::new();
    resize(
        || U8x4::new(random.next_u32().to_le_bytes()),
        |pixels| bytes.extend(pixels.iter().flat_map(|pixel| pixel.0)),
    );
    resize(
        || U16x4::new([(); 4].map(|()| random.next_u32() as u16)),
        |pixels| bytes.extend(pixels.iter().flat_map(|pixel| pixel.0.map(|channel| channel as u8))),
    );

    let mut hash = blake3::hash(&bytes);
    for _ in 1..HASH_ROUNDS {
        hash = blake3::keyed_hash(hash.as_bytes(), &bytes);
    }
    println!("{} {}", bytes.len(), &hash.to_hex()[..32]);
}
