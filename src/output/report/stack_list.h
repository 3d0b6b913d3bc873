// Chooses the stacks that the page is given, out of however many the trace has.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "output/report/function_paths.h"

namespace furrow::report {

// A stack and a state, as the number that page/src/data.ts calls an `Activity`.
struct Activity {
  static constexpr uint64_t kStates = 32;
  static_assert(trace::kThreadStates.size() <= kStates);

  static Activity from(uint64_t code) {
    return {static_cast<PathId>(code / kStates / 2),
            static_cast<trace::ThreadState>(code % kStates), code / kStates % 2 != 0};
  }
  [[nodiscard]] uint64_t code() const {
    return (2 * uint64_t{path} + (goes_on ? 1 : 0)) * kStates + index_of(state);
  }

  PathId path;
  trace::ThreadState state;
  bool goes_on = false;  // into calls that are not listed
};

// Nanoseconds, by Activity::code.
using ActivityTimes = std::unordered_map<uint64_t, uint64_t>;
using ListedTimes = std::map<uint64_t, uint64_t>;

// The largest of its shares of the time on the CPU, blocked and ready.
double weight_of(const analysis::StateTimes& part, const analysis::StateTimes& whole);

class StackList {
 public:
  explicit StackList(const std::vector<FunctionPath>& paths) : paths_(paths) {}

  // Lists the heaviest stacks of these. The result has all the time, in about `most` entries.
  ListedTimes add(const ActivityTimes& times, size_t most);
  // In the list's own numbers, and cut to the part that is listed.
  [[nodiscard]] Activity listed(Activity activity) const;

  std::vector<FunctionPath> stacks{1};

 private:
  // With their callers, which come before them.
  [[nodiscard]] std::vector<PathId> by_weight(const ActivityTimes& times) const;

  const std::vector<FunctionPath>& paths_;
  std::unordered_map<PathId, PathId> numbers_{{kEmptyPath, kEmptyPath}};
};

}  // namespace furrow::report
