// Intersects, unites and subtracts random polygons with Clipper2, on 64-bit coordinates.
#include "clipper2/clipper.h"

#include "workload.h"

using namespace Clipper2Lib;

constexpr int ROUNDS = 48;

static Paths64 random_polygons() {
  Paths64 polygons(6);
  for (Path64 &polygon : polygons) {
    for (int i = 0; i < 25; i++) {
      int64_t x = next_random() % 100000000;
      int64_t y = next_random() % 100000000;
      polygon.emplace_back(x, y);
    }
  }
  return polygons;
}

int main() {
  const ClipType operations[] = {ClipType::Intersection, ClipType::Union, ClipType::Difference};
  uint32_t hash = 0;
  for (int i = 0; i < ROUNDS; i++) {
    Paths64 subject = random_polygons(), clip = random_polygons();
    FillRule rule = i % 2 ? FillRule::EvenOdd : FillRule::NonZero;
    Paths64 result = BooleanOp(operations[i % 3], rule, subject, clip);
    hash = mix(hash, static_cast<int32_t>(Area(result) / 1e10));
  }
  printf("%08x\n", hash);
}
