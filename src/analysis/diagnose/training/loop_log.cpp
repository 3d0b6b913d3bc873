#include "analysis/diagnose/training/loop_log.h"

#include "analysis/diagnose/account/host_calls.h"
#include "analysis/reading.h"

namespace furrow::analysis {
namespace {

// No optimizer and forward pass fit in this, so the nodes on either side are of one backward pass.
constexpr uint64_t kBetweenNodesNs = 20'000;

void extend(Stretches& stretches, trace::Window next, uint64_t most_gap_ns) {
  if (!stretches.empty() && next.from_ns >= stretches.back().from_ns &&
      next.from_ns <= stretches.back().to_ns + most_gap_ns) {
    stretches.back().to_ns = std::max(stretches.back().to_ns, next.to_ns);
  } else {
    stretches.push_back(next);
  }
}

class LoopReader : public trace::NullConsumer {
 public:
  LoopReader(Plan& plan, const Sightings& sightings) : plan_(plan), sightings_(sightings) {}

  void next_chunk(const trace::Thread& thread) {
    state_ = &states_[thread.index];
    if (thread.is_device() || state_->log != nullptr) return;
    state_->log = &log_.threads[thread.index];
    if (const auto found = sightings_.find(thread.tid); found != sightings_.end())
      state_->unseen = found->second;
  }

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    const trace::Label& label = *range.label;
    if (is_programs_function(label.role(), label.place.get()))
      state_->functions.push_back(&name_of(label));
    ++state_->open[kind_of(label)];
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    const trace::Label& label = *range.label;
    const trace::Window time{range.start_ns, std::max(range.start_ns, ending.ns)};
    const Kind kind = kind_of(label);
    auto& open = state_->open;
    --open[kind];
    if (thread.is_device()) {
      if (is_any_of(label.role(), Role::kKernel, Role::kCopy))
        extend(log_.device_work, time, WorkAccount::kShortGapNs);
      return;
    }
    if (is_programs_function(label.role(), label.place.get())) state_->functions.pop_back();
    ThreadLog& log = *state_->log;
    if (const auto joined_ns = std::exchange(state_->joined_ns, {});
        joined_ns && time.from_ns <= *joined_ns)
      extend(log.communication, time, 0);
    if (open[kind] != 0) return;
    switch (kind) {
      case kFetch: log.fetches.push_back({time, &name_of(label), log.operators}); break;
      case kUpdate:
        if (!ending.unfinished) log.updates.push_back({time, &name_of(label)});
        break;
      case kMark: span(thread, range, ending); break;
      case kCompile: extend(log.compilation, time, 0); break;
      case kCollective: extend(log.communication, time, 0); break;
      case kAwaitDevice: extend(log.device_waits, time, 0); break;
      case kBackward: extend(log.backward, time, kBetweenNodesNs); break;
      case kOperator: add_operator(label, time); [[fallthrough]];
      case kHolder:
        if (open[kOperator] + open[kHolder] + open[kBackward] + open[kFetch] != 0) break;
        ++log.operators;
        extend(log.forward, time, kBetweenOperatorsNs);
        break;
      default: break;
    }
  }

  // A step that does not nest among its thread's ranges is a span.
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    if (kind_of(*event.label) != kMark || thread.is_device()) return;
    log_.threads[thread.index].marks.push_back(
        {{event.start_ns, std::max(event.start_ns, ending.ns)},
         &plan_.names[*event.label],
         event.args[0]});
  }

  // The range around such a mark begins a collective.
  void mark(const trace::Thread& /*thread*/, const trace::Event& event) {
    if (event.label->role() == Role::kJoin && state_->open[kOperator] != 0)
      state_->joined_ns = event.start_ns;
  }

  LoopLog close() {
    join_overlapping(log_.device_work);
    for (auto& [index, log] : log_.threads) {
      for (Stretches* each :
           {&log.forward, &log.backward, &log.communication, &log.device_waits, &log.compilation})
        join_overlapping(*each);
      for (auto* calls : {&log.fetches, &log.updates, &log.marks})
        std::ranges::stable_sort(*calls, {}, &ThreadLog::Call::to_ns);
    }
    return std::move(log_);
  }

 private:
  enum Kind : uint8_t {
    kFetch,
    kUpdate,
    kMark,
    kCompile,
    kCollective,
    kAwaitDevice,
    kBackward,
    kHolder,
    kOperator,
    kElse
  };

  struct State {
    ThreadLog* log = nullptr;
    std::array<size_t, kElse + 1> open{};  // ranges, by kind
    std::vector<const RangeName*>
        functions;  // of the program's, where the trace has them as ranges
    std::span<const Sighting> unseen;
    std::optional<uint64_t> joined_ns;
  };

  static Kind kind_of(const trace::Label& label) {
    const Detail detail = label.detail();
    switch (label.role()) {
      case Role::kOperator:
        if (detail == Detail::kBackward) return kBackward;
        return detail == Detail::kCompound || detail == Detail::kCompiled ? kHolder : kOperator;
      case Role::kAnnotation:
        if (detail == Detail::kLoader) return kFetch;
        if (detail == Detail::kOptimizer) return kUpdate;
        if (detail == Detail::kCompile) return kCompile;
        return detail == Detail::kStep && label.arg_count != 0 ? kMark : kElse;
      case Role::kDeviceWait: return kAwaitDevice;
      case Role::kMpiCall:
      case Role::kPoll: return kCollective;
      default: return kElse;
    }
  }

  const RangeName& name_of(const trace::Label& label) {
    return memo_of(label, [&]() -> const RangeName& { return plan_.names[label]; });
  }

  void add_operator(const trace::Label& label, trace::Window time) {
    const bool is_overflow =
        log_.operators.size() >= RangeNames::kMost && !log_.operators.contains(&name_of(label));
    OperatorTime& account =
        log_.operators[is_overflow ? &plan_.names.overflow(label) : &name_of(label)];
    ++account.count;
    account.total_ns += time.length();
    if (!state_->functions.empty()) account.lines[state_->functions.back()].ns += time.length();
    auto& unseen = state_->unseen;
    for (; !unseen.empty() && unseen[0].time_ns <= time.to_ns; unseen = unseen.subspan(1)) {
      // Python's frames are read a moment after the native ones, and may be past the operator.
      const Sighting& seen = unseen[0];
      if (seen.time_ns > time.from_ns &&
          (is_on_cpu(seen.state) || seen.state == ThreadState::kDevice) &&
          seen.site->python != nullptr && seen.site->is_in_native_call)
        account.lines[seen.site->python].merge({seen.weight_ns, 1});
    }
  }

  Plan& plan_;
  const Sightings& sightings_;
  LoopLog log_;
  std::map<size_t, State> states_;
  State* state_ = nullptr;
};

}  // namespace

Sightings sightings_in(const trace::Trace& trace, const trace::Process& sampled, Sites& sites) {
  Sightings sightings;
  read_samples(trace, sampled, [&](const trace::Sample& sample) {
    sightings[sample.thread->tid].push_back({sample, &sites.of(sample.stack)});
  });
  return sightings;
}

LoopLog read_loop_log(Plan& plan, const trace::Process& process, const Sightings& sightings) {
  LoopReader reader(plan, sightings);
  replay_process(plan.trace, process, trace::ShareReader::Order::kAsStored, reader);
  return reader.close();
}

}  // namespace furrow::analysis
