#include "trace/read/samples.h"

#include "trace/format/columns.h"
#include "trace/format/stream_file.h"

namespace furrow::trace {
namespace {

// Returns whether any of it is left.
bool cut_to(Window window, Sample& sample) {
  if (is_on_cpu(sample.state)) return window.holds(sample.time_ns);
  const uint64_t start_ns = window.clamp(sample.start_ns());
  sample.time_ns = window.clamp(sample.time_ns);
  sample.weight_ns = sample.time_ns - start_ns;
  return sample.weight_ns != 0;
}

}  // namespace

void read_samples(const Trace& trace, const Process& sampled,
                  const std::function<void(const Sample&)>& take) {
  read_samples(trace, sampled, trace.filter, take);
}

void read_samples(const Trace& trace, const Process& sampled, const Filter& filter,
                  const std::function<void(const Sample&)>& take) {
  const Stream& stream = trace.streams[sampled.stream];
  const Window window = filter.window;
  std::unordered_map<const Thread*, uint64_t> latest_ns;  // of the threads that are kept
  for (const Thread* thread : sampled.threads) {
    if (filter.keeps(*thread)) latest_ns[thread] = 0;
  }
  if (latest_ns.empty()) return;

  StreamFile file(stream.path);
  ColumnDecoder decoder;
  std::string bytes;
  for (const ChunkEntry& chunk : sampled.samples) {
    if (chunk.last_ns < window.from_ns || chunk.first_ns >= window.to_ns) continue;
    bytes.resize(chunk.payload_bytes);
    bytes.resize(file.read_at(chunk.offset + sizeof(ChunkHeader), bytes));
    try {
      PayloadReader payload(bytes);
      Ticks time = payload.number();
      for (PayloadReader in(decoder.block(payload, kMostOtherPayloadBytes)); !in.is_at_end();) {
        const auto thread = stream.sampled_threads.find(static_cast<uint32_t>(in.number()));
        const auto state = in.known_or(ThreadState::kOther, ThreadState(kThreadStates.size() - 1));
        const auto stack = static_cast<CallStackId>(in.number());
        const uint64_t weight_ns = in.number();
        time += unzigzag(in.number());
        const auto latest = thread == stream.sampled_threads.end() ? latest_ns.end()
                                                                   : latest_ns.find(thread->second);
        if (latest == latest_ns.end()) continue;
        latest->second = std::clamp(std::max(latest->second, stream.timebase.to_ns(time)),
                                    sampled.start_ns, sampled.end_ns);
        Sample sample{latest->first, latest->second,
                      std::min(weight_ns, latest->second - sampled.start_ns), state, stack};
        if (cut_to(window, sample)) take(sample);
      }
    } catch (const Malformed&) {
      continue;  // only a forged one, since the checksum was tested as the trace was opened
    }
  }
}

}  // namespace furrow::trace
