/* Finds the convex hulls of random points in three to five dimensions with Qhull. */
#include "libqhull_r/qhull_ra.h"
#include "workload.h"

enum { POINTS = 110000 };

static coordT coordinates[POINTS * 3];

static void hull(int dimensions, int count) {
  for (int i = 0; i < count * dimensions; i++) {
    coordinates[i] = random_unit();
  }
  static qhT qh;
  char command[] = "qhull Qt FA";
  qh_zero(&qh, stderr);
  CHECK(qh_new_qhull(&qh, dimensions, count, coordinates, False, command, NULL, stderr) == 0);
  printf("%d: %d %d %.6f\n", dimensions, qh.num_vertices, qh.num_facets, qh.totvol);
  int blocks, bytes;
  qh_freeqhull(&qh, !qh_ALL);
  qh_memfreeshort(&qh, &blocks, &bytes);
}

int main(void) {
  hull(3, POINTS);
  hull(4, POINTS / 4);
  hull(5, POINTS / 50);
  return 0;
}
