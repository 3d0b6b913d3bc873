// Reading on all cores. Each share of the trace gets a consumer of its own, and these are merged.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "trace/read/player.h"

namespace furrow::trace {

// One analysis. Several can run together, and then each chunk is decoded once.
struct Pass {
  // Its work on one share.
  class Part {
   public:
    virtual ~Part() = default;
    virtual void play(const Excerpt& excerpt) = 0;
    // In order of the shares, one at a time. `spans` passes the unmatched ones along.
    virtual Faults merge(SpanMatcher& spans) = 0;
  };

  std::function<std::unique_ptr<Part>(const Trace&, const Share&)> start;
  std::function<void()> finish;
  bool (*wants)(const Thread&) = [](const Thread& /*thread*/) { return true; };
};

void run_passes(Trace& trace, const std::vector<Pass>& passes, const Progress& progress = {});

namespace detail {

template <ShareConsumer Type>
class PartOf final : public Pass::Part {
 public:
  template <typename Start>
  PartOf(const Trace& trace, const Share& share, const Start& start,
         std::function<void(Type&)> merge)
      : trace_(trace), is_last_(share.is_last), consumer_(start(share)), merge_(std::move(merge)) {}

  void play(const Excerpt& excerpt) override { player_.play(excerpt); }

  Faults merge(SpanMatcher& spans) override {
    player_.adopt_spans(std::exchange(spans, {}));
    if (is_last_) {
      player_.end_ranges(trace_);
      player_.end_spans();
    } else {
      player_.suspend_ranges(trace_);
      spans = player_.leave_spans();
    }
    merge_(consumer_);
    return player_.faults();
  }

 private:
  const Trace& trace_;
  bool is_last_;
  Type consumer_;
  Player<Type> player_{trace_.filter, consumer_};
  std::function<void(Type&)> merge_;
};

}  // namespace detail

// `start` makes a share's consumer, and runs beside other shares' `start` and `merge`.
template <ShareConsumer Type, typename Start>
Pass make_pass(Start start, std::function<void(Type&)> merge, std::function<void()> finish) {
  return {
      [start = std::move(start), merge = std::move(merge)](const Trace& trace, const Share& share) {
        return std::make_unique<detail::PartOf<Type>>(trace, share, start, merge);
      },
      std::move(finish)};
}

}  // namespace furrow::trace
