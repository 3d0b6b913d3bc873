#include "analysis/diagnose/samples/sites.h"

#include "analysis/call_tree.h"

namespace furrow::analysis {

const RangeName* Sites::name_of(const trace::Place& place) {
  const trace::Place line{
      Function::at(place).name, place.file, place.line, place.module, 0, place.language};
  return &names_[{line.text(), line.module, Role::kOther, line}];
}

void Sites::add_python(trace::CallStackId stack, Site& site) {
  const trace::Place* own = nullptr;
  const trace::Place* innermost = nullptr;
  bool is_native = false;
  for (const trace::Place* place : stacks_->frames_of(stack)) {
    if (const std::optional<trace::Task> task = task_of(*place)) {
      site.tasks |= static_cast<uint8_t>(1U << static_cast<int>(*task));
      if (task == trace::Task::kCompilation) own = nullptr;
      if (task == trace::Task::kDataset && own == nullptr) own = innermost;
    } else if (place->language == trace::Language::kPython) {
      if (innermost == nullptr) innermost = place;
      if (own == nullptr && place->layer == trace::Layer::kProgram) own = place;
    } else if (own == nullptr && *place == trace::Place::cut()) {
      is_native = false;
    } else if (innermost == nullptr && place->layer != trace::Layer::kMarker) {
      is_native = true;
    }
  }
  site.python = own == nullptr ? nullptr : name_of(*own);
  site.is_in_native_call = is_native;
}

const Site& Sites::of(trace::CallStackId stack) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = sites_.try_emplace(stack);
  Site& site = entry->second;
  if (!is_new) return site;
  if (!stacks_) stacks_.emplace(stream_);
  add_python(stack, site);
  const trace::Place* program = nullptr;
  const trace::Place* python = nullptr;
  const trace::Place* named = nullptr;
  while (stack != trace::CallStackId{}) {
    const auto [place, callers] = stacks_->top_of(stack);
    stack = callers;
    if (site.innermost == nullptr) site.innermost = name_of(*place);
    if (stack == trace::CallStackId{}) site.has_code = *place != trace::Place::kernel();
    site.is_cut |= place->layer == trace::Layer::kMarker && *place == trace::Place::cut();
    if (place->layer == trace::Layer::kProgram) {
      if (program == nullptr) program = place;
      if (python == nullptr && place->language == trace::Language::kPython) python = place;
      if (named == nullptr && !place->function.empty()) named = place;
    } else if (program == nullptr && place->layer != trace::Layer::kMarker) {
      site.is_in_runtime |=
          place->layer == trace::Layer::kRuntime && place->language == trace::Language::kNative;
      if (!place->function.empty()) site.call = place->function;
    }
  }
  if (program == nullptr) {
    site.call.clear();
    return site;
  }
  const trace::Place* worker = program->line == 0 && python != nullptr ? python : program;
  site.program = name_of(*program);
  site.worker = name_of(*worker);
  site.waiter = worker->function.empty() && named != nullptr ? name_of(*named) : site.worker;
  return site;
}

Profile::Key Sites::key_of(const trace::Sample& sample) {
  using enum ThreadState;
  if (sample.state == kReady) return {kReady, nullptr};
  const Site& site = of(sample.stack);
  if (is_blocked(sample.state) && site.is_in(trace::Task::kDataLoader))
    return {kChild, site.waiter};
  const bool is_runtimes =
      site.is_in_runtime && sample.thread->process->twin != nullptr &&
      (sample.state == kLock || sample.state == kPipe || sample.state == kSocket);
  return {is_runtimes ? kPeers : sample.state,
          is_blocked(sample.state) ? site.waiter : site.program};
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
