#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analysis/arithmetic.h"
#include "analysis/call_tree.h"
#include "base/text.h"
#include "base/units.h"
#include "output/render/diagnosis_devices.h"
#include "output/render/diagnosis_training.h"
#include "output/render/formats.h"
#include "output/render/notices.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

using namespace analysis;
using enum TextColumn::Kind;

class DiagnosisText {
 public:
  DiagnosisText(const trace::Trace& trace, const Diagnosis& diagnosis, size_t top, Output& output)
      : trace_(trace), diagnosis_(diagnosis), top_(top), output_(output) {}

  void write() {
    line("", shown(shell_command(trace_.run.command)));
    line("", fmt::format("{} after {}{}{}.", ending_of(trace_),
                         readable_duration(trace_.run.duration_ns),
                         trace_.is_complete() ? "" : "; the trace is incomplete",
                         trace_.filter.text.empty() ? "" : "; read with " + trace_.filter.text));
    write_judged_time();
    write_findings();
    for (const std::string& gap : diagnosis_.unjudged) line("\nNot judged: ", gap);
    write_hottest();
    write_operator_lines(diagnosis_.operators, top_, output_);
    write_efficiency();
    write_job();
    write_device_use(diagnosis_, top_, output_);
    write_step();
    if (!trace_.has(Notice::kImported)) write_overhead();
    for (const std::string& caveat : diagnosis_.caveats) line("\nNote: ", caveat);
  }

 private:
  static std::string shown(std::string_view name) { return shortened(name, 200); }

  void line(std::string_view prefix, std::string_view text) {
    out_.append(prefix).append(printable(shortened(text, 500))).append(1, '\n');
  }

  static std::string place_of(const Finding& finding) {
    std::string place = shown(finding.where);
    if (!finding.within.empty()) place += ", in " + shown(finding.within);
    std::vector<uint32_t> ranks = finding.ranks;
    std::ranges::sort(ranks);
    return ranks.empty() ? place : place + ", on " + readable_ranks(ranks);
  }

  static std::string name_of(const trace::Thread& thread) {
    const Rank& rank = thread.process->rank;
    return (thread.is_device() ? shown(thread.name) : fmt::format("thread {}", thread.tid)) +
           (rank.is_known() ? fmt::format(" of rank {}", rank.number) : "");
  }

  // Where that is so much shorter than the trace that shares would seem wrong.
  void write_judged_time() {
    if (diagnosis_.basis != Basis::kRanks || !diagnosis_.job || diagnosis_.job->init_ns == 0 ||
        ratio(diagnosis_.duration_ns, trace_.period().length()) > 0.9)
      return;
    line("", fmt::format("For ranks and threads, \"the run\" is the {} {}.",
                         readable_duration(diagnosis_.duration_ns),
                         diagnosis_.job->uses_mpi ? "outside MPI_Init and MPI_Finalize"
                                                  : "after the rendezvous"));
  }

  void write_findings() {
    if (const auto& verdict = diagnosis_.verdict)
      line("\n", verdict->title + ". " + verdict->reason);
    size_t rank = 0;
    for (const Finding& finding : diagnosis_.findings) {
      line("\n", fmt::format("{}. {}: {} lost, {} of the run", ++rank, finding.title,
                             readable_duration(finding.lost_ns), readable_share(finding.share)));
      line("   where   ", place_of(finding));
      std::string_view heading = "   why     ";
      for (const std::string& sentence : finding.evidence)
        line(std::exchange(heading, "           "), sentence);
      write_stacks(finding);
      if (!finding.doubt.empty()) line("   unsure  ", finding.doubt);
      line("   advice  ", finding.advice);
      if (const Interval& example = finding.example; example.thread != nullptr) {
        line("   worst   ",
             fmt::format(
                 "{} from {:.6f} s, on {}{}", readable_duration(example.end_ns - example.start_ns),
                 real(saturating_sub(example.start_ns, trace_.start_ns)) / 1e9,
                 name_of(*example.thread), finding.is_from_samples ? ", in one wait or many" : ""));
      }
    }
  }

  void write_stacks(const Finding& finding) {
    std::string_view heading = "   stacks  ";
    for (const std::string& text : stack_lines(finding))
      line(std::exchange(heading, "           "), text);
  }

