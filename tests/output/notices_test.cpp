#include "output/render/notices.h"

#include <gmock/gmock.h>

#include "support/scratch_trace.h"

namespace furrow::testing {
namespace {

using output::Subject;
using ::testing::ElementsAre;

TEST(Notices, AreToldWhereTheyBearOnWhatWasAsked) {
  ScratchTrace scratch;
  scratch.stream.end({}, 100);
  trace::Trace trace(scratch.folder);
  trace.add_notice(Notice::kStartCost, 300, "Furrow took about 300 us to start");
  trace.add_notice(Notice::kClocksAligned, 2, "times from 2 clocks are aligned");
  trace.add_notice(Notice::kNotRecorded, 1, "NVTX's structured and batched counters");
  trace.add_notice(Notice::kUnmatchedPop, 1);
  trace.add_notice(Notice::kTooManyOpen, 1);
  trace.add_notice(Notice::kNotFollowed, 1, "the OpenMP events of a static program");
  const auto keys = [&](Subject subject, std::vector<std::string> domains) {
    trace.filter.domains = std::move(domains);
    std::vector<std::string> told;
    for (const auto& notice : output::notices_on(trace, subject)) told.push_back(notice.key);
    return told;
  };
  EXPECT_THAT(keys(Subject::kTimestamps, {"mpi"}),
              ElementsAre("clocks_aligned", "too_many_open", "not_followed"));
  EXPECT_THAT(keys(Subject::kDurations, {"roctx"}),
              ElementsAre("unmatched_pop", "too_many_open", "not_followed"));
  EXPECT_THAT(keys(Subject::kDurations, {}),
              ElementsAre("not_recorded", "unmatched_pop", "too_many_open", "not_followed"));

  trace.notices.clear();
  trace.add_notice(Notice::kNotRecorded, 1, "the work of OpenCL queues that cannot be profiled");
  EXPECT_THAT(keys(Subject::kDurations, {"kernel"}), ElementsAre("not_recorded"));
  EXPECT_THAT(keys(Subject::kDurations, {"nvtx", "mpi"}), ElementsAre());
}

}  // namespace
}  // namespace furrow::testing
