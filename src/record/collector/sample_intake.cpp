#include "record/collector/sample_intake.h"

#include <unistd.h>

#include "base/lists.h"
#include "base/packing.h"

namespace furrow::collector {

void SampleIntake::take_new(const std::filesystem::path& session, Destination& destination) {
  constexpr uint64_t kMostBatchBytes = 1 << 30;
  for (;; ++taken_) {
    const std::string bytes = start_of(SampleBatch::path(session, taken_), kMostBatchBytes);
    if (bytes.empty()) return;
    try {
      SampleBatch batch;
      unpack(bytes, batch);
      write(batch, destination);
    } catch (const std::exception&) {
      destination.stream.notice(Notice::kNotSampled, 1,
                                "all the time: a file of samples was damaged");
    }
  }
}

void SampleIntake::delete_taken(const std::filesystem::path& session) {
  for (; deleted_ < taken_; ++deleted_) unlink(SampleBatch::path(session, deleted_).c_str());
}

bool SampleIntake::is_news(const auto&... description) {
  return described_.insert(trace::checksum(pack(description...))).second;
}

void SampleIntake::write(SampleBatch& batch, Destination& destination) {
  // Beyond these, some are stored twice, and memory stays flat.
  constexpr size_t kMostStacks = 100'000;
  constexpr size_t kMostDescriptions = 20'000;
  trace::Builder& builder = destination.builder;
  trace::StreamWriter& stream = destination.stream;
  if (builder.stack_count() > kMostStacks) builder.forget_stacks();
  if (described_.size() > kMostDescriptions) forget_descriptions();

  const auto frames = list_of<trace::FrameId>(
      batch.frames, [&](const trace::Place& place) { return builder.frame(place); });
  std::vector<trace::CallStackId> stacks(1);
  for (const SampleBatch::Stack& stack : batch.stacks)
    stacks.push_back(builder.stack(stacks.at(stack.callers), frames.at(stack.frame)));
  builder.write_stacks();

  for (SampleBatch::Process& process : batch.processes) {
    const trace::Origin origin{.process = process.number, .pid = process.pid};
    if (is_news(process.number, process.command, process.sampling)) {
      stream.sampled_process(origin, process.command, destination.ticks_at(process.start_ns),
                             process.sampling);
    }
    for (const SampleBatch::Thread& thread : process.threads) {
      if (!is_news(thread)) continue;
      stream.sampled_thread({process.number, thread.number, process.pid, thread.tid}, thread.name,
                            thread.cpus);
    }
    uint64_t since_ns = ~uint64_t{0};
    for (trace::StoredSample& sample : process.samples) {
      since_ns = std::min(since_ns, sample.time - sample.weight_ns);
      sample.time = destination.ticks_at(sample.time);
      sample.stack = stacks.at(static_cast<size_t>(sample.stack));
    }
    stream.samples(origin, process.samples, destination.ticks_at(since_ns));
  }
  sampler_ns_ = batch.sampler_ns;
  for (const SampleBatch::Remark& remark : batch.remarks) {
    if (index_of(remark.notice) < kNotices.size())
      stream.notice(remark.notice, remark.count, remark.detail);
  }
}

}  // namespace furrow::collector
