/* Float SIMD: a flock of birds that steer by their neighbours, and rays cast at them as spheres. */
#include "workload.h"

enum { BIRDS = 512, GROUPS = BIRDS / 4, RAYS = 256, STEPS = 150 };

typedef float f32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));

/* One coordinate of four birds in each member. */
typedef struct {
  f32x4 x, y, z;
} Vectors;

static Vectors places[GROUPS], speeds[GROUPS], pulls[GROUPS];

static f32x4 choose(i32x4 mask, f32x4 yes, f32x4 no) {
  return (f32x4)((mask & (i32x4)yes) | (~mask & (i32x4)no));
}

static f32x4 root(f32x4 v) {
  return (f32x4){__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                 __builtin_sqrtf(v[3])};
}

static f32x4 dot(Vectors a, Vectors b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static Vectors add_scaled(Vectors a, Vectors b, f32x4 scale) {
  return (Vectors){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static f32x4 all(float v) { return (f32x4){v, v, v, v}; }

/* How far four birds are from `bird`, in place or in speed. */
static Vectors relative(Vectors four, const Vectors *groups, int bird) {
  const Vectors *group = &groups[bird / 4];
  return (Vectors){group->x[bird % 4] - four.x, group->y[bird % 4] - four.y,
                   group->z[bird % 4] - four.z};
}

static void steer(int group) {
  Vectors place = places[group], speed = speeds[group], pull = {{0}};
  for (int other = 0; other < BIRDS; other++) {
    Vectors offset = relative(place, places, other);
    f32x4 square = dot(offset, offset) + 0.01f;
    i32x4 near = square < 9;
    pull = add_scaled(pull, offset, choose(near, 0.02f - 0.05f / square, all(0)));
    pull = add_scaled(pull, relative(speed, speeds, other), choose(near, all(0.03f), all(0)));
  }
  pulls[group] = add_scaled(pull, place, all(-0.02f));
}

static void fly(int group) {
  Vectors speed = add_scaled(speeds[group], pulls[group], all(0.1f));
  speeds[group] = add_scaled((Vectors){{0}}, speed, 1 / root(dot(speed, speed) + 0.1f));
  places[group] = add_scaled(places[group], speeds[group], all(0.1f));
}

/* The distance from the origin to the first bird in a direction. */
static float cast(Vectors direction) {
  f32x4 nearest = all(100);
  for (int group = 0; group < GROUPS; group++) {
    f32x4 along = dot(places[group], direction);
    f32x4 depth = along * along - dot(places[group], places[group]) + 0.25f;
    f32x4 distance = along - root(choose(depth > 0, depth, all(0)));
    nearest = choose((depth > 0) & (distance > 0) & (distance < nearest), distance, nearest);
  }
  float least = nearest[0];
  for (int lane = 1; lane < 4; lane++) {
    least = nearest[lane] < least ? nearest[lane] : least;
  }
  return least;
}

static Vectors random_vectors(float size) {
  f32x4 axes[3];
  for (int i = 0; i < 12; i++) {
    axes[i / 4][i % 4] = (random_unit() - 0.5) * size;
  }
  return (Vectors){axes[0], axes[1], axes[2]};
}

int main(void) {
  for (int group = 0; group < GROUPS; group++) {
    places[group] = random_vectors(20);
    speeds[group] = random_vectors(1);
  }
  double seen = 0;
  for (int step = 0; step < STEPS; step++) {
    for (int group = 0; group < GROUPS; group++) {
      steer(group);
    }
    for (int group = 0; group < GROUPS; group++) {
      fly(group);
    }
    for (int ray = 0; ray < RAYS; ray++) {
      seen += cast(relative((Vectors){{0}}, speeds, ray));
    }
  }
  printf("%08x %.3f\n", checksum(places, sizeof places), seen);
}
