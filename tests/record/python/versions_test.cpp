// Holds what is known of each version against its own headers, and against what it says itself.

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <filesystem>
#include <sstream>

#include "record/python/binary.h"
#include "record/python/line_table.h"

namespace furrow::python {
namespace {

const std::filesystem::path kTestsFolder = FURROW_TESTS_DIR;

std::string output_of(const std::string& command) {
  std::string output;
  FILE* pipe = popen(command.c_str(), "r");
  for (int byte = 0; (byte = getc(pipe)) != EOF;) output += static_cast<char>(byte);
  EXPECT_EQ(pclose(pipe), 0) << command;
  return output;
}

class PythonVersion : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string name = "python" + GetParam();
    const std::filesystem::path prefix =
        GetParam() == "3.11" ? "/usr" : kTestsFolder / "../.tools" / name;
    program_ = prefix / "bin" / name;
    headers_ = prefix / "include" / name;
    if (!exists(program_) || !exists(headers_ / "Python.h")) {
      ASSERT_FALSE(getenv("FURROW_NO_MISSING_PACKAGES")) << name << " is not installed";
      GTEST_SKIP() << name << " is not installed; run `scripts/setup test large`";
    }
    std::string problem;
    const auto binary = read_binary(name, File::open(program_, O_RDONLY), problem);
    ASSERT_TRUE(binary) << problem;
    layout_ = binary->layout;
  }

  std::filesystem::path program_, headers_;
  Layout layout_{};
};

TEST_P(PythonVersion, HasTheLayoutOfItsHeaders) {
  std::istringstream rows(output_of(
      fmt::format(R"(probe=$(mktemp) && cc -w -I'{}' '{}' -o "$probe" && "$probe"; rm "$probe")",
                  headers_.string(), (kTestsFolder / "programs/python/layout.c").string())));
  for (const uint16_t ours : std::bit_cast<std::array<uint16_t, sizeof(Layout) / 2>>(layout_)) {
    std::string name;
    int theirs = -1;
    rows >> name >> theirs;
    EXPECT_EQ(ours, theirs) << name;
  }
}

TEST_P(PythonVersion, GivesTheSameLines) {
  std::istringstream rows(output_of(fmt::format(
      "'{}' '{}'", program_.string(), (kTestsFolder / "programs/python/line_tables.py").string())));
  size_t checked = 0;
  for (std::string text; std::getline(rows, text);) {
    std::istringstream row(text);
    uint32_t first_line = 0;
    std::string digits, table;
    row >> first_line >> digits;
    for (size_t at = 1; at < digits.size(); at += 2)
      table += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    for (uint32_t offset = 0, line = 0; row >> offset >> line; ++checked)
      ASSERT_EQ(line_at(layout_.minor, table, first_line, offset), line) << first_line;
  }
  EXPECT_GT(checked, 2000U);
}

INSTANTIATE_TEST_SUITE_P(Each, PythonVersion,
                         ::testing::Values("3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.14t"));

}  // namespace
}  // namespace furrow::python
