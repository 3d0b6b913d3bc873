#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "export/formats.h"

namespace furrow::exporting {
namespace {

using namespace analysis;

template <typename Item, typename Write>
std::string json_array(const std::vector<Item>& items, std::string_view indent, Write write) {
  std::string out = "[";
  for (const Item& item : items)
    out += fmt::format("{}{}{}", out.size() == 1 ? "" : ",", indent, write(item));
  return out + ']';
}

std::string json_texts(const std::vector<std::string>& texts) {
  return json_array(texts, "", json_string);
}

std::string json_ranks(const std::vector<uint32_t>& ranks) {
  return fmt::format("[{}]", fmt::join(ranks, ","));
}

std::string factor_members(const Factors& factors) {
  return fmt::format(R"("parallel": {:.6f}, "load_balance": {:.6f}, "communication": {:.6f})",
                     factors.parallel, factors.load_balance, factors.communication);
}

std::string efficiency_members(const Efficiency& efficiency) {
  std::string members =
      fmt::format(R"({}, "threads": {})", factor_members(efficiency), efficiency.threads);
  if (const auto& levels = efficiency.levels) {
    members += fmt::format(R"(, "ranks": {}, "process": {{{}}}, "thread": {{{}}})", levels->ranks,
                           factor_members(levels->process), factor_members(levels->thread));
  }
  return members;
}

std::string thread_members(const trace::Thread* thread) {
  if (thread == nullptr) return R"("pid": 0, "tid": 0)";
  const Rank& rank = thread->process->rank;
  return fmt::format(R"("pid": {}, "tid": {}{})", thread->process->pid, thread->tid,
                     rank.is_known() ? fmt::format(R"(, "rank": {})", rank.number) : "");
}

class DiagnosisJson {
 public:
  explicit DiagnosisJson(uint64_t origin_ns) : origin_ns_(origin_ns) {}

  std::string operator()(const RegionEfficiency& region) const {
    return fmt::format(R"({{"name": {}, "count": {}, "total_ns": {}, {}}})",
                       json_string(region.name), region.count, region.total_ns,
                       efficiency_members(region));
  }

  std::string operator()(const DeviceUse& device) const {
    return fmt::format(
        R"({{"name": {}, "pid": {}, "total_ns": {}, "kernels": {:.6f}, "copies": {:.6f}, "idle": {:.6f}}})",
        json_string(device.name), device.pid, device.total_ns, device.kernels, device.copies,
        device.idle);
  }

  std::string operator()(const Finding& finding) const {
    const Moment& example = finding.example;
    return fmt::format(
        R"({{"kind": "{}", "title": "{}", "where": {}, "source": {}, "within": {}, "lost_ns": {}, )"
        R"("thread_ns": {}, "share": {:.6f}, "ranks": {}, "waits_in": {}, "evidence": {}, "doubt": {}, "advice": {}, )"
        R"("example": {{{}, "start_ns": {}, "end_ns": {}}}}})",
        finding.kind, finding.title, json_string(finding.where), json_string(finding.source),
        json_string(finding.within), finding.lost_ns, finding.thread_ns, finding.share,
        json_ranks(finding.ranks), json_string(finding.waits_in), json_texts(finding.evidence),
        json_string(finding.doubt), json_string(finding.advice), thread_members(example.thread),
        since(example.start_ns), since(example.end_ns));
  }

  std::string operator()(const Step::Outlier& outlier) const {
    return fmt::format(R"({{"index": {}, "start_ns": {}, "duration_ns": {}}})", outlier.index,
                       since(outlier.start_ns), outlier.duration_ns);
  }

  std::string operator()(const Step::Point& point) const {
    return fmt::format(
        R"({{"index": {}, "count": {}, "start_ns": {}, "mean_ns": {}, "max_ns": {}}})", point.index,
        point.count, since(point.start_ns), point.mean_ns, point.max_ns);
  }

