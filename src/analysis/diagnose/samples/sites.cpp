#include "analysis/diagnose/samples/sites.h"

#include "analysis/call_tree.h"

namespace furrow::analysis {

const RangeName* Sites::name_of(const trace::Place& place) {
  const trace::Place line{
      Function::at(place).name, place.file, place.line, place.module, 0, place.language};
  return &names_[{line.text(), line.module, Role::kOther, line}];
}

const Site& Sites::of(trace::CallStackId stack) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = sites_.try_emplace(stack);
  Site& site = entry->second;
  if (!is_new) return site;
  if (!stacks_) stacks_.emplace(stream_);
  while (stack != trace::CallStackId{} && site.program == nullptr) {
    const auto [place, callers] = stacks_->top_of(stack);
    if (site.innermost == nullptr) site.innermost = name_of(*place);
    if (place->layer == trace::Layer::kProgram) site.program = name_of(*place);
    site.is_in_runtime |= place->layer == trace::Layer::kRuntime;
    stack = callers;
  }
  return site;
}

Profile::Key Sites::key_of(const trace::Sample& sample) {
  using enum ThreadState;
  if (sample.state == kReady) return {kReady, nullptr};
  const Site& site = of(sample.stack);
  const bool is_runtimes =
      site.is_in_runtime && sample.thread->process->twin != nullptr &&
      (sample.state == kLock || sample.state == kPipe || sample.state == kSocket);
  return {is_runtimes ? kPeers : sample.state, site.program};
}

std::shared_ptr<Sites> RecentSites::of(const trace::Process& process) {
  constexpr size_t kMostKept = 16;
  const trace::Stream& stream = trace_.streams[process.stream];
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Sites>& sites : recent_) {
    if (&sites->stream() == &stream) return sites;
  }
  if (recent_.size() == kMostKept) recent_.pop_front();
  return recent_.emplace_back(std::make_shared<Sites>(stream, names_));
}

}  // namespace furrow::analysis
