// Simulates a pyramid of boxes, falling balls and a swinging chain with Box2D, in f32.
#include <Box2D/Box2D.h>

#include "workload.h"

constexpr int STEPS = 300;

static b2Body *add_body(b2World &world, const b2Shape &shape, float x, float y) {
  b2BodyDef definition;
  definition.type = b2_dynamicBody;
  definition.position.Set(x, y);
  b2Body *body = world.CreateBody(&definition);
  body->CreateFixture(&shape, 2.0f);
  return body;
}

int main() {
  b2World world(b2Vec2(0, -10));
  world.SetAllowSleeping(false);
  b2BodyDef fixed;
  b2Body *ground = world.CreateBody(&fixed);
  b2EdgeShape floor;
  floor.Set(b2Vec2(-200, 0), b2Vec2(200, 0));
  ground->CreateFixture(&floor, 0);

  b2PolygonShape box;
  box.SetAsBox(0.5f, 0.5f);
  b2CircleShape ball;
  ball.m_radius = 0.4f;
  for (int row = 0; row < 16; row++) {
    for (int column = row; column < 16; column++) {
      add_body(world, box, column * 1.1f - row * 0.55f, 0.6f + row * 1.05f);
    }
  }
  for (int i = 0; i < 50; i++) {
    add_body(world, ball, random_unit() * 16, 20 + i);
  }
  b2Body *previous = ground;
  for (int i = 0; i < 16; i++) {
    b2Body *link = add_body(world, box, -4.5f - i, 18);
    b2RevoluteJointDef joint;
    joint.Initialize(previous, link, b2Vec2(-4.0f - i, 18));
    world.CreateJoint(&joint);
    previous = link;
  }

  for (int i = 0; i < STEPS; i++) {
    world.Step(1.0f / 60, 6, 3);
  }
  uint32_t hash = 0;
  for (const b2Body *body = world.GetBodyList(); body; body = body->GetNext()) {
    hash = mix(hash, checksum(&body->GetPosition(), sizeof(b2Vec2)));
  }
  printf("%d %08x\n", world.GetContactCount(), hash);
}
