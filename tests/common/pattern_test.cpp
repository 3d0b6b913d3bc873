#include "common/model/pattern.h"

#include <fnmatch.h>

#include <random>

#include "support/property.h"

namespace furrow::testing {
namespace {

TEST(Pattern, AgreesWithFnmatch) {
  holds([](uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto made_of = [&random](std::initializer_list<const char*> pieces) {
      std::string text;
      for (uint64_t count = random() % 6; count > 0; --count) {
        text += pieces.begin()[random() % pieces.size()];
      }
      return text;
    };
    for (int round = 0; round < 2000; ++round) {
      const std::string glob = made_of({"a", "b", "*", "?", "[a-b]", "[!a]", "[]-]", "\\*", "]"});
      const std::string text = made_of({"a", "b", "c", "*", "]", "-"});
      RC_ASSERT(glob.empty() || pattern::fault_in(glob) == nullptr);
      RC_ASSERT(pattern::matches(glob, text) == (fnmatch(glob.c_str(), text.c_str(), 0) == 0));
    }
  });
}

TEST(Pattern, CountsLettersAndNotBytes) {
  EXPECT_TRUE(pattern::matches("?[α-ω]", "温λ"));
  EXPECT_FALSE(pattern::matches("*??", "温"));
}

}  // namespace
}  // namespace furrow::testing
