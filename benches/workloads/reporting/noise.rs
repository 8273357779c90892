//! Samples four kinds of fractal noise in two and three dimensions with FastNoise Lite, in f32.

use common::mix;
use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};

const SIDE: u32 = 240;

fn main() {
    for kind in
        [NoiseType::OpenSimplex2, NoiseType::Cellular, NoiseType::Perlin, NoiseType::ValueCubic]
    {
        let mut noise = FastNoiseLite::with_seed(1);
        noise.set_noise_type(Some(kind));
        noise.set_fractal_type(Some(FractalType::FBm));
        let mut hash = 0;
        for y in 0..SIDE {
            for x in 0..SIDE {
                let (x, y) = (x as f32 * 3.0, y as f32 * 3.0);
                let height = noise.get_noise_2d(x, y) * 100.0;
                hash = mix(hash, noise.get_noise_3d(x, y, height).to_bits());
            }
        }
        println!("{hash:08x}");
    }
}
