/* Bounces balls and boxes around a closed room with Chipmunk2D, in f64. */
#include <chipmunk/chipmunk.h>

#include "workload.h"

enum { STEPS = 400, BODIES = 300 };

int main(void) {
  cpSpace *space = cpSpaceNew();
  cpSpaceSetGravity(space, cpv(0, -100));
  const cpVect corners[] = {{0, 0}, {320, 0}, {320, 400}, {0, 400}};
  for (int i = 0; i < 4; i++) {
    cpShape *wall =
        cpSegmentShapeNew(cpSpaceGetStaticBody(space), corners[i], corners[(i + 1) % 4], 4);
    cpShapeSetElasticity(cpSpaceAddShape(space, wall), 1);
  }

  /* No body rotates, so the result does not depend on how the C library rounds sines. */
  cpBody *bodies[BODIES];
  for (int i = 0; i < BODIES; i++) {
    cpBody *body = bodies[i] = cpSpaceAddBody(space, cpBodyNew(1 + i % 3, INFINITY));
    cpBodySetPosition(body, cpv(15 + i % 20 * 15 + random_unit(), 20 + i / 20 * 16));
    cpBodySetVelocity(body, cpv(random_unit() * 80 - 40, 0));
    cpShape *shape = i % 4 ? cpCircleShapeNew(body, 6, cpvzero) : cpBoxShapeNew(body, 10, 10, 0.5);
    cpShapeSetElasticity(cpSpaceAddShape(space, shape), 0.6);
    cpShapeSetFriction(shape, 0.3);
  }

  for (int i = 0; i < STEPS; i++) {
    cpSpaceStep(space, 1.0 / 60);
  }
  uint32_t hash = 0;
  for (int i = 0; i < BODIES; i++) {
    cpVect position = cpBodyGetPosition(bodies[i]);
    hash = mix(hash, checksum(&position, sizeof position));
  }
  printf("%08x\n", hash);
  return 0;
}
