//! Builds, queries and thins a Delaunay triangulation with spade, in f64.

use common::Random;
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};

const POINTS: u32 = 10_000;

fn main() {
    let mut random = Random::default();
    let mut point = || Point2::new(random.unit(), random.unit());
    let points = (0..POINTS * 2).map(|_| point()).collect();
    let mut mesh = DelaunayTriangulation::<Point2<f64>>::bulk_load(points).unwrap();
    for _ in 0..POINTS / 2 {
        mesh.insert(point()).unwrap();
    }
    let interpolator = mesh.natural_neighbor();
    let total: f64 = (0..POINTS / 2)
        .filter_map(|_| interpolator.interpolate(|vertex| vertex.data().position().x, point()))
        .sum();
    for _ in 0..POINTS / 2 {
        let nearest = mesh.nearest_neighbor(point()).unwrap().fix();
        mesh.remove(nearest);
    }
    let area: f64 = mesh.inner_faces().map(|face| face.area()).sum();
    println!("{} {total:.6} {area:.6}", mesh.num_inner_faces());
}
