#include <fmt/format.h>

#include "base/text.h"
#include "export/event_rows.h"
#include "export/formats.h"

namespace furrow::exporting {
namespace {

class CsvFormat {
 public:
  static constexpr std::string_view kHeading =
      "type,domain,name,op,pid,tid,thread,device,queue,"
      "start_ns,end_ns,duration_ns,self_ns,depth,unfinished,correlation,args\n";

  static constexpr std::string_view kQuote = R"("")";

  explicit CsvFormat(TextSink& out) : out_(out) {}

  static std::string fixed(const trace::Thread& thread, const trace::Label& label) {
    const trace::TrackId& track = thread.track;
    return fmt::format("{},{},{},{},{},{},{},{},{},", type_of(label),
                       csv_field(label.operation->domain), csv_field(label.name),
                       csv_field(label.operation->op), thread.process->pid, thread.tid,
                       csv_field(thread.name),
                       track.kind == trace::TrackKind::kThread ? "" : std::to_string(track.device),
                       track.kind == trace::TrackKind::kQueue ? std::to_string(track.queue) : "");
  }

  void write(const EventRow& row) {
    const uint64_t start_ns = row.event.start_ns;
    out_ << row.fixed << start_ns << ',' << row.ending.ns << ',' << row.ending.ns - start_ns << ','
         << row.self_ns << ',';
    if (row.depth) out_ << *row.depth;
    out_ << (row.ending.unfinished ? std::string_view(",true,") : ",false,");
    if (const uint64_t id = row.event.correlation(); id != 0) out_ << id;
    out_ << ',';
    if (!row.args.empty()) out_ << '"' << row.args << '"';
    out_ << '\n';
  }

 private:
  TextSink& out_;
};

}  // namespace

void write_csv(trace::Trace& trace, Output& output, const trace::Progress& progress) {
  TextSink out(output);
  CsvFormat format(out);
  out << CsvFormat::kHeading;
  write_rows(trace, format, progress);
  out.flush();
}

}  // namespace furrow::exporting
