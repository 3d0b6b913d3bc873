#include "output/export/perfetto/samples.h"

#include <protozero/pbf_writer.hpp>

#include "output/shown_samples.h"
#include "output/state_strips.h"

namespace furrow::output::perfetto {
namespace {

using analysis::CallTree;
using interned::Table;

// Frames are numbered after the tree's places, and call stacks after its nodes.
class SampleWriter {
 public:
  SampleWriter(Sequence& sequence, Tracks& tracks) : sequence_(sequence), tracks_(tracks) {}

  void write(const trace::Trace& trace) {
    StateStrips strips(std::bind_front(&SampleWriter::write_state, this));
    graft_shown_samples(trace, tree_, [&](const trace::Sample& sample, CallTree::NodeId node) {
      if (is_on_cpu(sample.state)) write_sample(sample, node);
      strips.add(sample, is_blocked(sample.state) ? node : CallTree::kRoot);
    });
    strips.flush();
  }

 private:
  static bool is_first_use(std::vector<bool>& used, size_t number) {
    if (number >= used.size()) used.resize(number + 1);
    if (used[number]) return false;
    used[number] = true;
    return true;
  }

  // It has the id of its path.
  uint64_t mapping_of(const std::string& module) {
    const uint64_t id = sequence_.intern(Table::kMappingPaths, module);
    if (!is_first_use(mappings_, id)) return id;
    sequence_.define(Table::kMappings, id,
                     [id](protozero::pbf_writer& entry) { entry.add_uint64(mapping::kPath, id); });
    return id;
  }

  uint64_t frame_of(uint32_t number) {
    const uint64_t id = uint64_t{number} + 1;
    if (!is_first_use(frames_, number)) return id;
    const trace::Place& place = tree_.places[number];
    sequence_.define(Table::kFrames, id, [&](protozero::pbf_writer& entry) {
      entry.add_uint64(frame::kFunctionName,
                       sequence_.intern(Table::kFunctionNames, analysis::Function::at(place).name));
      entry.add_uint64(frame::kMapping, mapping_of(place.module));
      // Perfetto tells frames apart by name and address, and a trace has no address for a line.
      entry.add_uint64(frame::kAddress, place.offset + place.line);
      if (place.file.empty()) return;
      entry.add_uint64(frame::kSourcePath, sequence_.intern(Table::kSourcePaths, place.file));
      entry.add_uint32(frame::kLine, place.line);
    });
    return id;
  }

  uint64_t call_stack_of(CallTree::NodeId last) {
    if (!is_first_use(stacks_, last)) return last;
    std::vector<uint64_t> frames;
    for (CallTree::NodeId node = last; node != CallTree::kRoot; node = tree_.nodes[node].parent)
      frames.push_back(frame_of(tree_.nodes[node].place));
    std::ranges::reverse(frames);
    sequence_.define(Table::kCallStacks, last, [&](protozero::pbf_writer& entry) {
      for (const uint64_t each : frames) entry.add_uint64(call_stack::kFrames, each);
    });
    return last;
  }

  // Perfetto counts samples, and ours differ in weight. So it gets one for each period of a
  // thread's CPU time, with the stack in which the middle of that period fell.
  void write_sample(const trace::Sample& sample, CallTree::NodeId node) {
    constexpr uint64_t kMostCopies = 1000;
    const trace::Thread& thread = *sample.thread;
    const uint64_t period_ns = std::max<uint64_t>(thread.process->sampling.period_ns, 1);
    uint64_t& untold_ns = untold_ns_.try_emplace(&thread, period_ns / 2).first->second;
    untold_ns += sample.weight_ns;
    const uint64_t copies = std::min(untold_ns / period_ns, kMostCopies);
    untold_ns %= period_ns;
    if (copies == 0) return;

    message_.clear();
    protozero::pbf_writer writer(message_);
    writer.add_uint32(perf_sample::kPid, tracks_.ids().pid(*thread.process));
    writer.add_uint32(perf_sample::kTid, tracks_.ids().tid(thread));
    writer.add_uint64(perf_sample::kCallStack, call_stack_of(node));
    sequence_.prepare_event(message_, packet_, packet::kPerfSample);
    for (uint64_t left = copies; left-- != 0;)
      sequence_.write_event(sample.time_ns - left * (sample.weight_ns / copies), packet_);
  }

  void write_state(const trace::Thread& thread, const StateInterval& interval) {
    const uint64_t track = tracks_.for_states(thread);
    protozero::pbf_writer writer = start_event(message_, event::Type::kBegin, track);
    writer.add_uint64(event::kCategoryIids, sequence_.intern(Table::kCategories, "state"));
    writer.add_uint64(event::kNameIid,
                      sequence_.intern(Table::kEventNames, std::string(name_of(interval.state))));
    if (interval.stack != CallTree::kRoot)
      writer.add_uint64(event::kCallStack, call_stack_of(interval.stack));
    sequence_.prepare_event(message_, packet_);
    sequence_.write_event(interval.start_ns, packet_);

    start_event(message_, event::Type::kEnd, track);
    sequence_.prepare_event(message_, packet_);
    sequence_.write_event(interval.end_ns, packet_);
  }

  Sequence& sequence_;
  Tracks& tracks_;
  CallTree tree_;
  std::unordered_map<const trace::Thread*, uint64_t> untold_ns_;
  // Which have been defined.
  std::vector<bool> mappings_;
  std::vector<bool> frames_;
  std::vector<bool> stacks_;
  std::string message_;
  std::string packet_;
};

}  // namespace

void write_samples(const trace::Trace& trace, Sequence& sequence, Tracks& tracks) {
  SampleWriter(sequence, tracks).write(trace);
}

}  // namespace furrow::output::perfetto
