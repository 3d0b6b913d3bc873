#include "trace/clocks/alignment.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/units.h"
#include "trace/clocks/offsets.h"
#include "trace/format/folder.h"
#include "trace/format/payload.h"
#include "trace/read/readers.h"

namespace furrow::trace {
namespace {

class Aligner {
 public:
  Aligner(Trace& trace, const std::vector<StreamClock>& streams, Readers& readers)
      : trace_(trace), streams_(streams), readers_(readers) {
    for (const Stream& stream : trace.streams) {
      // One with no times gives nothing to align.
      clock_of_stream_.push_back(
          stream.timebase.is_usable()
              ? clock_of_identity_.try_emplace(stream.membership.clock, clock_of_identity_.size())
                    .first->second
              : 0);
    }
  }

  void align() {
    if (clock_of_identity_.size() <= 1) return;
    lay_grids();
    const bool is_first = readers_.own() == 0;
    if (!unpack(readers_.from_first(is_first ? read_side_file(cache_path()) : ""))) {
      solve();
      unpack(readers_.from_first(is_first ? pack() : ""));
      if (is_first) save();
    }
    apply();
    report();
  }

 private:
  void lay_grids() {
    constexpr uint64_t kWindowNs = 500'000'000;
    constexpr uint64_t kMostWindows = 1 << 16;  // of all clocks
    constexpr uint64_t kLeastWindows = 4;
    const size_t count = clock_of_identity_.size();
    grids_.resize(count, {.first_ns = Window::kForever});
    std::vector<uint64_t> last_ns(count);
    std::optional<uint64_t> common_ns;  // the wall clock's lead over the first clock
    for (size_t index = 0; index < streams_.size(); ++index) {
      const Stream& stream = trace_.streams[index];
      if (!stream.timebase.is_usable()) continue;
      const uint32_t clock = clock_of_stream_[index];
      const bool is_first = grids_[clock].first_ns == Window::kForever;
      grids_[clock].first_ns = std::min(grids_[clock].first_ns, stream.timebase.to_ns(0));
      last_ns[clock] = std::max(last_ns[clock], stream.timebase.to_ns(streams_[index].last));
      if (!is_first || stream.membership.clock == 0) continue;
      const uint64_t lead_ns = stream.membership.unix_time_ns - stream.membership.clock_ns;
      if (!common_ns) common_ns = lead_ns;
      grids_[clock].guess_ns = static_cast<int64_t>(lead_ns - *common_ns);
    }
    for (size_t clock = 0; clock < count; ++clock) {
      ClockGrid& grid = grids_[clock];
      const uint64_t span_ns = last_ns[clock] - grid.first_ns;
      grid.windows = static_cast<uint32_t>(
          std::min(span_ns / kWindowNs + 1, std::max(kMostWindows / count, kLeastWindows)));
      grid.window_ns = span_ns / grid.windows + 1;
    }
  }

  [[nodiscard]] uint64_t aligned(Moment moment) const {
    const ClockGrid& grid = grids_[moment.clock];
    const double offset = grid.value_at(offsets_.of_clocks[moment.clock].at_knots, moment.ns);
    return moment.ns + static_cast<uint64_t>(grid.guess_ns) +
           static_cast<uint64_t>(std::llround(offset));
  }

  // Only the first reader gets the whole answer.
  void solve() {
    Orderings orderings(grids_);
    for (size_t index = 0; index < streams_.size(); ++index) {
      if (!trace_.streams[index].timebase.is_usable()) continue;
      const uint32_t own = clock_of_stream_[index];
      for (const Exchange& exchange : streams_[index].exchanges) {
        const auto other = clock_of_identity_.find(exchange.other_clock);
        if (other == clock_of_identity_.end()) continue;
        const Moment answered{other->second, exchange.answered_ns};
        if (!covers(answered) || !covers({own, exchange.heard_ns})) continue;
        orderings.add({own, exchange.asked_ns}, answered);
        orderings.add(answered, {own, exchange.heard_ns});
      }
    }
    offsets_ = find_offsets(grids_, orderings);

    Orderings of_messages(grids_);
    match_messages(
        trace_, readers_, clock_of_stream_, [this](Moment moment) { return aligned(moment); },
        [&](Moment send, Moment receive) {
          if (!is_absurd(send, receive)) of_messages.add(send, receive);
        });
    std::vector<std::string> outgoing(readers_.count());
    outgoing[0] = of_messages.pack();
    bool has_messages = false;
    for (const std::string& bytes : readers_.trade(std::move(outgoing))) {
      orderings.add_packed(bytes);
      has_messages |= !bytes.empty();
    }
    if (has_messages) offsets_ = find_offsets(grids_, orderings);
  }

