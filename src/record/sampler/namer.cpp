#include "record/sampler/namer.h"

#include <fcntl.h>

#include "base/packing.h"
#include "base/process_status.h"
#include "record/sampler/waits.h"

namespace furrow::sampler {

using collector::SampleBatch;

void Namer::finish() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

bool Namer::is_busy() {
  const std::lock_guard lock(mutex_);
  return waiting_.has_value();
}

void Namer::take(RawBatch batch) {
  if (!thread_.joinable()) thread_ = std::thread(&Namer::work, this);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !waiting_; });
  waiting_ = std::move(batch);
  changed_.notify_all();
}

void Namer::work() {
  for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
    changed_.wait(lock, [this] { return waiting_ || is_ending_; });
    if (!waiting_) return;
    lock.unlock();
    hand_over(name(*waiting_));
    lock.lock();
    waiting_.reset();
  }
}

const symbols::Code& Namer::code_of(const RawFrame& frame) {
  auto known = modules_.find(frame.module);
  if (known == modules_.end()) {
    // Once they have opened it, the symbols notice by themselves if it is written over.
    static const File kNone;
    const unwind::Module& module = *frame.module;
    known =
        modules_.try_emplace(&module, module.path(), module.has_changed() ? kNone : module.file())
            .first;
  }
  return known->second.code_at(frame.address, frame.function);
}

SampleBatch Namer::name(RawBatch& raw) {
  SampleBatch batch;
  batch.remarks = std::move(raw.remarks);
  std::unordered_map<const trace::Place*, uint32_t> frames;
  const auto push = [&](uint32_t callers, const trace::Place& place) {
    const auto [frame, is_new] = frames.try_emplace(&place, batch.frames.size());
    if (is_new) batch.frames.push_back(place);
    batch.stacks.push_back({callers, frame->second});
    return static_cast<uint32_t>(batch.stacks.size());
  };

  // All by the raw stack's number. Furrow's wrappers are shown only while they run themselves.
  std::vector<uint32_t> named(1);
  std::vector<uint32_t> as_callers(1);
  std::vector<const symbols::Code*> codes(1);
  for (const auto& [callers, frame] : raw.stacks) {
    codes.push_back(frame.module != nullptr ? &code_of(frame) : nullptr);
    uint32_t stack = as_callers[callers];
    if (frame.module == nullptr) {
      stack = push(stack, *frame.place);
    } else {
      for (const trace::Place& place : codes.back()->places) stack = push(stack, place);
    }
    const bool is_own = frame.module != nullptr && codes.back()->family == symbols::Family::kFurrow;
    named.push_back(stack);
    as_callers.push_back(is_own ? as_callers[callers] : stack);
  }

  constexpr size_t kMostTellingFrames = 64;
  std::vector<const symbols::Code*> innermost;
  for (auto& [number, process] : raw.processes) {
    for (trace::StoredSample& sample : process.samples) {
      const auto top = static_cast<uint32_t>(sample.stack);
      sample.stack = trace::CallStackId{named[top]};
      if (sample.state == trace::ThreadState::kReady) continue;
      innermost.clear();
      for (uint32_t at = top; at != 0 && innermost.size() < kMostTellingFrames;
           at = raw.stacks[at - 1].callers) {
        if (codes[at] != nullptr) innermost.push_back(codes[at]);
      }
      sample.state = state_in_stack(sample.state, innermost);
    }
    batch.processes.push_back(std::move(process));
  }

  for (const auto& module : raw.retired) modules_.erase(module.get());
  return batch;
}

void Namer::hand_over(SampleBatch batch) {
  if (unwritten_samples_ != 0) batch.remarks.push_back({Notice::kSamplesLost, unwritten_samples_});
  batch.sampler_ns = cpu_time_ns(CLOCK_PROCESS_CPUTIME_ID);
  const std::filesystem::path draft = session_ / "samples.new";
  if (File::open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600).write(pack(batch)) &&
      rename(draft.c_str(), SampleBatch::path(session_, batches_).c_str()) == 0) {
    ++batches_;
    unwritten_samples_ = 0;
  } else {
    for (const SampleBatch::Process& process : batch.processes)
      unwritten_samples_ += process.samples.size();
  }
}

}  // namespace furrow::sampler
