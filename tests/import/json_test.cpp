#include <fmt/core.h>

#include "import/json_reader.h"
#include "support/property.h"

namespace furrow::import {
namespace {

std::optional<int64_t> nanoseconds_in(std::string_view text) {
  return JsonValue{.key = "", .text = text}.scaled(3);
}

TEST(JsonValue, ScalesExactly) {
  furrow::testing::holds([](int64_t any) {
    const int64_t ns = std::abs(any / 2);
    RC_ASSERT(nanoseconds_in(fmt::format("{}.{:03}", ns / 1000, ns % 1000)) == ns);
    RC_ASSERT(nanoseconds_in(fmt::format("-{}e-3", ns)) == -ns);
  });
  EXPECT_EQ(nanoseconds_in("0.0014999"), 1);
  EXPECT_EQ(nanoseconds_in("22.440999999999999999999999"), 22'441);
  EXPECT_EQ(nanoseconds_in("1712195495523657.9666"), 1'712'195'495'523'657'967);
  EXPECT_EQ(nanoseconds_in("1912195495523657.9666"), 1'912'195'495'523'657'967);
  EXPECT_EQ(nanoseconds_in("1.5E+2"), 150'000);
  for (const char* text : {"", "-", ".", "1e", "1.2.3", "nan", "1e16", "1e99999999999", "0x1"})
    EXPECT_EQ(nanoseconds_in(text), std::nullopt) << text;
}

// The names of the events, and what follows them.
std::string read_in_blocks(std::string_view json, size_t block_bytes) {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  const File file = File::unnamed_in(folder);
  EXPECT_TRUE(file.write(json));
  Recording recording(File(), folder);
  JsonReader reader(fmt::format("/proc/self/fd/{}", file.fd()), recording, block_bytes);
  std::string found;
  reader.enter('{');
  while (const std::optional<std::string> key = reader.next_key()) {
    if (key == "last") {
      found += reader.take().text;
    } else if (key != "events" || !reader.enter('[')) {
      reader.skip();
    } else {
      while (const JsonValue* event = reader.next_element("name"))
        found.append((*event)["name"].text).append("|");
    }
  }
  return found;
}

constexpr std::string_view kJson = R"json({"skipped": [{"a": "]\"\\"}, 1], "none": , "events": [
  {"args": {"name": [[], {}]}, "name": "\u00e9\ud83d\ude00\n"}, {"name": "f("a", "b")", "x": 1},
  {"name" "broken", "args": {"a": 1}}, {"name": 12345}], "last": 678})json";

TEST(JsonReader, GivesTheSameWhereverItsBlocksEnd) {
  for (size_t bytes = 4; bytes < kJson.size(); ++bytes)
    ASSERT_EQ(read_in_blocks(kJson, bytes), "é😀\n|f(\"a\", \"b\")|12345|678") << bytes;
}

TEST(JsonReader, GivesWholeEventsWhereverTheFileIsCut) {
  const std::string whole = read_in_blocks(kJson, 64);
  for (size_t bytes = 0; bytes < kJson.size(); ++bytes)
    ASSERT_TRUE(whole.starts_with(read_in_blocks(kJson.substr(0, bytes), 64))) << bytes;
}

}  // namespace
}  // namespace furrow::import
