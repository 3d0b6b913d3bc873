#include <fmt/format.h>

#include "base/text.h"
#include "export/event_rows.h"
#include "export/formats.h"

namespace furrow::exporting {
namespace {

class JsonlFormat {
 public:
  static constexpr std::string_view kQuote = "\"";

  explicit JsonlFormat(TextSink& out) : out_(out) {}

  void thread(const trace::Thread& thread) {
    out_ << fmt::format(R"({{"type":"thread","name":{}{},"process":{}}})", json_string(thread.name),
                        place_of(thread), json_string(thread.process->name()))
         << '\n';
  }

  static std::string fixed(const trace::Thread& thread, const trace::Label& label) {
    return fmt::format(R"({{"type":"{}","domain":{},"name":{},"op":{}{},"start_ns":)",
                       type_of(label), json_string(label.operation->domain),
                       json_string(label.name), json_string(label.operation->op), place_of(thread));
  }

  void write(const EventRow& row) {
    out_ << row.fixed << row.event.start_ns << R"(,"end_ns":)" << row.ending.ns;
    if (row.ending.unfinished) out_ << R"(,"unfinished":true)";
    if (const uint64_t id = row.event.correlation(); id != 0) out_ << R"(,"correlation":)" << id;
    if (!row.args.empty()) out_ << R"(,"args":)" << row.args;
    if (row.depth) out_ << R"(,"depth":)" << *row.depth;
    out_ << "}\n";
  }

 private:
  static std::string place_of(const trace::Thread& thread) {
    std::string members = fmt::format(R"(,"pid":{},"tid":{})", thread.process->pid, thread.tid);
    if (thread.track.kind != trace::TrackKind::kThread)
      members += fmt::format(R"(,"device":{})", thread.track.device);
    if (thread.track.kind == trace::TrackKind::kQueue)
      members += fmt::format(R"(,"queue":{})", thread.track.queue);
    return members;
  }

  TextSink& out_;
};

}  // namespace

void write_jsonl(trace::Trace& trace, Output& output, const trace::Progress& progress) {
  TextSink out(output);
  JsonlFormat format(out);
  for (const trace::Thread& thread : trace.threads) {
    if (trace.filter.keeps(thread)) format.thread(thread);
  }
  write_rows(trace, format, progress);
  out.flush();
}

}  // namespace furrow::exporting
