#include "record/launch/helper.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>

namespace furrow::testing {
namespace {

TEST(Channel, GivesTheLastWordsOfAnEndThatLeftMessagesUnread) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
  launch::Channel supervisor{File(ends[0])};
  {
    const launch::Channel helper{File(ends[1])};
    supervisor.send("never read");
    helper.send("last words");
  }
  EXPECT_EQ(supervisor.receive(true), "last words");
  EXPECT_EQ(supervisor.receive(true), std::nullopt);
  EXPECT_TRUE(supervisor.is_closed());
}

}  // namespace
}  // namespace furrow::testing