  void write_hottest() {
    if (!diagnosis_.hottest || top_ == 0) return;
    const Hottest& hottest = *diagnosis_.hottest;
    line("\n", fmt::format("Threads work for {} of CPU time, by {}{}.",
                           readable_duration(hottest.cpu_ns), counted(hottest.samples, "sample"),
                           hottest.samples < 100 ? ", which is too few for more than a hint" : ""));
    const auto write_spots = [&](const std::vector<HotSpot>& spots, const char* title) {
      if (spots.empty()) return;
      TextTable table(output_, {{"share"}, {"CPU time"}, {title, kName}});
      for (const HotSpot& spot : std::span(spots).first(std::min(top_, spots.size()))) {
        table.add({readable_share(spot.share), readable_duration(spot.cpu_ns),
                   printable(spot.source.empty() ? spot.function
                                                 : spot.source + " in " + spot.function)});
      }
      table.finish();
    };
    write_spots(hottest.functions, "hottest functions");
    write_spots(hottest.lines, "hottest lines");
  }

  void write_efficiency() {
    if (diagnosis_.basis == Basis::kNone) return;
    const auto& levels = diagnosis_.efficiency.levels;
    const bool is_hybrid = levels && levels->ranks != diagnosis_.efficiency.threads;
    std::string workers = diagnosis_.basis == Basis::kDevices ? "devices" : "threads";
    if (levels && !is_hybrid) workers = "ranks";
    out_ += '\n';
    TextTable table(output_, {{"parallel"},
                              {"load balance"},
                              {"communication", kNumber, 1},
                              {workers, kNumber, 3},
                              {"time"},
                              {"count", kNumber, 2},
                              {"efficiency of", kName}});
    const auto factors_row = [&](const Factors& factors, const auto&... rest) {
      table.add({readable_share(factors.parallel), readable_share(factors.load_balance),
                 readable_share(factors.communication), rest...});
    };
    const auto row = [&](const Efficiency& efficiency, uint64_t ns, const std::string& count,
                         const std::string& name) {
      factors_row(efficiency, fmt::format("{}", efficiency.threads), readable_duration(ns), count,
                  name);
      if (!is_hybrid || !efficiency.levels) return;
      factors_row(efficiency.levels->process, "", "", "",
                  (diagnosis_.job->uses_mpi ? "  MPI, on " : "  processes, on ") +
                      counted(efficiency.levels->ranks, "rank"));
      factors_row(efficiency.levels->thread, "", "", "", "  OpenMP");
    };
    row(diagnosis_.efficiency, diagnosis_.duration_ns, "", "the run");
    const auto listed =
        std::span(diagnosis_.regions).first(std::min(top_, diagnosis_.regions.size()));
    for (const RegionEfficiency& region : listed)
      row(region, region.total_ns, readable_count(region.count), printable(region.name));
    table.finish();
    if (const size_t rest = diagnosis_.regions.size() - listed.size(); rest != 0) {
      line("  ", fmt::format("... and {} more", readable_count(rest)));
    }
  }

  void write_job() {
    if (!diagnosis_.job) return;
    const Job& job = *diagnosis_.job;
    const Traffic& traffic = job.traffic;
    const bool has_messages = job.uses_mpi && job.is_traffic_known;
    if (has_messages) {
      line("\n",
           fmt::format("{} matched, {} unmatched and {} out of order; {} sent and {} received.",
                       counted(traffic.matched, "message"), readable_count(traffic.unmatched()),
                       readable_count(traffic.out_of_order), readable_bytes(traffic.bytes_sent),
                       readable_bytes(traffic.bytes_received)));
    }
    std::string text = counted(traffic.collectives + traffic.partial_collectives, "collective");
    if (traffic.partial_collectives != 0)
      text += fmt::format(", {} of them seen on only some of their ranks",
                          readable_count(traffic.partial_collectives));
    text += '.';
    if (!job.is_traffic_known)
      text =
          "Messages and collectives are unknown; `furrow summary --domain mpi` counts the calls.";
    if (job.init_ns != 0)
      text += fmt::format(
          " {} takes {}, which is not judged{}.", job.uses_mpi ? "MPI_Init" : "The rendezvous",
          readable_duration(job.init_ns), job.uses_mpi ? "" : ", nor is the time before it");
    line(has_messages ? "" : "\n", text);
  }

