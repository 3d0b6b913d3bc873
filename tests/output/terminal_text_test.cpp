#include "output/terminal_text.h"

#include <random>
#include <set>

#include "base/text.h"
#include "support/property.h"

namespace furrow::testing {
namespace {

using output::shortened_in_middle;
using output::width_of;

TEST(TerminalText, CountsCells) {
  EXPECT_EQ(width_of("step"), 4U);
  EXPECT_EQ(width_of("計算🙂"), 6U);
  EXPECT_EQ(width_of("e\u0301te\u0301"), 3U);
}

TEST(TerminalText, KeepsBothEndsOfAName) {
  const std::string name = "gmx::Grid<std::vector<float, std::allocator<float>>>::spread(int)";
  EXPECT_EQ(shortened_in_middle(name, 80), name);
  EXPECT_EQ(shortened_in_middle(name, 30), "gmx::Grid<...>::spread(int)");
  EXPECT_EQ(shortened_in_middle("  " + name, 23), "  gmx::Gr...spread(int)");
  EXPECT_EQ(shortened_in_middle("loop @ Pairs::construct (pairs.cpp:12)", 23),
            "loop @ Pairs::construct");
  EXPECT_EQ(shortened_in_middle("計算計算計算計算", 10), "計...計算");
  EXPECT_EQ(shortened_in_middle("ae\u0301bbbbbbbe\u0301cd", 8), "ae\u0301...e\u0301cd");
}

TEST(TerminalText, ShowsWhereNamesDiffer) {
  std::string first = "solver::multigrid::smooth<float, 3>::run_on_every_level";
  std::string second = "solver::multigrid::smooth<double, 3>::run_on_every_level";
  output::shorten_apart({&first, &second}, 30);
  EXPECT_EQ(first, "solver::mu...::smooth<float...");
  EXPECT_EQ(second, "solver::mu...:smooth<double...");
}

TEST(TerminalText, NamesFitAndStayApart) {
  holds([](uint64_t seed) {
    constexpr std::array kPieces = {"a", "b", "::", "<", ">", "(", ")", " ", "計", "\u0301", "..."};
    std::mt19937_64 random(seed);
    std::vector<std::string> pieces(random() % 80 + 1);
    for (std::string& piece : pieces) piece = kPieces[random() % kPieces.size()];
    std::vector<std::string> names(40);
    std::vector<std::string*> all;
    for (std::string& name : names) {
      pieces[random() % pieces.size()] = kPieces[random() % kPieces.size()];
      for (const std::string& piece : pieces) name += piece;
      all.push_back(&name);
    }
    const size_t distinct = std::set(names.begin(), names.end()).size();
    const size_t width = 8 + random() % 40;
    output::shorten_apart(all, width);
    RC_ASSERT(std::set(names.begin(), names.end()).size() == distinct);
    for (const std::string& name : names)
      RC_ASSERT(width_of(name) <= width && to_utf8(name) == name);
  });
}

}  // namespace
}  // namespace furrow::testing
