#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace furrow::testing {

// Seeded, so that a failure repeats. RC_PARAMS in the environment overrides it, to explore.
template <typename Property>
void holds(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=60", 0);
  EXPECT_TRUE(rc::check(property));
}

}  // namespace furrow::testing
