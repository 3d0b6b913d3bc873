#include <fmt/core.h>

#include <algorithm>

#include "analysis/diff/diff.h"
#include "analysis/diff/names.h"
#include "analysis/diff/repeats.h"
#include "base/text.h"
#include "base/units.h"

namespace furrow::analysis::diff {
namespace {

using trace::Outcome;

// What `run` lacks and `other` does not, or null. Process ids and the like may differ.
const std::string* lacked_alone(const Run& run, const Run& other) {
  for (const std::string& lack : run.unfollowed) {
    const auto is_same = [&](const std::string& theirs) {
      return stem_of(theirs).text == stem_of(lack).text;
    };
    if (std::ranges::none_of(other.unfollowed, is_same)) return &lack;
  }
  return nullptr;
}

class Checker {
 public:
  explicit Checker(const Comparison& comparison)
      : comparison_(comparison), old_(comparison.before.runs[0]), new_(comparison.after.runs[0]) {}

  std::vector<Warning> check() && {
    for (const Profile* side : {&comparison_.before, &comparison_.after}) {
      for (const Run& run : side->runs) {
        check_alone(run);
        if (&run != &old_) check_against_first(run);
        if (run.recorded.command != side->runs[0].recorded.command) {
          add("commands",
              fmt::format("{} and {} were run with different commands, so they may not be repeats",
                          title_of(side->runs[0]), title_of(run)));
        }
      }
    }
    check_ranges();
    check_operators();
    if (comparison_.timing.obstacle) warnings_.push_back(*comparison_.timing.obstacle);
    if (!old_.unfollowed.empty() && !has("not_followed")) {
      add("not_followed",
          "both sides lack the same things, which are in the elapsed time but in no row");
    }
    note_difference("threads", old_.threads, new_.threads, "threads, over which rows are summed");
    note_difference("open_ranges", old_.unfinished, new_.unfinished, "ranges that never ended");
    note_difference("host", old_.recorded.host, new_.recorded.host, "their machine");
    return std::move(warnings_);
  }

 private:
  [[nodiscard]] bool has(std::string_view key) const {
    return std::ranges::count(warnings_, key, &Warning::key) != 0;
  }

  // Only the first of each kind, since repeats tend to share their faults.
  void add(const char* key, std::string message, bool fails_gate = false) {
    if (!has(key)) warnings_.push_back({key, std::move(message), fails_gate});
  }

  void add_obstacle(const char* key, std::string message) { add(key, std::move(message), true); }

  [[nodiscard]] std::string title_of(const Run& run) const {
    if (&run == &old_ && comparison_.before.runs.size() == 1) return "the first trace";
    if (&run == &new_ && comparison_.after.runs.size() == 1) return "the second trace";
    return printable(run.path);
  }

  void check_alone(const Run& run) {
    const std::string title = title_of(run);
    if (!run.damage.empty()) {
      add_obstacle("incomplete",
                   title + " is damaged or unfinished; let it end, or record it again");
    }
    if (run.dropped != 0) {
      add_obstacle("dropped",
                   fmt::format("{} lacks {}, so its counts and times are too low; record it again",
                               title, counted(run.dropped, "dropped event")));
    }
    if (run.recorded.outcome.kind == Outcome::Kind::kSignalled) {
      add_obstacle("killed", fmt::format("{} is of a run that signal {} cut short", title,
                                         run.recorded.outcome.code));
    }
  }

  void check_against_first(const Run& run) {
    const Outcome first = old_.recorded.outcome;
    const Outcome other = run.recorded.outcome;
    if (first.kind == Outcome::Kind::kExited && other.kind == Outcome::Kind::kExited &&
        first.code != other.code) {
      add_obstacle("exit_status",
                   fmt::format("the program exited with status {} in {} and {} in {}, so it "
                               "may not have done the same work",
                               first.code, title_of(old_), other.code, title_of(run)));
    }
    for (const auto& [one, another] : {std::pair(&old_, &run), std::pair(&run, &old_)}) {
      const std::string* lack = lacked_alone(*one, *another);
      if (lack == nullptr) continue;
      add_obstacle("not_followed",
                   fmt::format("{} and {} were not recorded alike; only in {}, {}", title_of(old_),
                               title_of(run), title_of(*one), printable(*lack)));
    }
  }

  void check_ranges() {
    const bool old_is_empty = comparison_.before.entries.empty();
    const bool new_is_empty = comparison_.after.entries.empty();
    if (old_is_empty && new_is_empty) {
      if (!old_.name_filter.empty()) {
        add_obstacle("empty", fmt::format("no range matches {}", printable(old_.name_filter)));
      }
      note_difference("program", old_.program, new_.program, "their program");
    } else if (old_is_empty || new_is_empty) {
      add_obstacle("empty",
                   fmt::format("{} has no ranges, while the other side has; check that they are "
                               "of one program, recorded with the same options",
                               title_of(old_is_empty ? old_ : new_)));
    } else if (are_unrelated(comparison_.before, comparison_.after)) {
      add_obstacle(
          "unrelated",
          "the traces have few or no ranges in common; check that they are of one program, "
          "recorded with the same options");
    }
  }

  void check_operators() {
    for (const auto& [one, other] : {std::pair(&comparison_.before, &comparison_.after),
                                     std::pair(&comparison_.after, &comparison_.before)}) {
      const double share = share_of_common_operators(*one, *other).value_or(1);
      if (share >= 0.5 || has("unrelated")) continue;
      add("operators",
          fmt::format("{:.0f}% of the operators' device time in {} is in those that the "
                      "other side lacks, so they may not do the same work",
                      100 * (1 - share), title_of(one->runs[0])));
    }
  }

  template <typename Value>
  void note_difference(const char* key, const Value& old, const Value& now, std::string_view what) {
    if (old == now) return;
    add(key, printable(fmt::format("the runs differ in {}: {} before, {} after", what, old, now)));
  }

  const Comparison& comparison_;
  const Run& old_;
  const Run& new_;
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> warnings_on(const Comparison& comparison) {
  return Checker(comparison).check();
}

}  // namespace furrow::analysis::diff
