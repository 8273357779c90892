//! Encodes and decodes a generated picture as PNG, JPEG and GIF.

use common::{Random, checksum};

const SIDE: u16 = 432;

fn png(pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, SIDE.into(), SIDE.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_adaptive_filter(png::AdaptiveFilterType::Adaptive);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    let mut decoded = vec![0; pixels.len()];
    let mut reader = png::Decoder::new(&file[..]).read_info().unwrap();
    reader.next_frame(&mut decoded).unwrap();
    decoded
}

fn jpeg(pixels: &[u8], quality: u8, progressive: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    encoder.set_progressive(progressive);
    encoder.encode(pixels, SIDE, SIDE, jpeg_encoder::ColorType::Rgb).unwrap();
    zune_jpeg::JpegDecoder::new(&file[..]).decode().unwrap()
}

fn gif(pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let frame = gif::Frame::from_rgb_speed(SIDE, SIDE, pixels, 30);
    gif::Encoder::new(&mut file, SIDE, SIDE, &[]).unwrap().write_frame(&frame).unwrap();
    let mut decoder = gif::Decoder::new(&file[..]).unwrap();
    decoder.read_next_frame().unwrap().unwrap().buffer.to_vec()
}

fn main() {
    let mut random = Random::default();
    let mut pixels = Vec::new();
    for y in 0..u32::from(SIDE) {
        for x in 0..u32::from(SIDE) {
            let colour = [x * y / 200, ((x / 32) ^ (y / 20)) * 9 + random.below(12), x + y];
            pixels.extend(colour.map(|channel| channel as u8));
        }
    }
    assert!(png(&pixels) == pixels);
    for decoded in [jpeg(&pixels, 95, false), jpeg(&pixels, 70, true), gif(&pixels)] {
        println!("{:08x}", checksum(&decoded));
    }
}
