// Chrome's trace events, as one JSON object.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/lists.h"
#include "base/text.h"
#include "output/export/event_rows.h"
#include "output/export/formats.h"
#include "output/json_writer.h"
#include "output/viewer_ids.h"
#include "trace/read/known_names.h"

namespace furrow::output {
namespace {

// Members for `furrow import`, as far as the name does not imply them. Viewers ignore them.
std::string meaning_of(const trace::Label& label) {
  const std::string& op = label.operation->op;
  std::string members = op == label.name ? "" : R"("op":)" + json_string(op) + ',';
  trace::OperationInfo implied = *label.operation;
  trace::infer_role(label, implied);
  if (implied.role != label.role() || implied.detail != label.detail()) {
    members += fmt::format(R"("role":[{},{}],)", static_cast<int>(label.role()),
                           static_cast<int>(label.detail()));
  }
  return members;
}

class ChromeFormat {
 public:
  static constexpr std::string_view kQuote = "\"";

  ChromeFormat(const trace::Trace& trace, TextSink& out)
      : ids_(trace), origin_ns_(trace.start_ns), out_(out), last_ids_(trace.processes.size()) {}

  void write_heading(const trace::Trace& trace) {
    out_ << fmt::format(
        R"({{"displayTimeUnit":"ns","otherData":{{"command":{},"words":[{}],"start_ns":{},)"
        R"("duration_ns":{}}},"traceEvents":[)",
        json_string(shell_command(trace.run.command)),
        fmt::join(list_of<std::string>(trace.run.command, json_string), ","), origin_ns_,
        trace.run.duration_ns);
    for (const trace::Process& process : trace.processes) {
      if (!process.has_thread_in(trace.filter)) continue;
      write_name("process_name", ids_.pid(process), 0, title_of(process));
      for (const trace::Thread* thread : process.threads) {
        if (trace.filter.keeps(*thread))
          write_name("thread_name", ids_.pid(process), ids_.tid(*thread), thread->name);
      }
    }
  }

  [[nodiscard]] std::string fixed(const trace::Thread& thread, const trace::Label& label) const {
    return fmt::format(",\n{{\"name\":{},\"cat\":{},{}\"pid\":{},\"tid\":{},\"ts\":",
                       json_string(label.name), json_string(label.operation->domain),
                       meaning_of(label), ids_.pid(*thread.process), ids_.tid(thread));
  }

  void write(const EventRow& row) {
    const Shape shape = row.event.label->shape;
    start(row, row.event.start_ns);
    if (shape == Shape::kCounter) return write_counter(row.event);
    // Complete events must nest, and asynchronous ones need not.
    const bool is_async = shape != Shape::kMark && (!row.depth || row.thread.has_crossing);
    const uint64_t id = is_async ? own_id(row, ++last_ids_[row.thread.process->index]) : 0;
    if (shape == Shape::kMark) {
      out_ << R"(,"ph":"i","s":"t")";
    } else if (is_async) {
      out_ << R"(,"ph":"b","id":)" << id;
      if (row.depth) out_ << R"(,"nests":true)";
    } else {
      out_ << R"(,"ph":"X","dur":)";
      write_microseconds(row.ending.ns - row.event.start_ns);
      write_flow(row);
    }
    write_args(row);
    if (row.mpi.has_flow()) write_message(row);
    if (!is_async) return;
    start(row, row.ending.ns);
    out_ << R"(,"ph":"e","id":)" << id << '}';
  }

 private:
  static uint64_t own_id(const EventRow& row, uint64_t id) {
    constexpr int kIdBits = 40;  // the rest keeps the processes apart
    return (row.thread.process->index << kIdBits) + id;
  }

  void write_name(std::string_view what, uint32_t pid, uint32_t tid, const std::string& name) {
    out_ << std::exchange(separator_, ",")
         << fmt::format(
                "\n{{\"name\":\"{}\",\"ph\":\"M\",\"pid\":{},\"tid\":{},\"args\":{{\"name\":{}}}}}",
                what, pid, tid, json_string(name));
  }

  // From the start of the recording, so that a double keeps the nanoseconds.
  void start(const EventRow& row, uint64_t ns) {
    out_ << row.fixed;
    write_microseconds(ns - std::min(ns, origin_ns_));
  }

  void write_microseconds(uint64_t ns) {
    const auto digit = [ns](uint64_t unit) { return static_cast<char>('0' + ns / unit % 10); };
    const std::array fraction = {'.', digit(100), digit(10), digit(1)};
    out_ << ns / 1000 << std::string_view(fraction.data(), fraction.size());
  }

  void write_counter(const trace::Event& sample) {
    const ArgType type = sample.label->operation->args[0].type;
    const auto real = std::bit_cast<double>(sample.args[0]);
    out_ << R"(,"ph":"C","args":{"value":)";
    if (type == ArgType::kReal) {
      out_ << (std::isfinite(real) ? fmt::format("{}", real) : "null");
    } else if (type == ArgType::kSigned) {
      out_ << static_cast<int64_t>(sample.args[0]);
    } else {
      out_ << sample.args[0];
    }
    out_ << "}}";
  }

  void write_flow(const EventRow& row) {
    const uint64_t id = row.event.correlation();
    if (id == 0 || is_memory_change(row.event.label->role())) return;
    out_ << R"(,"bind_id":)" << own_id(row, id)
         << (row.thread.is_device() ? std::string_view(R"(,"flow_in":true)")
                                    : R"(,"flow_out":true)");
  }

  // It binds to the call around it. Both ends need one name, and an id that a double need not hold.
  void write_message(const EventRow& row) {
    out_ << ",\n"
            R"({"name":"message","cat":"mpi","pid":)"
         << uint64_t{ids_.pid(*row.thread.process)} << R"(,"tid":)"
         << uint64_t{ids_.tid(row.thread)} << R"(,"ts":)";
    write_microseconds(row.event.start_ns - std::min(row.event.start_ns, origin_ns_));
    out_ << (row.mpi.role() == Role::kSend ? std::string_view(R"(,"ph":"s")")
                                           : R"(,"ph":"f","bp":"e")")
         << R"(,"id":")" << row.mpi.message(row.thread, row.event.args).hash() << R"("})";
  }

  void write_args(const EventRow& row) {
    const uint64_t id = row.event.correlation();
    const std::string_view members =
        row.args.empty() ? "" : row.args.substr(1, row.args.size() - 2);
    if (!members.empty() || id != 0 || row.ending.unfinished) {
      std::string_view comma = members.empty() ? "" : ",";
      out_ << R"(,"args":{)" << members;
      if (id != 0) out_ << std::exchange(comma, ",") << R"("correlation":)" << id;
      if (row.ending.unfinished) out_ << comma << R"("unfinished":true)";
      out_ << '}';
    }
    out_ << '}';
  }

  ViewerIds ids_;
  uint64_t origin_ns_;
  TextSink& out_;
  std::string_view separator_;
  std::vector<uint64_t> last_ids_;  // by process
};

}  // namespace

void write_chrome(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
                  const trace::Progress& progress) {
  TextSink out(output);
  ChromeFormat format(trace, out);
  if (writers.is_first()) format.write_heading(trace);
  write_rows(trace, format, progress);
  if (writers.is_last()) out << "\n]}\n";
  out.flush();
}

}  // namespace furrow::output