  void write_step() {
    constexpr size_t kMostListed = 8;
    if (!diagnosis_.step) return;
    const Step& step = *diagnosis_.step;
    if (step.is_marked && step.count <= kMostListed && step.series.size() == step.count) {
      line("\n", fmt::format("{}, marked by {}:", counted(step.count, "step"), shown(step.name)));
      for (const Step::Point& point : step.series)
        line("  ", fmt::format("step {} takes {}", point.index, readable_duration(point.mean_ns)));
    } else {
      const bool is_ended = step.training && step.training->is_ended_by_name;
      line("\n", fmt::format("{} with a median of {}, each {} {}.", counted(step.count, "step"),
                             readable_duration(step.median_ns),
                             step.is_marked ? "marked by"
                             : is_ended     ? "ending with"
                                            : "starting at",
                             shown(step.name)));
      if (step.outliers.empty() && !step.drift)
        line("  ", "None is an outlier, and they do not drift.");
    }
    for (const std::string& remark : step.remarks) line("  ", remark);
    if (step.is_marked && !diagnosis_.devices.empty())
      line("  ",
           "These are the host's times. A device may run a step's work later, and for longer.");
    if (step.training) write_step_parts(step, output_);
  }

  void write_overhead() {
    const Overhead& overhead = diagnosis_.overhead;
    std::string text = fmt::format(
        "Furrow cost about {}: {} for {}, {}{} to start in processes and threads",
        readable_duration(overhead.recording_ns + overhead.waiting_ns),
        readable_duration(overhead.recording_ns - overhead.sampling_ns - overhead.processes_ns -
                          overhead.launch_ns),
        counted(overhead.events, "event"),
        overhead.samples == 0 ? ""
                              : fmt::format("{} for {}, ", readable_duration(overhead.sampling_ns),
                                            counted(overhead.samples, "sample")),
        readable_duration(overhead.processes_ns));
    if (overhead.launch_ns != 0)
      text +=
          fmt::format(", {} before and after the program", readable_duration(overhead.launch_ns));
    if (overhead.waiting_ns != 0)
      text +=
          fmt::format(", {} of waiting for its collector", readable_duration(overhead.waiting_ns));
    text += fmt::format(". That is {} of the run on the thread that paid most.",
                        readable_share(overhead.share));
    if (overhead.collector_ns)
      text += fmt::format(" Its collector{} used {} of CPU time.",
                          trace_.samples == 0 ? "" : " and sampler",
                          readable_duration(*overhead.collector_ns));
    line("\n", text);
  }

  const trace::Trace& trace_;
  const Diagnosis& diagnosis_;
  size_t top_;
  Output& output_;
  std::string& out_ = output_.buffer();
};

}  // namespace

std::vector<std::string> stack_lines(const Finding& finding) {
  constexpr size_t kMostFrames = 12;
  constexpr size_t kMostInner = 3;  // of those that the program has called
  std::vector<std::string> lines;
  for (const auto& [who, frames] : finding.stacks) {
    lines.push_back(who);
    const auto own = static_cast<size_t>(
        std::ranges::find(frames, trace::Layer::kProgram, &trace::Place::layer) - frames.begin());
    const size_t first = own == frames.size() ? 0 : saturating_sub(own, kMostInner);
    const size_t end = std::min(frames.size(), first + kMostFrames);
    if (first != 0) lines.emplace_back("  ...");
    for (const trace::Place& frame : std::span(frames).subspan(first, end - first)) {
      lines.push_back("  " + shortened(Function::at(frame).name, 200) +
                      (frame.file.empty() ? "" : " (" + frame.source() + ")"));
    }
    if (end != frames.size()) lines.emplace_back("  ...");
  }
  return lines;
}

void write_diagnosis_text(const trace::Trace& trace, const Diagnosis& diagnosis, size_t top,
                          Output& output) {
  DiagnosisText(trace, diagnosis, top, output).write();
}

}  // namespace furrow::output
