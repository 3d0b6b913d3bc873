#include "analysis/samples_in_ranges.h"

#include <unordered_map>

#include "analysis/arithmetic.h"
#include "analysis/reading.h"
#include "common/model/pattern.h"

namespace furrow::analysis {
namespace {

constexpr uint64_t kLongWaitNs = 25'000'000;  // over two of the sampler's looks at a thread

class SampleJoiner : public trace::NullConsumer {
 public:
  SampleJoiner(const SamplesInRanges& all, const SamplesInRanges::Choose& choose,
               const SamplesInRanges::Meet& meet)
      : all_(all), samples_(all.samples()), choose_(choose), meet_(meet) {
    for (size_t at = 0; at < samples_.size(); ++at) {
      Lists& lists = by_thread_[samples_[at].thread->twin];
      (all.extent_of(at).length() != 0 ? lists.long_waits : lists.instants).push_back(at);
    }
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    span(thread, range, ending);
  }

  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    static constexpr std::array kAnswers = {false, true};
    const trace::Label& label = *event.label;
    if (!memo_of(label, [&]() -> const bool& { return kAnswers[choose_(label) ? 1 : 0]; })) return;
    const auto lists = by_thread_.find(&thread);
    if (lists == by_thread_.end()) return;
    const trace::Window range{event.start_ns, ending.ns};
    for (const size_t at : taken_after(range.from_ns, lists->second.instants)) {
      if (samples_[at].time_ns > range.to_ns) break;
      meet_(label, at, all_.extent_of(at));
    }
    for (const size_t at : taken_after(range.from_ns, lists->second.long_waits)) {
      const trace::Window wait = all_.extent_of(at);
      if (wait.from_ns >= range.to_ns) break;
      meet_(label, at, {range.clamp(wait.from_ns), range.clamp(wait.to_ns)});
    }
  }

 private:
  // Places in `samples_`, in order of time.
  struct Lists {
    std::vector<size_t> instants;
    std::vector<size_t> long_waits;
  };

  [[nodiscard]] std::span<const size_t> taken_after(uint64_t ns,
                                                    const std::vector<size_t>& list) const {
    const auto time_of = [this](size_t at) { return samples_[at].time_ns; };
    return {std::ranges::upper_bound(list, ns, {}, time_of), list.end()};
  }

  const SamplesInRanges& all_;
  const std::vector<trace::Sample>& samples_;
  const SamplesInRanges::Choose& choose_;
  const SamplesInRanges::Meet& meet_;
  std::unordered_map<const trace::Thread*, Lists> by_thread_;
};

}  // namespace

SamplesInRanges::SamplesInRanges(const trace::Trace& trace, const trace::Process& sampled)
    : trace_(trace), sampled_(sampled) {
  std::unordered_map<const trace::Thread*, uint64_t> seen_ns;  // when each was last seen
  read_samples(trace, sampled, [&](const trace::Sample& sample) {
    uint64_t& last_ns = seen_ns[sample.thread];
    const bool is_long_wait = is_blocked(sample.state) && sample.weight_ns > kLongWaitNs;
    samples_.push_back(sample);
    starts_ns_.push_back(is_long_wait ? std::clamp(last_ns, sample.start_ns(), sample.time_ns)
                                      : sample.time_ns);
    // Time ready is counted afterwards, and is no sight of the thread.
    if (sample.state != trace::ThreadState::kReady) last_ns = sample.time_ns;
  });
}

void SamplesInRanges::join(const Choose& choose, const Meet& meet) const {
  if (sampled_.twin == nullptr || samples_.empty()) return;
  SampleJoiner joiner(*this, choose, meet);
  replay_process(trace_, *sampled_.twin, trace::ShareReader::Order::kAsStored, joiner);
}

void read_samples_inside(const trace::Trace& trace, const trace::Process& sampled,
                         const std::vector<std::string>& patterns,
                         const std::function<void(const trace::Sample&)>& take) {
  if (sampled.twin == nullptr) return;
  const SamplesInRanges all(trace, sampled);
  std::vector<bool> is_whole(all.samples().size());
  std::unordered_map<size_t, std::vector<trace::Window>> parts;  // of long waits
  all.join(
      [&](const trace::Label& range) {
        return std::ranges::any_of(
            patterns, [&](const std::string& each) { return pattern::matches(each, range.name); });
      },
      [&](const trace::Label& /*range*/, size_t at, trace::Window part) {
        if (part == all.extent_of(at)) {
          is_whole[at] = true;
        } else {
          parts[at].push_back(part);
        }
      });

  for (size_t at = 0; at < is_whole.size(); ++at) {
    trace::Sample sample = all.samples()[at];
    if (is_whole[at]) {
      take(sample);
    } else if (auto found = parts.extract(at)) {
      sample.weight_ns = rounded(real(join_overlapping(found.mapped())) *
                                 ratio(sample.weight_ns, all.extent_of(at).length()));
      sample.time_ns = found.mapped().back().to_ns;
      if (sample.weight_ns != 0) take(sample);
    }
  }
}

}  // namespace furrow::analysis
