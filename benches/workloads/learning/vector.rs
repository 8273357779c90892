//! Rasterises glyphs with fontdue, paints curves with tiny-skia and tessellates them with lyon.

use common::{Random, checksum, mix};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::{FillOptions, FillTessellator, VertexBuffers, geometry_builder, path};
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Stroke, Transform};

const SCALE: u32 = 20;

fn glyphs() -> u32 {
    let font =
        fontdue::Font::from_bytes(epaint_default_fonts::UBUNTU_LIGHT, Default::default()).unwrap();
    let mut hash = 0;
    for size in 0..SCALE * 5 {
        for character in '!'..='~' {
            let (_, coverage) = font.rasterize(character, 10.0 + size as f32);
            hash = mix(hash, coverage.iter().filter(|&&value| value > 127).count() as u32);
        }
    }
    hash
}

fn random_point(random: &mut Random) -> Point {
    point(random.unit() as f32 * 200.0, random.unit() as f32 * 200.0)
}

fn paint(random: &mut Random) -> u32 {
    let mut canvas = Pixmap::new(200, 200).unwrap();
    for i in 0..SCALE * 3 {
        let mut builder = PathBuilder::new();
        builder.move_to(100.0, 100.0);
        for _ in 0..4 {
            let (control, end) = (random_point(random), random_point(random));
            builder.quad_to(control.x, control.y, end.x, end.y);
        }
        let path = builder.finish().unwrap();
        let mut paint = Paint { force_hq_pipeline: i % 2 == 0, ..Paint::default() };
        let colour = random.bytes(3);
        paint.set_color_rgba8(colour[0], colour[1], colour[2], 150);
        canvas.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        canvas.stroke_path(&path, &paint, &Stroke::default(), Transform::identity(), None);
    }
    checksum(canvas.data())
}

fn tessellate(random: &mut Random) -> u32 {
    let mut tessellator = FillTessellator::new();
    let mut hash = 0;
    for _ in 0..SCALE * 20 {
        let mut builder = path::Path::builder();
        builder.begin(random_point(random));
        for _ in 0..12 {
            builder.quadratic_bezier_to(random_point(random), random_point(random));
        }
        builder.close();
        let mut mesh = VertexBuffers::<Point, u16>::new();
        let mut output = geometry_builder::simple_builder(&mut mesh);
        tessellator
            .tessellate_path(&builder.build(), &FillOptions::default(), &mut output)
            .unwrap();
        hash = mix(hash, mesh.indices.len() as u32);
    }
    hash
}

fn main() {
    let random = &mut Random::default();
    println!("{:08x} {:08x} {:08x}", glyphs(), paint(random), tessellate(random));
}
