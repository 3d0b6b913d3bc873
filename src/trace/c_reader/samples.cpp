#include "trace/c_reader/samples.h"

#include <optional>

#include "trace/c_reader/visits.h"
#include "trace/read/call_stacks.h"
#include "trace/read/samples.h"

namespace furrow::reader {
namespace {

// One stream's stacks as the public struct, each made when it is first needed.
class Frames {
 public:
  explicit Frames(const trace::Stream& of) : stream(&of), stacks_(of) {}

  const furrow_frame* innermost_of(trace::CallStackId stack) {
    const furrow_frame* innermost = nullptr;
    for (const furrow_frame** link = &innermost; stack != trace::CallStackId{};) {
      const auto [entry, is_new] = frames_.try_emplace(stack);
      *link = &entry->second;
      if (!is_new) break;
      const auto [place, callers] = stacks_.top_of(stack);
      entry->second = {.size = sizeof(furrow_frame),
                       .caller = nullptr,
                       .function = place->function.c_str(),
                       .module = place->module.c_str(),
                       .file = place->file.c_str(),
                       .language = name_of(place->language).data(),
                       .layer = name_of(place->layer).data(),
                       .offset = place->offset,
                       .line = place->line,
                       .inlined = place->is_inlined};
      link = &entry->second.caller;
      stack = callers;
    }
    return innermost;
  }

  const trace::Stream* stream;

 private:
  trace::CallStacks stacks_;
  std::unordered_map<trace::CallStackId, furrow_frame> frames_;
};

int32_t sample_type_of(trace::ThreadState state) {
  if (is_on_cpu(state)) return FURROW_SAMPLE_ON_CPU;
  return is_blocked(state) ? FURROW_SAMPLE_BLOCKED : FURROW_SAMPLE_READY;
}

}  // namespace

void visit_samples(const trace::Trace& trace, std::span<const furrow_track> sampled_tracks,
                   furrow_sample_visitor visit, void* user) {
  std::optional<Frames> frames;
  for (const trace::Process& process : trace.sampled_processes) {
    const trace::Stream& stream = trace.streams[process.stream];
    read_samples(trace, process, [&](const trace::Sample& sample) {
      if (!frames || frames->stream != &stream) frames.emplace(stream);
      const furrow_sample shown{.size = sizeof shown,
                                .track = &sampled_tracks[sample.thread->index],
                                .stack = frames->innermost_of(sample.stack),
                                .state = name_of(sample.state).data(),
                                .time_ns = sample.time_ns,
                                .weight_ns = sample.weight_ns,
                                .type = sample_type_of(sample.state)};
      if (!visit(&shown, user)) throw Stopped{};
    });
  }
}

}  // namespace furrow::reader
