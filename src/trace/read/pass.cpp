#include "trace/read/pass.h"

#include "base/parallel.h"
#include "trace/read/share_reader.h"

namespace furrow::trace {

void run_passes(Trace& trace, const std::vector<Pass>& passes, const Progress& progress) {
  const std::vector<Share> shares = divide(trace);
  std::vector<SpanMatcher> spans(passes.size());
  Faults faults;

  work_in_order(shares.size(), [&](size_t index) -> InTurn {
    std::vector<std::shared_ptr<Pass::Part>> parts;
    parts.reserve(passes.size());
    for (const Pass& pass : passes) parts.push_back(pass.start(trace, shares[index]));
    ShareReader reader(trace, shares[index], ShareReader::Order::kByTime);
    while (reader.next()) {
      for (size_t at = 0; at < parts.size(); ++at) {
        if (passes[at].wants(*reader.excerpt().thread)) parts[at]->play(reader.excerpt());
      }
    }

    return [&, index, parts = std::move(parts), lost = reader.lost()] {
      Faults found;  // which several passes may see
      for (size_t at = 0; at < parts.size(); ++at) {
        const Faults seen = parts[at]->merge(spans[at]);
        found.stray_ends = std::max(found.stray_ends, seen.stray_ends);
        found.stray_stops = std::max(found.stray_stops, seen.stray_stops);
      }
      faults.stray_ends += found.stray_ends;
      faults.stray_stops += found.stray_stops;
      faults.lost.insert(lost.begin(), lost.end());
      if (progress) progress(static_cast<double>(index + 1) / static_cast<double>(shares.size()));
    };
  });

  trace.report(faults);
  for (const Pass& pass : passes) pass.finish();
}

}  // namespace furrow::trace
