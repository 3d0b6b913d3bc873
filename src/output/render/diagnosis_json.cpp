#include <array>

#include "analysis/arithmetic.h"
#include "analysis/call_tree.h"
#include "output/render/diagnosis_training.h"
#include "output/render/formats.h"

namespace furrow::output {
namespace {

using namespace analysis;

Rounded fraction(double number) { return {number, 6}; }

void add_factors(JsonWriter& json, const Factors& factors) {
  json.add("parallel", fraction(factors.parallel));
  json.add("load_balance", fraction(factors.load_balance));
  json.add("communication", fraction(factors.communication));
}

void add_efficiency(JsonWriter& json, const Efficiency& efficiency) {
  add_factors(json, efficiency);
  json.add("threads", efficiency.threads);
  if (const auto& levels = efficiency.levels) {
    json.add("ranks", levels->ranks);
    json.add("process", levels->process, add_factors).add("thread", levels->thread, add_factors);
  }
}

void add_thread_ids(JsonWriter& json, const trace::Thread* thread) {
  json.add("pid", thread == nullptr ? 0 : thread->process->pid);
  json.add("tid", thread == nullptr ? 0 : thread->tid);
  if (thread != nullptr) add_rank(json, *thread->process);
}

void add_region(JsonWriter& json, const RegionEfficiency& region) {
  json.add("name", region.name).add("count", region.count).add("total_ns", region.total_ns);
  add_efficiency(json, region);
}

void add_device(JsonWriter& json, const DeviceUse& device) {
  const auto share = [&](uint64_t ns) { return fraction(ratio(ns, device.total_ns())); };
  const IdleTime& idle = device.idle;
  json.add("name", device.name).add("pid", device.process->pid);
  add_rank(json, *device.process);
  json.add("total_ns", device.total_ns()).add("busy_ns", device.busy_ns());
  json.add("kernels", share(device.kernel_ns())).add("copies", share(device.copy_ns));
  json.add("idle", share(idle.ns())).add("computing_ns", device.computing_ns);
  json.add("exposed_communication_ns", device.exposed_communication_ns);
  json.add("copy_ns", device.copy_ns).add("idle_ns", idle.ns());
  json.add("idle_by_cause", [&] {
    json.add("host_late_ns", idle.host_late_ns).add("synchronizing_ns", idle.synchronizing_ns);
    json.add("other_stream_ns", idle.other_stream_ns).add("rest_ns", idle.rest_ns);
  });
  json.add("collectives", device.collectives);
}

void add_kernel_group(JsonWriter& json, const KernelGroup& group) {
  json.add("name", group.name).add("count", group.count).add("total_ns", group.total_ns);
  json.add("share", fraction(group.share));
}

uint64_t since_start(const trace::Trace& trace, uint64_t ns) {
  return saturating_sub(ns, trace.start_ns);
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void add_stack(JsonWriter& json, const ThreadStack& stack) {
  json.add("who", stack.who);
  json.add("frames", stack.frames, [&](const trace::Place& frame) {
    json.add("function", Function::at(frame).name).add("module", frame.module);
    json.add("source", frame.file.empty() ? "" : frame.source());
  });
}

void add_hot_spot(JsonWriter& json, const HotSpot& spot) {
  json.add("function", spot.function).add("module", spot.module).add("source", spot.source);
  json.add("cpu_ns", spot.cpu_ns).add("share", fraction(spot.share));
}

void add_hottest(JsonWriter& json, const Hottest& hottest) {
  json.add("samples", hottest.samples).add("cpu_ns", hottest.cpu_ns);
  json.add("functions", hottest.functions, add_hot_spot).add("lines", hottest.lines, add_hot_spot);
}

void add_finding(JsonWriter& json, const trace::Trace& trace, const Finding& finding) {
  json.add("kind", finding.kind).add("title", finding.title);
  json.add("where", finding.where).add("source", finding.source).add("within", finding.within);
  json.add("function", unless_empty(finding.function));
  json.add("function_source", finding.function_source).add("stacks", finding.stacks, add_stack);
  json.add("lost_ns", finding.lost_ns).add("thread_ns", finding.thread_ns);
  json.add("share", fraction(finding.share));
  json.add("ranks", finding.ranks).add("waits_in", finding.waits_in);
  json.add("evidence", finding.evidence).add("doubt", finding.doubt).add("advice", finding.advice);
  json.add("example", [&] {
    add_thread_ids(json, finding.example.thread);
    json.add("start_ns", since_start(trace, finding.example.start_ns));
    json.add("end_ns", since_start(trace, finding.example.end_ns));
  });
}

void add_step(JsonWriter& json, const trace::Trace& trace, const Step& step) {
  json.add("name", step.name).add("marked", step.is_marked);
  add_thread_ids(json, step.thread);
  json.add("count", step.count).add("median_ns", step.median_ns).add("remarks", step.remarks);
  json.add("outliers", step.outliers, [&](const Step::Outlier& outlier) {
    json.add("index", outlier.index).add("start_ns", since_start(trace, outlier.start_ns));
    json.add("duration_ns", outlier.duration_ns).add("cause", unless_empty(outlier.cause));
    json.add("cause_ns", outlier.cause_ns);
  });
  json.add("drift", step.drift, [&](const auto& drift) {
    json.add("first_ns", drift.first_ns).add("last_ns", drift.last_ns);
    json.add("change", fraction(drift.change()));
  });
  json.add("series", step.series, [&](const Step::Point& point) {
    json.add("index", point.index).add("count", point.count);
    json.add("start_ns", since_start(trace, point.start_ns));
    json.add("mean_ns", point.mean_ns).add("max_ns", point.max_ns);
    if (step.training) json.add("parts", point.parts, add_step_parts);
  });
  json.add("training", step.training, add_training);
}

void add_job(JsonWriter& json, const Job& job) {
  const Traffic& traffic = job.traffic;
  json.add("ranks", job.ranks);
  json.add("missing_ranks", job.missing_ranks).add("unfinished_ranks", job.unfinished_ranks);
  json.add("init_ns", job.init_ns).add("finalize_ns", job.finalize_ns);
  if (!job.is_traffic_known) {
    json.add("messages", nullptr).add("collectives", nullptr);
    return;
  }
  json.add("messages", [&] {
    json.add("sent", traffic.sent).add("received", traffic.received);
    json.add("matched", traffic.matched).add("unmatched", traffic.unmatched());
    json.add("out_of_order", traffic.out_of_order);
    json.add("bytes_sent", traffic.bytes_sent).add("bytes_received", traffic.bytes_received);
  });
  json.add("collectives", [&] {
    json.add("whole", traffic.collectives).add("partial", traffic.partial_collectives);
  });
}

void add_overhead(JsonWriter& json, const Overhead& overhead) {
  json.add("events", overhead.events).add("recording_ns", overhead.recording_ns);
  json.add("samples", overhead.samples).add("sampling_ns", overhead.sampling_ns);
  json.add("processes_ns", overhead.processes_ns).add("launch_ns", overhead.launch_ns);
  json.add("waiting_ns", overhead.waiting_ns).add("collector_ns", overhead.collector_ns);
  json.add("share", fraction(overhead.share));
}

}  // namespace

void add_diagnosis(JsonWriter& json, const trace::Trace& trace, const Diagnosis& diagnosis) {
  constexpr std::array kBases = {"none", "ranges", "runtime", "devices", "ranks"};
  json.add("complete", trace.is_complete()).add("duration_ns", diagnosis.duration_ns);
  json.add("efficiency", [&] {
    add_efficiency(json, diagnosis.efficiency);
    json.add("basis", kBases.at(static_cast<size_t>(diagnosis.basis)));
  });
  json.add("findings", diagnosis.findings,
           [&](const Finding& finding) { add_finding(json, trace, finding); });
  json.add("regions", diagnosis.regions, add_region);
  json.add("devices", diagnosis.devices, add_device);
  json.add("kernels_by_kind", diagnosis.kernels_by_kind, add_kernel_group);
  json.add("kernels_by_operator", diagnosis.kernels_by_operator, add_kernel_group);
  json.add("job", diagnosis.job, add_job);
  json.add("hottest", diagnosis.hottest, add_hottest);
  json.add("operators", diagnosis.operators, add_operator_lines);
  json.add("overhead", trace.has(Notice::kImported) ? nullptr : &diagnosis.overhead, add_overhead);
  json.add("verdict", diagnosis.verdict, [&](const auto& verdict) {
    json.add("title", verdict.title).add("reason", verdict.reason).add("clean", verdict.is_clean);
  });
  json.add("unjudged", diagnosis.unjudged).add("caveats", diagnosis.caveats);
  json.add("step", diagnosis.step, [&](const Step& step) { add_step(json, trace, step); });
}

void write_diagnosis_json(const trace::Trace& trace, const Diagnosis& diagnosis, size_t /*top*/,
                          Output& output) {
  JsonWriter::write(output, [&](JsonWriter& json) { add_diagnosis(json, trace, diagnosis); });
}

}  // namespace furrow::output