  // A stream that was cut may have answered after what is left of it.
  [[nodiscard]] bool covers(Moment moment) const {
    const ClockGrid& grid = grids_[moment.clock];
    return grid.first_ns <= moment.ns && moment.ns <= grid.knot_ns(grid.windows);
  }

  // By what was measured, these are the halves of two messages that have one name.
  [[nodiscard]] bool is_absurd(Moment send, Moment receive) const {
    constexpr double kBenefitOfDoubtNs = 1e6;
    const ClockOffset& sender = offsets_.of_clocks[send.clock];
    const ClockOffset& receiver = offsets_.of_clocks[receive.clock];
    return sender.reference == receiver.reference &&
           static_cast<double>(static_cast<int64_t>(aligned(send) - aligned(receive))) >
               2 * (sender.error_ns + receiver.error_ns) + kBenefitOfDoubtNs;
  }

  void apply() {
    // A node that started long after another may have times from before its own start.
    int64_t lift_ns = 0;
    for (uint32_t clock = 0; clock < grids_.size(); ++clock) {
      lift_ns = std::max(lift_ns, -static_cast<int64_t>(aligned({clock, grids_[clock].first_ns})));
    }
    for (size_t index = 0; index < streams_.size(); ++index) {
      Timebase& timebase = trace_.streams[index].timebase;
      if (!timebase.is_usable()) continue;
      const uint32_t clock = clock_of_stream_[index];
      const ClockGrid& grid = grids_[clock];
      std::vector<uint64_t> bends;
      const size_t last = grid.window_at(timebase.to_ns(streams_[index].last)) + 1;
      for (size_t knot = grid.window_at(timebase.to_ns(0)); knot <= last; ++knot)
        bends.push_back(grid.knot_ns(knot));
      timebase.remap(bends, [&](uint64_t ns) {
        return aligned({clock, ns}) + static_cast<uint64_t>(lift_ns);
      });
    }
  }

  // Only clocks that have events count.
  void report() {
    std::map<uint32_t, RankSet> ranks_on;
    for (const Process& process : trace_.processes) {
      const Stream& stream = trace_.streams[process.stream];
      if (!stream.timebase.is_usable()) continue;
      RankSet& ranks = ranks_on[clock_of_stream_[process.stream]];
      if (process.rank.is_known()) ranks.add(process.rank.number);
    }
    trace_.clocks.count = static_cast<uint32_t>(std::max<size_t>(ranks_on.size(), 1));
    if (ranks_on.size() <= 1) return;

    std::map<uint32_t, size_t> followers;
    for (const auto& [clock, ranks] : ranks_on) ++followers[offsets_.of_clocks[clock].reference];
    const uint32_t reference = std::ranges::max_element(followers, {}, [](const auto& entry) {
                                 return entry.second;
                               })->first;
    std::vector<double> errors = {0, 0};
    size_t unknown = 0;
    RankSet unaligned;
    for (const auto& [clock, ranks] : ranks_on) {
      const ClockOffset& offset = offsets_.of_clocks[clock];
      if (offset.reference == reference && std::isfinite(offset.error_ns)) {
        errors.push_back(offset.error_ns);
      } else {
        ++unknown;
        unaligned.add(ranks);
      }
    }
    if (unknown != 0) {
      trace_.clocks.error_ns.reset();
      trace_.add_notice(
          Notice::kClocksUncertain, unknown,
          fmt::format("{} of {} clocks could not be measured, so the times of {} follow the wall "
                      "clock, with an unknown error; that needs --clock-sync on, UDP between the "
                      "nodes and a folder that they share",
                      unknown, ranks_on.size(),
                      unaligned.empty() ? "some processes" : unaligned.phrase()));
    } else {
      constexpr double kRoundingNs = 4;
      std::ranges::sort(errors, std::greater());
      trace_.clocks.error_ns = static_cast<uint64_t>(
          std::ceil(errors[0] + errors[1] + offsets_.disorder_ns + kRoundingNs));
      trace_.add_notice(
          Notice::kClocksAligned, ranks_on.size(),
          fmt::format("times from {} are aligned to within {}", counted(ranks_on.size(), "clock"),
                      readable_duration(*trace_.clocks.error_ns)));
    }
    if (offsets_.disorder_ns >= 1) {
      trace_.add_notice(
          Notice::kClocksUncertain, 1,
          fmt::format(
              "a clock ran unevenly, so a message may seem to arrive up to {} before it was sent",
              readable_duration(static_cast<uint64_t>(offsets_.disorder_ns))));
    }
  }

