#include <fmt/format.h>

#include "base/text.h"
#include "output/export/event_rows.h"
#include "output/export/formats.h"

namespace furrow::output {
namespace {

class CsvFormat {
 public:
  static constexpr std::string_view kHeading =
      "type,domain,name,op,pid,tid,thread,device,queue,"
      "start_ns,end_ns,duration_ns,self_ns,depth,unfinished,correlation,args";

  static constexpr std::string_view kQuote = R"("")";

  CsvFormat(TextSink& out, bool has_ranks) : out_(out), has_ranks_(has_ranks) {}

  void write_heading() { out_ << kHeading << std::string_view(has_ranks_ ? ",rank\n" : "\n"); }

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
    if (has_ranks_) out_ << ',';
    if (const Rank rank = row.thread.process->rank; rank.is_known()) out_ << uint64_t{rank.number};
    out_ << '\n';
  }

 private:
  TextSink& out_;
  bool has_ranks_;
};

}  // namespace

void write_csv(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
               const trace::Progress& progress) {
  TextSink out(output);
  CsvFormat format(out, trace.ranks != 0);
  if (writers.is_first()) format.write_heading();
  write_rows(trace, format, progress);
  out.flush();
}

}  // namespace furrow::output
