#include <gmock/gmock.h>

#include "output/report/server.h"
#include "output/report/zoom.h"

namespace furrow::report {
namespace {

TEST(ParseZoom, TakesThreadsInAnyOrderAndEscapedCommas) {
  for (const std::string threads : {"2,0,2", "2%2C0"}) {
    const Zoom zoom = parse_zoom("pixels=800&from=5&to=9007199254740991&threads=" + threads, 3);
    EXPECT_EQ(zoom.from_ns, 5U);
    EXPECT_EQ(zoom.to_ns, kLargestNumber);
    EXPECT_EQ(zoom.pixels, 800U);
    EXPECT_THAT(zoom.threads, ::testing::ElementsAre(0, 2));
  }
  EXPECT_TRUE(parse_zoom("from=0&to=0&pixels=1&threads=", 0).threads.empty());
}

TEST(ParseZoom, NamesWhatIsWrong) {
  for (const auto& [query, cause] : std::vector<std::pair<const char*, const char*>>{
           {"", "'from' is missing"},
           {"from=0&to=1&pixels=1", "'threads' is missing"},
           {"from=-1&to=1&pixels=1&threads=0", "'from' takes"},
           {"from=0.5&to=1&pixels=1&threads=0", "'from' takes"},
           {"from&to=1&pixels=1&threads=0", "'from' takes"},
           {"from=2&to=1&pixels=1&threads=0", "'to' takes whole numbers from 2"},
           {"from=0&to=99999999999999999999&pixels=1&threads=0", "'to' takes"},
           {"from=0&to=1&pixels=0&threads=0", "'pixels' takes"},
           {"from=0&to=1&pixels=1000000&threads=0", "'pixels' takes"},
           {"from=0&to=1&pixels=1&threads=3", "'threads' takes whole numbers from 0 to 2"},
           {"from=0&to=1&pixels=1&threads=0,,1", "'threads' takes"}}) {
    EXPECT_THAT([text = query] { parse_zoom(text, 3); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause)))
        << query;
  }
  EXPECT_THROW(parse_zoom("from=0&to=1&pixels=1&threads=0", 0), Error);
}

TEST(LoopbackHost, IsOnlyThisMachineOnAnyPort) {
  for (const char* host : {"localhost", "LocalHost:80", "127.0.0.1", "127.0.0.1:1", "[::1]:9"}) {
    EXPECT_TRUE(is_loopback_host(host)) << host;
  }
  for (const char* host : {"", "80", ":80", "site.invalid", "localhost.invalid", "127.0.0.10",
                           "localhost:80@site.invalid", "localhost:1:2", "::1"}) {
    EXPECT_FALSE(is_loopback_host(host)) << host;
  }
}

}  // namespace
}  // namespace furrow::report
