// pprof's profile: one sample for each thread, stack and state.
#include <array>
#include <tuple>

#include "base/text.h"
#include "output/export/formats.h"
#include "output/export/pprof/schema.h"
#include "output/export/pprof/tables.h"
#include "output/shown_samples.h"

namespace furrow::output {
namespace pprof {
namespace {

using analysis::CallTree;
using protozero::pbf_writer;

enum SampleType : uint8_t { kCpu, kBlocked, kReady, kIdle };
constexpr std::array kSampleTypes = {"cpu", "blocked", "ready", "idle"};

class ProfileWriter {
 public:
  ProfileWriter(const trace::Trace& trace, Output& output) : trace_(trace), out_(output) {}

  void write() {
    write_header();
    const trace::Process* current = nullptr;
    graft_shown_samples(trace_, tree_, [&](const trace::Sample& sample, CallTree::NodeId node) {
      if (std::exchange(current, sample.thread->process) != sample.thread->process) write_sums();
      sums_[{sample.thread->index, node, sample.state}] += sample.weight_ns;
    });
    write_sums();
    out_.finish();
  }

 private:
  void write_type(uint32_t field, SampleType type) {
    tables_.write(field, [&](pbf_writer& message) {
      message.add_uint64(value_type::kType, tables_.string(kSampleTypes[type]));
      message.add_uint64(value_type::kUnit, tables_.string("nanoseconds"));
    });
  }

  void write_header() {
    for (const SampleType type : {kCpu, kBlocked, kReady, kIdle})
      write_type(profile::kSampleType, type);
    write_type(profile::kPeriodType, kCpu);
    const trace::Window period = trace_.period();
    std::string bytes;
    pbf_writer header(bytes);
    header.add_uint64(profile::kDefaultSampleType, tables_.string(kSampleTypes[kCpu]));
    header.add_uint64(profile::kTimeNanos,
                      trace_.run.unix_time_ns + period.from_ns - trace_.start_ns);
    header.add_uint64(profile::kDurationNanos, period.length());
    header.add_uint64(profile::kComment,
                      tables_.string(printable(shell_command(trace_.run.command))));
    const auto busiest = std::ranges::max_element(
        trace_.sampled_threads, {},
        [this](const trace::Thread& thread) { return threads_.of(thread).cpu_ns(); });
    if (busiest != trace_.sampled_threads.end()) {
      header.add_uint64(profile::kPeriod, busiest->process->sampling.period_ns);
      tables_.mapping(busiest->process->name());
    }
    out_.write(bytes);
  }

  void add_label(pbf_writer& message, const std::string& key, const std::string& text) {
    pbf_writer entry(message, sample::kLabel);
    entry.add_uint64(label::kKey, tables_.string(key));
    entry.add_uint64(label::kText, tables_.string(printable(text)));
  }

  // pprof drops a 0 that has no unit, and with it rank 0.
  void add_label(pbf_writer& message, const std::string& key, uint64_t number) {
    pbf_writer entry(message, sample::kLabel);
    entry.add_uint64(label::kKey, tables_.string(key));
    entry.add_uint64(label::kNumber, number);
    entry.add_uint64(label::kUnit, tables_.string(key));
  }

  void write_sample(const trace::Thread& thread, CallTree::NodeId node, trace::ThreadState state,
                    uint64_t ns) {
    const SampleType waiting = threads_.is_idle(thread) ? kIdle : kBlocked;
    std::array<uint64_t, kSampleTypes.size()> values{};
    values[is_on_cpu(state) ? kCpu : is_blocked(state) ? waiting : kReady] = ns;
    const std::vector<uint64_t> locations = tables_.locations(node);
    tables_.write(profile::kSample, [&](pbf_writer& message) {
      message.add_packed_uint64(sample::kLocationIds, locations.begin(), locations.end());
      message.add_packed_uint64(sample::kValues, values.begin(), values.end());
      const trace::Process& process = *thread.process;
      add_label(message, "state", std::string(name_of(state)));
      add_label(message, "thread", thread.name);
      add_label(message, "process", process.name());
      add_label(message, "tid", thread.tid);
      add_label(message, "pid", process.pid);
      if (process.rank.is_known()) add_label(message, "rank", process.rank.number);
    });
  }

  void write_sums() {
    for (const auto& [key, ns] : std::exchange(sums_, {})) {
      const auto& [thread, node, state] = key;
      write_sample(trace_.sampled_threads[thread], node, state, ns);
    }
  }

  const trace::Trace& trace_;
  ThreadTimes threads_{trace_};
  CallTree tree_;
  Gzip out_;
  Tables tables_{out_, tree_};
  // Of one process.
  std::map<std::tuple<size_t, CallTree::NodeId, trace::ThreadState>, uint64_t> sums_;
};

}  // namespace
}  // namespace pprof

void write_pprof(cluster::RankGroup& /*writers*/, trace::Trace& trace, Output& output,
                 const trace::Progress& /*progress*/) {
  pprof::ProfileWriter(trace, output).write();
}

}  // namespace furrow::output