  std::string operator()(const Step& step) const {
    const std::string drift =
        !step.drift ? "null"
                    : fmt::format(R"({{"first_ns": {}, "last_ns": {}, "change": {:.6f}}})",
                                  step.drift->first_ns, step.drift->last_ns, step.drift->change());
    return fmt::format(
        "{{\"name\": {}, {}, \"count\": {}, \"median_ns\": {},\n  \"remarks\": {},\n  "
        "\"outliers\": {},\n  \"drift\": {},\n  \"series\": {}}}",
        json_string(step.name), thread_members(step.thread), step.count, step.median_ns,
        json_texts(step.remarks), json_array(step.outliers, "", *this), drift,
        json_array(step.series, "", *this));
  }

  std::string operator()(const Job& job) const {
    const Traffic& traffic = job.traffic;
    return fmt::format(
        R"({{"ranks": {}, "missing_ranks": {}, "unfinished_ranks": {}, "init_ns": {}, "finalize_ns": {},)"
        "\n  "
        R"("messages": {{"sent": {}, "received": {}, "matched": {}, "unmatched": {}, )"
        R"("out_of_order": {}, "bytes_sent": {}, "bytes_received": {}}},)"
        "\n  "
        R"("collectives": {{"whole": {}, "partial": {}}}}})",
        job.ranks, json_ranks(job.missing_ranks), json_ranks(job.unfinished_ranks), job.init_ns,
        job.finalize_ns, traffic.sent, traffic.received, traffic.matched, traffic.unmatched(),
        traffic.out_of_order, traffic.bytes_sent, traffic.bytes_received, traffic.collectives,
        traffic.partial_collectives);
  }

  std::string operator()(const Conclusion& verdict) const {
    return fmt::format(R"({{"title": {}, "reason": {}, "clean": {}}})", json_string(verdict.title),
                       json_string(verdict.reason), verdict.is_clean);
  }

  std::string operator()(const Overhead& overhead) const {
    return fmt::format(
        R"({{"events": {}, "recording_ns": {}, "processes_ns": {}, "launch_ns": {}, )"
        R"("waiting_ns": {}, "collector_ns": {}, "share": {:.6f}}})",
        overhead.events, overhead.recording_ns, overhead.processes_ns, overhead.launch_ns,
        overhead.waiting_ns,
        overhead.collector_ns ? std::to_string(*overhead.collector_ns) : "null", overhead.share);
  }

 private:
  [[nodiscard]] uint64_t since(uint64_t ns) const { return ns - std::min(ns, origin_ns_); }

  uint64_t origin_ns_;
};

}  // namespace

std::string diagnosis_json(const trace::Trace& trace, const Diagnosis& diagnosis) {
  constexpr std::array kBases = {"none", "ranges", "runtime", "devices", "ranks"};
  const DiagnosisJson json(trace.start_ns);
  return fmt::format(
      "{{\"complete\": {}, \"duration_ns\": {},\n \"efficiency\": {{{}, \"basis\": \"{}\"}},\n"
      " \"findings\": {},\n \"regions\": {},\n \"devices\": {},\n \"job\": {},\n"
      " \"overhead\": {},\n \"verdict\": {},\n \"unjudged\": {},\n \"caveats\": {},\n \"step\": "
      "{}}}",
      trace.is_complete(), diagnosis.duration_ns, efficiency_members(diagnosis.efficiency),
      kBases.at(static_cast<size_t>(diagnosis.basis)), json_array(diagnosis.findings, "\n  ", json),
      json_array(diagnosis.regions, "\n  ", json), json_array(diagnosis.devices, "\n  ", json),
      diagnosis.job ? json(*diagnosis.job) : "null", json(diagnosis.overhead),
      diagnosis.verdict ? json(*diagnosis.verdict) : "null", json_texts(diagnosis.unjudged),
      json_texts(diagnosis.caveats), diagnosis.step ? json(*diagnosis.step) : "null");
}

void write_diagnosis_json(const trace::Trace& trace, const Diagnosis& diagnosis, size_t /*top*/,
                          Output& output) {
  output.buffer() += diagnosis_json(trace, diagnosis) + '\n';
}

}  // namespace furrow::exporting