  // Matching messages takes a reading of the whole trace, so a large one keeps the result.
  [[nodiscard]] std::filesystem::path cache_path() const {
    return side_file(trace_.streams[0].path.parent_path(), "offsets");
  }

  [[nodiscard]] uint64_t cache_key() const {
    constexpr uint64_t kMethod = 1;  // changes with any change to the result
    PayloadWriter facts;
    facts.number(kMethod);
    for (size_t index = 0; index < streams_.size(); ++index) {
      const Stream& stream = trace_.streams[index];
      facts.number(stream.membership.job)
          .number(stream.membership.clock)
          .number(stream.membership.clock_ns);
      facts.number(stream.bytes).number(streams_[index].last);
    }
    for (const ClockGrid& grid : grids_)
      facts.number(grid.first_ns).number(grid.window_ns).number(grid.windows);
    return checksum(facts.bytes());
  }

  void save() const {
    constexpr uint64_t kFewEvents = 1'000'000;
    // A folder that cannot be written only makes the next reading as slow as this one.
    if (trace_.events >= kFewEvents) replace_side_file(cache_path(), pack());
  }

  [[nodiscard]] std::string pack() const {
    PayloadWriter out;
    const auto put = [&out](double value) { out.number(std::bit_cast<uint64_t>(value)); };
    put(offsets_.disorder_ns);
    for (const ClockOffset& offset : offsets_.of_clocks) {
      out.number(offset.reference);
      put(offset.error_ns);
      std::ranges::for_each(offset.at_knots, put);
    }
    return std::string(PayloadWriter()
                           .number(cache_key())
                           .number(checksum(out.bytes()))
                           .text(out.bytes())
                           .bytes());
  }

  bool unpack(const std::string& bytes) {
    offsets_ = {};
    try {
      PayloadReader file(bytes);
      if (file.number() != cache_key()) return false;
      const uint64_t expected = file.number();
      const std::string_view content = file.text();
      if (checksum(content) != expected) return false;
      PayloadReader in(content);
      const auto take = [&in] { return std::bit_cast<double>(in.number()); };
      offsets_.disorder_ns = take();
      for (const ClockGrid& grid : grids_) {
        ClockOffset& offset = offsets_.of_clocks.emplace_back();
        offset.reference = static_cast<uint32_t>(in.number_below(grids_.size()));
        offset.error_ns = take();
        offset.at_knots.resize(grid.windows + 1);
        std::ranges::generate(offset.at_knots, take);
      }
      return true;
    } catch (const Malformed&) {
      return false;
    }
  }

  Trace& trace_;
  const std::vector<StreamClock>& streams_;
  Readers& readers_;
  std::map<uint64_t, uint32_t> clock_of_identity_;
  std::vector<uint32_t> clock_of_stream_;
  std::vector<ClockGrid> grids_;
  Offsets offsets_;
};

}  // namespace

void align_clocks(Trace& trace, const std::vector<StreamClock>& streams, Readers& readers) {
  Aligner(trace, streams, readers).align();
}

}  // namespace furrow::trace
