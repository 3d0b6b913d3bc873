#include "import/nsight/call_chains.h"

#include <algorithm>
#include <ranges>

#include "import/limits.h"
#include "record/sampler/waits.h"

namespace furrow::import::nsight {

CallChains::CallChains(Session& session, const std::string& table)
    : session_(session), table_(session.database, table) {
  table_.order_by("id");
}

symbols::Code CallChains::code_of_row() {
  using symbols::Family;
  if (is_kernels_.integer() != 0) return {{trace::Place::kernel()}, Family::kSystem};
  const std::string path(session_.strings[module_]);
  std::string function(is_unresolved_.integer() != 0 ? "" : session_.strings[symbol_]);
  if (function == "[Broken backtraces]" || function == "[Max depth]")
    return {{trace::Place::cut()}};
  Family family = symbols::family_of_module(path);
  if (family == Family::kNone) family = symbols::family_of_function(function, false);
  const symbols::Purpose purpose = symbols::purpose_of(function);
  return {{{.function = std::move(function),
            .module = path.substr(path.rfind('/') + 1),
            .layer = layer_of(family)}},
          family,
          purpose};
}

const CallChains::Frame& CallChains::frame_of_row() {
  const bool is_kernels = is_kernels_.integer() != 0;
  const auto [entry, is_new] =
      frames_.try_emplace({is_kernels || is_unresolved_.integer() != 0 ? -1 : symbol_.integer(),
                           is_kernels ? -1 : module_.integer()});
  Frame& frame = entry->second;
  if (is_new) {
    frame.code = code_of_row();
    // An unresolved frame has only its address in the process, which is no offset in its module.
    trace::Place shown = frame.code.places[0];
    if (shown.function.empty())
      shown.function = shown.module.starts_with('[') ? shown.module : '[' + shown.module + ']';
    frame.id = session_.recording.builder().frame(shown);
  }
  return frame;
}

CallChains::Stack CallChains::of(int64_t id, trace::ThreadState state) {
  if (std::exchange(last_id_, id) != id) {
    std::vector<std::pair<int64_t, const Frame*>> rows;
    while (table_.next_with(id_, id)) {
      if (rows.size() < kMostImportedDepth) rows.emplace_back(depth_.integer(), &frame_of_row());
    }
    std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first; });
    last_stack_ = {};
    codes_.clear();
    const Frame* caller = nullptr;
    for (const Frame* frame : rows | std::views::reverse | std::views::values) {
      const trace::Place& place = frame->code.places[0];
      const bool is_marker = place.layer == trace::Layer::kMarker;
      // The kernel's frames are one, and so are a module's that have no names.
      if (std::exchange(caller, frame) == frame && (is_marker || place.function.empty())) continue;
      last_stack_ = session_.recording.builder().stack(last_stack_, frame->id);
      if (!is_marker) codes_.push_back(&frame->code);
    }
    std::ranges::reverse(codes_);
  }
  return {last_stack_, sampler::state_in_stack(state, codes_)};
}

}  // namespace furrow::import::nsight
