/* What every unit test starts from. */
#pragma once

#include "scenarios/fixture.hpp"

struct LeakCheck {
  const int64_t objects_before = tn_live_objects(TN_KIND_NONE);

  ~LeakCheck() {
    CHECK(tn_live_objects(TN_KIND_NONE) == objects_before);
  }
};

/* A fixture that also fails the test if an object outlives it. */
struct Context : LeakCheck, Fixture {};
