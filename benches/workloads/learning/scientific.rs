//! FFTs with RustFFT, arrays with ndarray, 3D transforms with glam and an R*-tree with rstar.

use common::Random;
use glam::{Mat4, Quat, Vec3};
use ndarray::{Array2, Axis, s};
use rstar::RTree;
use rustfft::{FftNum, FftPlanner, num_complex::Complex};

const SCALE: usize = 16;

fn transforms<T: FftNum>(random: &mut Random, size: usize) -> T {
    let real = |value| T::from_f64(value).unwrap();
    let fft = FftPlanner::new().plan_fft_forward(size);
    let signal: Vec<_> = (0..size).map(|_| Complex::from(real(random.unit()))).collect();
    (0..SCALE * 4).fold(real(0.0), |total, i| {
        let mut spectrum = signal.clone();
        fft.process(&mut spectrum);
        total + spectrum[i].norm_sqr()
    })
}

fn arrays(random: &mut Random) -> f64 {
    let weights = Array2::from_shape_fn((96, 96), |_| random.unit() - 0.5);
    let mut state = Array2::from_shape_fn((96, 96), |_| random.unit());
    for _ in 0..SCALE * 2 {
        state = state.dot(&weights).mapv(|value| value.max(0.0) * 0.3);
        state = &state - &state.mean_axis(Axis(0)).unwrap() + state.t();
        let smooth = (&state.slice(s![..-2, ..]) + &state.slice(s![2.., ..])) / 2.0;
        state.slice_mut(s![1..-1, ..]).assign(&smooth);
    }
    state.mapv(f64::abs).sum()
}

fn skinning(random: &mut Random) -> f32 {
    let mut vector = || Vec3::from_array([(); 3].map(|()| random.unit() as f32 + 0.1));
    let points: Vec<Vec3> = (0..12).map(|_| vector()).collect();
    let mut total = Vec3::ZERO;
    for _ in 0..SCALE * 2500 {
        let rotation = Quat::from_rotation_arc(vector().normalize(), vector().normalize());
        let bone = Mat4::from_scale_rotation_translation(vector(), rotation, vector());
        let matrix = Mat4::look_at_rh(vector(), Vec3::ZERO, Vec3::Y) * bone.inverse();
        for &point in &points {
            total += matrix.transform_point3(point).cross(rotation * point).clamp_length_max(1.0);
        }
    }
    total.length()
}

fn neighbours(random: &mut Random) -> f64 {
    let mut point = || [random.unit(), random.unit()];
    let mut tree = RTree::new();
    for _ in 0..SCALE * 600 {
        tree.insert(point());
    }
    (0..SCALE * 1000)
        .map(|_| {
            tree.nearest_neighbor(&point()).unwrap()[0]
                + tree.locate_within_distance(point(), 0.001).count() as f64
        })
        .sum()
}

fn main() {
    let random = &mut Random::default();
    for size in [4096, 3000] {
        println!("{:.3e} {:.6e}", transforms::<f32>(random, size), transforms::<f64>(random, size));
    }
    println!("{:.6e} {:.4e} {:.6e}", arrays(random), skinning(random), neighbours(random));
}
