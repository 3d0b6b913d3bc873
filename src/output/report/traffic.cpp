#include "output/report/traffic.h"

#include <cmath>
#include <set>

#include "analysis/reading.h"

namespace furrow::report {
namespace {

using trace::MpiMark;

// Cuts the time that is read into equal periods.
class PeriodGrid {
 public:
  explicit PeriodGrid(trace::Window whole)
      : whole_(whole),
        periods_per_ns_(Traffic::kPeriods /
                        static_cast<double>(std::max<uint64_t>(whole.length(), 1))) {}

  void add(std::span<Traffic::Period> periods, uint64_t Traffic::Period::* sum, uint64_t from_ns,
           uint64_t to_ns) const {
    from_ns = whole_.clamp(from_ns) - whole_.from_ns;
    to_ns = whole_.clamp(to_ns) - whole_.from_ns;
    auto at = static_cast<size_t>(static_cast<double>(from_ns) * periods_per_ns_);
    for (at = std::min(at, Traffic::kPeriods - 1); from_ns < to_ns; ++at) {
      const auto edge_ns =
          static_cast<uint64_t>(__uint128_t{whole_.length()} * (at + 1) / Traffic::kPeriods);
      const uint64_t end_ns = std::clamp(edge_ns, from_ns, to_ns);
      periods[at].*sum += end_ns - from_ns;
      from_ns = end_ns;
    }
  }

 private:
  trace::Window whole_;
  double periods_per_ns_;
};

void add_to(Traffic::Sent& sum, const Traffic::Sent& more) {
  sum.messages += more.messages;
  sum.bytes += more.bytes;
}

// For a send that the library refused. A filter may have left the send itself out.
void take_from(Traffic::Sent& sum, const Traffic::Sent& less) {
  sum.messages -= std::min(sum.messages, less.messages);
  sum.bytes -= std::min(sum.bytes, less.bytes);
}

class TrafficShare : public analysis::MpiMarkConsumer {
 public:
  TrafficShare(const trace::Trace& trace, const trace::Share& share, uint32_t ranks_per_band)
      : process(*share.process),
        grid_(trace.period()),
        ranks_(trace.ranks),
        ranks_per_band_(ranks_per_band) {}

  // A range's memo is not null inside a call, so that a call within another is not counted twice.
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    if (parent != nullptr && parent->memo != nullptr) {
      range.memo = &grid_;
    } else {
      range.memo = is_mpi_call(range.label->role()) ? this : nullptr;
    }
  }

  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (range.memo != static_cast<void*>(this)) return;
    uses_mpi = true;
    grid_.add(periods, &Traffic::Period::in_mpi_ns, range.start_ns, ending.ns);
  }

  void mark(const trace::Thread& /*thread*/, const trace::Event& mark) {
    const MpiMark& mpi = mpi_mark_of(*mark.label);
    const uint64_t peer = mpi.get(MpiMark::Arg::kPeer, mark.args);
    if (peer >= ranks_) return;
    const size_t band = peer / ranks_per_band_;
    const Traffic::Sent one = {1, mpi.get(MpiMark::Arg::kBytes, mark.args)};
    switch (mpi.role()) {
      using enum Role;
      case kSend:
      case kPut: return add_to(sent[band], one);
      case kGet: return add_to(fetched[band], one);
      case kUnsent: return take_from(sent[band], one);
      default: return;
    }
  }

  const trace::Process& process;
  bool uses_mpi = false;
  std::array<Traffic::Period, Traffic::kPeriods> periods{};
  std::array<Traffic::Sent, Traffic::kMostBands> sent{};
  std::array<Traffic::Sent, Traffic::kMostBands> fetched{};

 private:
  PeriodGrid grid_;
  uint32_t ranks_;
  uint32_t ranks_per_band_;
};

}  // namespace

trace::Pass traffic_pass(const trace::Trace& trace, Traffic& result) {
  const auto rounded_up = [](size_t count, size_t unit) { return (count + unit - 1) / unit; };
  const size_t ranks = std::max(trace.ranks, 1U);
  result.ranks_per_band = static_cast<uint32_t>(rounded_up(ranks, Traffic::kMostBands));
  result.bands = rounded_up(ranks, result.ranks_per_band);
  result.sent.resize(result.bands * result.bands);
  result.periods.resize(result.bands * Traffic::kPeriods);

  const auto counted = std::make_shared<std::set<const trace::Process*>>();
  const auto merge = [&trace, &result, counted](TrafficShare& share) {
    const trace::Process& process = share.process;
    if (!process.rank.is_known()) return;
    const size_t band = process.rank.number / result.ranks_per_band;
    const auto periods =
        std::span(result.periods).subspan(band * Traffic::kPeriods, Traffic::kPeriods);
    for (size_t at = 0; at < periods.size(); ++at)
      periods[at].in_mpi_ns += share.periods[at].in_mpi_ns;
    if (share.uses_mpi && counted->insert(&process).second)
      PeriodGrid(trace.period())
          .add(periods, &Traffic::Period::alive_ns, process.start_ns, process.end_ns);
    for (size_t other = 0; other < result.bands; ++other) {
      add_to(result.sent[band * result.bands + other], share.sent[other]);
      add_to(result.sent[other * result.bands + band], share.fetched[other]);
    }
  };
  trace::Pass pass = trace::make_pass<TrafficShare>(
      [&trace, per_band = result.ranks_per_band](const trace::Share& share) {
        return TrafficShare(trace, share, per_band);
      },
      merge,
      [&result, counted] {
        if (counted->empty()) result = {};
      });
  pass.wants = [](const trace::Thread& thread) { return !thread.is_device(); };
  return pass;
}

void add_traffic(output::JsonWriter& json, const trace::Trace& trace, const Traffic& traffic) {
  json.add("ranks", trace.ranks).add("ranks_per_band", traffic.ranks_per_band);
  json.add_list("sent", [&] {
    for (size_t at = 0; at < traffic.sent.size(); ++at) {
      const auto [messages, bytes] = traffic.sent[at];
      if (messages != 0)
        json.item(std::array{at / traffic.bands, at % traffic.bands, messages, bytes});
    }
  });
  json.add_list("in_mpi", [&] {
    for (const auto& [in_mpi_ns, alive_ns] : traffic.periods) {
      // Several threads of a rank can be inside at once.
      const auto inside_ns = static_cast<double>(std::min(in_mpi_ns, alive_ns));
      json.item(alive_ns == 0 ? -1 : std::lround(1000 * inside_ns / static_cast<double>(alive_ns)));
    }
  });
}

}  // namespace furrow::report
