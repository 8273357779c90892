//! Renders mirrored spheres on a chequered floor, with shadows and highlights, in f32.
//! Uses only operations that IEEE 754 defines exactly, so every target draws the same picture.

use common::{Random, checksum};
use std::ops::{Add, Mul, Sub};

const WIDTH: u32 = 800;
const HEIGHT: u32 = 600;
const MAX_BOUNCES: u32 = 4;
const EPSILON: f32 = 1e-3;
const LIGHTS: [Vec3; 2] = [Vec3(-8.0, 12.0, -4.0), Vec3(10.0, 9.0, 2.0)];

#[derive(Clone, Copy)]
struct Vec3(f32, f32, f32);

impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn unit(self) -> Self {
        self * (1.0 / self.dot(self).sqrt())
    }
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

struct Sphere {
    centre: Vec3,
    radius: f32,
    colour: Vec3,
    mirror: f32,
}

impl Sphere {
    fn distance(&self, ray: &Ray) -> Option<f32> {
        let offset = self.centre - ray.origin;
        let along = offset.dot(ray.direction);
        let discriminant = along * along - offset.dot(offset) + self.radius * self.radius;
        if discriminant < 0.0 {
            return None;
        }
        Some(along - discriminant.sqrt()).filter(|&distance| distance > EPSILON)
    }
}

struct Hit {
    point: Vec3,
    normal: Vec3,
    colour: Vec3,
    mirror: f32,
}

fn hit_floor(ray: &Ray) -> Option<Hit> {
    (ray.direction.1 < -EPSILON).then(|| {
        let point = ray.at(-ray.origin.1 / ray.direction.1);
        let dark = (point.0.floor() + point.2.floor()) as i32 % 2 == 0;
        Hit {
            point,
            normal: Vec3(0.0, 1.0, 0.0),
            colour: Vec3(1.0, 1.0, 1.0) * if dark { 0.2 } else { 0.9 },
            mirror: 0.2,
        }
    })
}

fn nearest_hit(scene: &[Sphere], ray: &Ray) -> Option<Hit> {
    let nearest = scene
        .iter()
        .filter_map(|sphere| Some((sphere.distance(ray)?, sphere)))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    // Every sphere is above the floor, so any that is hit is nearer than the floor.
    let Some((distance, sphere)) = nearest else {
        return hit_floor(ray);
    };
    let point = ray.at(distance);
    Some(Hit {
        point,
        normal: (point - sphere.centre).unit(),
        colour: sphere.colour,
        mirror: sphere.mirror,
    })
}

fn trace(scene: &[Sphere], ray: &Ray, bounces: u32) -> Vec3 {
    let Some(hit) = nearest_hit(scene, ray) else {
        return Vec3(0.7, 0.8, 1.0) - Vec3(0.5, 0.4, 0.1) * ray.direction.1;
    };
    let origin = hit.point + hit.normal * EPSILON;
    let reflected = ray.direction - hit.normal * (2.0 * ray.direction.dot(hit.normal));

    let mut colour = hit.colour * 0.1;
    for light in LIGHTS {
        let direction = (light - origin).unit();
        let diffuse = direction.dot(hit.normal);
        let shadow_ray = Ray { origin, direction };
        if diffuse > 0.0 && scene.iter().all(|sphere| sphere.distance(&shadow_ray).is_none()) {
            let highlight = (0..5).fold(direction.dot(reflected).max(0.0), |x, _| x * x);
            colour = colour + hit.colour * (0.5 * diffuse) + Vec3(0.6, 0.6, 0.6) * highlight;
        }
    }
    if bounces == 0 {
        return colour;
    }
    let bounced = Ray { origin, direction: reflected };
    colour * (1.0 - hit.mirror) + trace(scene, &bounced, bounces - 1) * hit.mirror
}

fn generate_scene() -> Vec<Sphere> {
    let mut random = Random::default();
    let mut fraction = || random.below(1000) as f32 / 1000.0;
    (0..20)
        .map(|index| {
            let radius = 0.4 + 0.5 * fraction();
            Sphere {
                centre: Vec3((index % 5) as f32 * 2.0 - 4.0, radius, (index / 5) as f32 * 2.0),
                radius,
                colour: Vec3(fraction(), fraction(), fraction()),
                mirror: 0.7 * fraction(),
            }
        })
        .collect()
}

fn main() {
    let scene = generate_scene();
    let mut picture = Vec::new();
    for y in 0..HEIGHT {
        for x in 0..WIDTH {
            let right = (x as f32 - 0.5 * WIDTH as f32) / WIDTH as f32;
            let up = (0.15 * HEIGHT as f32 - y as f32) / WIDTH as f32;
            let ray = Ray { origin: Vec3(0.3, 3.0, -7.0), direction: Vec3(right, up, 0.9).unit() };
            let Vec3(red, green, blue) = trace(&scene, &ray, MAX_BOUNCES);
            picture.extend([red, green, blue].map(|level| (level.sqrt() * 255.0) as u8));
        }
    }
    println!("{WIDTH}x{HEIGHT} {:08x}", checksum(&picture));
}
