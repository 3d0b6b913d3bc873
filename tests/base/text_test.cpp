#include "base/text.h"

#include <iconv.h>

#include "base/units.h"
#include "support/property.h"

namespace furrow::testing {
namespace {

bool iconv_accepts(std::string text) {
  iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
  std::string converted(4 * text.size(), '\0');
  char* in = text.data();
  char* out = converted.data();
  size_t in_left = text.size();
  size_t out_left = converted.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

TEST(Text, ToUtf8ChangesExactlyWhatIsInvalid) {
  const std::string edges = "a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5";
  for (const char first : edges) {
    for (const char second : edges) {
      for (const std::string rest : {"", "a", "\x80", "\x80\xbf", "\xbf\xc2"}) {
        const std::string bytes = std::string{first, second} + rest;
        ASSERT_TRUE(iconv_accepts(to_utf8(bytes)));
        ASSERT_EQ(to_utf8(bytes) == bytes, iconv_accepts(bytes)) << to_utf8(bytes);
      }
    }
  }
  EXPECT_EQ(to_utf8("caf\xe9"), "caf\\xe9");
}

TEST(Text, PrintableLeavesNothingForATerminalToActOn) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xc3\xa9"), "a\\x1b[2J\\x0a\\x9b\xc3\xa9");
}

TEST(Text, ShorteningCutsBetweenLetters) {
  EXPECT_EQ(shortened("\xc3\xa9\xc3\xa9\xc3\xa9", 2), "\xc3\xa9\xc3\xa9...");
  EXPECT_EQ(shortened("ab", 2), "ab");
}

TEST(Text, CsvFieldsAreNeverFormulas) {
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("@a,\"b\""), "\"'@a,\"\"b\"\"\"");
  EXPECT_EQ(csv_field("a-b"), "a-b");
}

TEST(Text, AShellReadsAQuotedWordBack) {
  holds([] {
    const auto word =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a '\"\\$`;*~#\n!(")));
    FILE* shell = popen(("printf '[%s]' " + shell_word(word)).c_str(), "r");
    std::string echoed(word.size() + 10, '\0');
    echoed.resize(std::fread(echoed.data(), 1, echoed.size(), shell));
    pclose(shell);
    RC_ASSERT(echoed == '[' + word + ']');
  });
}

TEST(Units, HaveThreeDigits) {
  EXPECT_EQ(readable_duration(999), "999 ns");
  EXPECT_EQ(readable_duration(1250), "1.25 us");
  EXPECT_EQ(readable_duration(9'996), "10.0 us");
  EXPECT_EQ(readable_duration(999'600), "1.00 ms");
  EXPECT_EQ(readable_duration(7'200'000'000'000), "7200 s");
  EXPECT_EQ(readable_bytes(3 << 20), "3.00 MiB");
  EXPECT_EQ(counted(1'234'567, "process"), "1,234,567 processes");
}

}  // namespace
}  // namespace furrow::testing
