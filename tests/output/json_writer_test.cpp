#include "output/json_writer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <optional>
#include <vector>

namespace furrow::output {
namespace {

template <typename Value>
std::string member_text(const Value& value) {
  const std::string object = JsonWriter::text([&](JsonWriter& json) { json.add("", value); });
  return object.substr(4, object.size() - 5);
}

TEST(JsonWriter, KeepsEveryDigitOfAnInteger) {
  EXPECT_EQ(member_text(~uint64_t{0}), "18446744073709551615");
  EXPECT_EQ(member_text(-(int64_t{1} << 53) - 1), "-9007199254740993");
}

TEST(JsonWriter, WritesNullForWhatIsMissingOrNotFinite) {
  EXPECT_EQ(member_text(std::vector<std::optional<double>>{0.5, std::nullopt, HUGE_VAL}),
            "[0.5,null,null]");
  EXPECT_EQ(member_text(std::vector<Rounded>{{2.0 / 3, 2}, {NAN, 2}}), "[0.67,null]");
}

TEST(JsonWriter, EscapesAllOfATextAndNoMore) {
  const std::string text("\"\\\0\x1f\xc3\xa9", 6);
  EXPECT_EQ(member_text(text), "\"\\\"\\\\\\u0000\\u001F\xc3\xa9\"");
  EXPECT_EQ(json_string(text), member_text(text));
}

TEST(JsonWriter, DescribesOneSubjectOrManyOrNone) {
  const auto describe = [](JsonWriter& json, int number) { json.add("n", number); };
  EXPECT_EQ(JsonWriter::text([&](JsonWriter& json) {
              json.add("one", 1, describe).add("many", std::vector{2, 3}, describe);
              json.add("none", std::optional<int>(), describe);
            }),
            R"({"one":{"n":1},"many":[{"n":2},{"n":3}],"none":null})");
}

TEST(JsonWriter, SpacesAFileButNotItsTexts) {
  const File file = File::unnamed_in(::testing::TempDir());
  Output output(file.fd());
  JsonWriter::write(output, [](JsonWriter& json) {
    json.add("a:b", ",c").add("list", std::vector{1, 2}).add("inner", [&] { json.add("x", true); });
    json.add("rows", std::vector{3, 4}, [&](int number) { json.add("n", number); });
  });
  EXPECT_EQ(output.buffer(), R"({"a:b": ",c", "list": [1, 2], "inner": {"x": true}, "rows": [
{"n": 3},
{"n": 4}]}
)");
}

}  // namespace
}  // namespace furrow::output
