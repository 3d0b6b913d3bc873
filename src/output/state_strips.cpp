#include "output/state_strips.h"

#include <ranges>

#include "analysis/arithmetic.h"

namespace furrow::output {

void StateStrips::add(const trace::Sample& sample, uint32_t stack) {
  constexpr size_t kMostMovable = 256;
  if (process_ != sample.thread->process) flush();
  process_ = sample.thread->process;
  Strip& strip = strips_[sample.thread->index];
  strip.thread = sample.thread;
  strip.movable.push_back({sample.start_ns(), sample.time_ns, sample.state, stack});
  if (strip.movable.size() == kMostMovable) settle(strip, kMostMovable / 2);
}

void StateStrips::flush() {
  for (auto& [index, strip] : strips_) {
    settle(strip, strip.movable.size());
    give_open(strip);
  }
  strips_.clear();
}

void StateStrips::settle(Strip& strip, size_t count) {
  uint64_t next_start_ns = trace::Window::kForever;
  for (StateInterval& interval : strip.movable | std::views::reverse) {
    const uint64_t overlap_ns = analysis::saturating_sub(interval.end_ns, next_start_ns);
    interval.end_ns -= overlap_ns;
    next_start_ns = interval.start_ns = analysis::saturating_sub(interval.start_ns, overlap_ns);
  }
  StateInterval& open = strip.open;
  for (StateInterval interval : strip.movable | std::views::take(count)) {
    interval.start_ns = std::max({interval.start_ns, open.end_ns, process_->start_ns});
    if (interval.start_ns >= interval.end_ns) continue;
    // Samples come a little early or late. A gap of a whole period is time that has none.
    const bool follows = interval.start_ns - open.end_ns <= process_->sampling.period_ns / 2;
    if (follows && open.end_ns != 0 && open.state == interval.state &&
        open.stack == interval.stack) {
      open.end_ns = interval.end_ns;
    } else {
      give_open(strip);
      open = interval;
    }
  }
  strip.movable.erase(strip.movable.begin(), strip.movable.begin() + static_cast<ptrdiff_t>(count));
}

void StateStrips::give_open(const Strip& strip) {
  if (strip.open.end_ns != 0) take_(*strip.thread, strip.open);
}

}  // namespace furrow::output
