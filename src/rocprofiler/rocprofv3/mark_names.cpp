#include "rocprofiler/rocprofv3/mark_names.h"

#include <algorithm>

#include "common/model/domains.h"

namespace furrow::rocprofv3 {
namespace {

bool is_roctx(const trace::Event& event) {
  return event.label->operation->domain == name_of(Domain::kRoctx);
}

}  // namespace

std::string_view MarkNames::of(const trace::Process& process, uint64_t tid, uint64_t call) const {
  const auto thread = threads_.find({process.index, tid});
  if (thread == threads_.end()) return "";
  const std::vector<Calls>& named = thread->second.named;
  const auto found = std::ranges::lower_bound(named, call, {}, &Calls::last);
  return found != named.end() && found->first <= call ? found->name : "";
}

void MarkNames::begin(const trace::Thread& thread, trace::Range& range,
                      const trace::Range* /*parent*/) {
  if (is_roctx(range)) current_->latest.emplace_back();
  const uint64_t call = range.correlation();
  std::vector<Calls>& named = current_->named;
  if (call == 0 || thread.is_device() || (!named.empty() && call <= named.back().last)) return;

  const std::string& name = current_->latest.back();
  if (current_->is_in_run && named.back().name == name) {
    named.back().last = call;
  } else if (!name.empty()) {
    named.push_back({call, call, *names_.insert(name).first});
  }
  current_->is_in_run = !name.empty();
}

void MarkNames::end(const trace::Thread& /*thread*/, const trace::Range& range,
                    trace::Ending /*ending*/, size_t /*depth*/) {
  if (is_roctx(range)) current_->latest.pop_back();
}

void MarkNames::mark(const trace::Thread& /*thread*/, const trace::Event& mark) {
  // Those of ROCTx that have an argument name a device or a stream, and are not the user's marks.
  if (is_roctx(mark) && mark.label->arg_count == 0) current_->latest.back() = mark.label->name;
}

}  // namespace furrow::rocprofv3
