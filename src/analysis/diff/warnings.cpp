#include "analysis/diff/warnings.h"

#include <fmt/core.h>

#include "base/units.h"

namespace furrow::analysis::diff {
namespace {

using trace::Outcome;

void check_one(const Profile& profile, std::string_view side, std::vector<Warning>& warnings) {
  const auto spoil = [&](const char* key, const std::string& what) {
    warnings.push_back({key, fmt::format("the {} trace {}", side, what), true});
  };
  if (!profile.is_complete)
    spoil("incomplete", "is damaged or unfinished; let it end, or record it again");
  if (profile.dropped != 0) {
    spoil("dropped", fmt::format("lacks {}, so its counts and times are too low; record it again",
                                 counted(profile.dropped, "dropped event")));
  }
  if (profile.entries.empty()) spoil("empty", "has no ranges to compare");
  if (profile.run.outcome.kind == Outcome::Kind::kSignalled) {
    spoil("killed", fmt::format("is of a run that signal {} cut short", profile.run.outcome.code));
  }
}

bool are_unrelated(const Comparison& comparison) {
  uint64_t old_shared_ns = 0;
  uint64_t new_shared_ns = 0;
  for (const RangeChange& range : comparison.ranges) {
    if (!range.is_matched()) continue;
    old_shared_ns += range.before->calls.self().ns;
    new_shared_ns += range.after->calls.self().ns;
  }
  constexpr uint64_t kLeastPart = 10;
  return old_shared_ns * kLeastPart < comparison.before.self_ns &&
         new_shared_ns * kLeastPart < comparison.after.self_ns;
}

}  // namespace

std::vector<Warning> warnings_on(const Comparison& comparison) {
  const Profile& before = comparison.before;
  const Profile& after = comparison.after;
  std::vector<Warning> warnings;
  check_one(before, "first", warnings);
  check_one(after, "second", warnings);
  if (are_unrelated(comparison)) {
    warnings.push_back({"unrelated",
                        "the traces have few or no ranges in common; check that they are of one "
                        "program, recorded with the same options",
                        true});
  }
  if (before.run.outcome.kind == Outcome::Kind::kExited &&
      after.run.outcome.kind == Outcome::Kind::kExited &&
      before.run.outcome.code != after.run.outcome.code) {
    warnings.push_back({"exit_status",
                        fmt::format("the program exited with status {} before and {} after, so it "
                                    "may not have done the same work",
                                    before.run.outcome.code, after.run.outcome.code),
                        true});
  }
  for (const bool is_after : {false, true}) {
    constexpr double kMuchBusier = 0.25;
    if (comparison.unrest.rise(is_after) < kMuchBusier) continue;
    warnings.push_back({"unsteady", fmt::format("calls are much less steady in the {} run; if the "
                                                "machine was busier then, record it again",
                                                is_after ? "second" : "first")});
  }
  const auto note_difference = [&](const char* key, const auto& old, const auto& now,
                                   std::string_view what) {
    if (old == now) return;
    warnings.push_back(
        {key, fmt::format("the runs differ in {}: {} before, {} after", what, old, now)});
  };
  note_difference("threads", before.threads, after.threads, "threads, over which times are summed");
  note_difference("open_ranges", before.unfinished, after.unfinished, "ranges that never ended");
  note_difference("host", before.run.host, after.run.host, "their machine");
  return warnings;
}

}  // namespace furrow::analysis::diff
