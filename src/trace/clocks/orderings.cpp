#include "trace/clocks/orderings.h"

#include "trace/format/payload.h"

namespace furrow::trace {
namespace {

// Between two windows both offsets are straight, so what holds for the hull holds for all above it.
void thin_out(std::vector<Orderings::Pair>& pairs) {
  using Pair = Orderings::Pair;
  keep_lower_hull(pairs, [](const Pair& first, const Pair& second, const Pair& third) {
    const auto from = [](uint64_t origin, uint64_t ns) {
      return static_cast<__int128_t>(static_cast<int64_t>(ns - origin));
    };
    return from(first.earlier_ns, second.earlier_ns) * from(first.later_ns, third.later_ns) >
           from(first.later_ns, second.later_ns) * from(first.earlier_ns, third.earlier_ns);
  });
}

}  // namespace

void Orderings::add(Moment earlier, Moment later) {
  if (earlier.clock == later.clock) return;
  std::vector<Pair>& pairs =
      pairs_[{earlier.clock, later.clock, grids_[earlier.clock].window_at(earlier.ns),
              grids_[later.clock].window_at(later.ns)}];
  constexpr size_t kFew = 32;
  if (pairs.size() >= kFew && pairs.size() == pairs.capacity()) {
    thin_out(pairs);
    pairs.reserve(2 * pairs.size());
  }
  pairs.push_back({earlier.ns, later.ns});
}

const std::map<Orderings::Windows, std::vector<Orderings::Pair>>& Orderings::tightest() {
  for (auto& [windows, pairs] : pairs_) thin_out(pairs);
  return pairs_;
}

std::string Orderings::pack() {
  PayloadWriter out;
  for (const auto& [windows, pairs] : tightest()) {
    for (const Pair& pair : pairs) {
      out.number(windows.earlier_clock).number(pair.earlier_ns);
      out.number(windows.later_clock).number(pair.later_ns);
    }
  }
  return std::string(out.bytes());
}

void Orderings::add_packed(std::string_view bytes) {
  PayloadReader in(bytes);
  const auto moment = [&in] { return Moment{static_cast<uint32_t>(in.number()), in.number()}; };
  while (!in.is_at_end()) {
    const Moment earlier = moment();
    add(earlier, moment());
  }
}

}  // namespace furrow::trace
