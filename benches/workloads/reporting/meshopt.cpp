// Reorders, simplifies, rasterises and packs a terrain mesh with meshoptimizer, in f32.
#include <vector>

#include "meshoptimizer.h"
#include "workload.h"

constexpr unsigned SIDE = 200;

struct Vertex {
  float x, y, z;
};

int main() {
  std::vector<Vertex> vertices;
  std::vector<unsigned> indices;
  for (unsigned y = 0; y < SIDE; y++) {
    for (unsigned x = 0; x < SIDE; x++) {
      float height = x * y % 977 * 0.004 + random_unit();
      vertices.push_back({float(x), float(y), height});
      if (x > 0 && y > 0) {
        unsigned i = y * SIDE + x;
        indices.insert(indices.end(), {i, i - 1, i - SIDE, i - 1, i - SIDE - 1, i - SIDE});
      }
    }
  }

  const float *positions = &vertices[0].x;
  size_t count = vertices.size();
  for (int level = 0; level < 3; level++) {
    unsigned *data = indices.data();
    meshopt_optimizeVertexCache(data, data, indices.size(), count);
    meshopt_optimizeOverdraw(data, data, indices.size(), positions, count, sizeof(Vertex), 1.05f);
    auto overdraw = meshopt_analyzeOverdraw(data, indices.size(), positions, count, sizeof(Vertex));
    std::vector<unsigned char> packed(meshopt_encodeIndexBufferBound(indices.size(), count));
    size_t size = meshopt_encodeIndexBuffer(packed.data(), packed.size(), data, indices.size());
    printf("%zu %u %08x\n", indices.size(), overdraw.pixels_shaded, checksum(packed.data(), size));
    indices.resize(meshopt_simplify(data, data, indices.size(), positions, count, sizeof(Vertex),
                                    indices.size() / 6 * 3, 0.1f));
  }
}
