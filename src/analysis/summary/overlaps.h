// Start/stop ranges of one name may overlap on a thread, each other or a nested range of that name,
// and the time that they have in common counts once.
//
// They come in no order, and one may reach over many shares, so measuring that time takes memory
// for each range. The first reading therefore only finds the names that may overlap, from the
// extent of each name on each thread. A process that has such names is read again for those alone.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "analysis/summary/nodes.h"

namespace furrow::analysis {

// From the first start to the last stop of some ranges.
struct Extent {
  void widen(const Extent& more) {
    may_overlap |= more.may_overlap || (more.from_ns < to_ns && from_ns < more.to_ns);
    from_ns = std::min(from_ns, more.from_ns);
    to_ns = std::max(to_ns, more.to_ns);
  }

  uint64_t from_ns = trace::Window::kForever;
  uint64_t to_ns = 0;
  bool may_overlap = false;
};

// Of the start/stop ranges of one share.
using Extents = std::unordered_map<const trace::Thread*, std::unordered_map<const Name*, Extent>>;

class Overlaps {
 public:
  // Null for an event that belongs in no row.
  using RowOf = std::function<Row*(const trace::Thread&, const trace::Label&)>;

  // Takes the shares of a process in order.
  void note(const trace::Share& share, const Extents& extents, Nodes& nodes);

  // After its last share: takes what was counted twice out of the rows' total and self times. In a
  // tree, start/stop ranges share their rows only with outermost ranges.
  void take_out(const trace::Trace& trace, const trace::Process& process, bool tree,
                const RowOf& row_of) const;

 private:
  // Names go by their hashes. Two that collide cost only a second reading.
  std::map<std::pair<uint64_t, const trace::Thread*>, Extent> extents_;
  std::unordered_set<uint64_t> nested_;
  bool may_have_spans_ = false;
};

}  // namespace furrow::analysis
