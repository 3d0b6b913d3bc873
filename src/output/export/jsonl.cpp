#include <fmt/format.h>

#include "output/export/event_rows.h"
#include "output/export/formats.h"
#include "output/export/messages.h"
#include "output/json_writer.h"

namespace furrow::output {
namespace {

class JsonlFormat {
 public:
  static constexpr std::string_view kQuote = "\"";

  explicit JsonlFormat(TextSink& out) : out_(out) {}

  void thread(const trace::Thread& thread) {
    out_ << fmt::format(R"({{"type":"thread","name":{}{},"process":{}}})", json_string(thread.name),
                        ids_of(thread), json_string(thread.process->name()))
         << '\n';
  }

  static std::string fixed(const trace::Thread& thread, const trace::Label& label) {
    return fmt::format(R"({{"type":"{}","domain":{},"name":{},"op":{}{},"start_ns":)",
                       type_of(label), json_string(label.operation->domain),
                       json_string(label.name), json_string(label.operation->op), ids_of(thread));
  }

  void write(const EventRow& row) {
    out_ << row.fixed << row.event.start_ns << R"(,"end_ns":)" << row.ending.ns;
    if (row.ending.unfinished) out_ << R"(,"unfinished":true)";
    if (const uint64_t id = row.event.correlation(); id != 0) out_ << R"(,"correlation":)" << id;
    if (!row.args.empty()) out_ << R"(,"args":)" << row.args;
    if (row.depth) out_ << R"(,"depth":)" << *row.depth;
    out_ << "}\n";
  }

  void flow(const Message& message) {
    if (sender_ != message.sent.thread) sender_ids_ = ids_of(*message.sent.thread);
    sender_ = message.sent.thread;
    out_ << R"({"type":"flow","domain":"mpi","name":"message","op":"message")" << sender_ids_
         << R"(,"start_ns":)" << message.sent.ns << R"(,"end_ns":)" << message.received.ns
         << R"(,"args":{"bytes":)" << message.bytes << R"(,"peer":)"
         << uint64_t{message.name.receiver} << R"(,"peer_tid":)"
         << uint64_t{message.received.thread->tid} << R"(,"tag":)" << message.name.tag
         << R"(,"communicator":)" << message.name.communicator << R"(,"sequence":)"
         << message.name.sequence << "}}\n";
  }

 private:
  static std::string ids_of(const trace::Thread& thread) {
    std::string members = fmt::format(R"(,"pid":{},"tid":{})", thread.process->pid, thread.tid);
    if (thread.process->rank.is_known())
      members += fmt::format(R"(,"rank":{})", thread.process->rank.number);
    if (thread.track.kind != trace::TrackKind::kThread)
      members += fmt::format(R"(,"device":{})", thread.track.device);
    if (thread.track.kind == trace::TrackKind::kQueue)
      members += fmt::format(R"(,"queue":{})", thread.track.queue);
    return members;
  }

  TextSink& out_;
  const trace::Thread* sender_ = nullptr;  // of the last flow
  std::string sender_ids_;
};

}  // namespace

void write_jsonl(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
                 const trace::Progress& progress) {
  TextSink out(output);
  JsonlFormat format(out);
  for (const trace::Thread& thread : trace.threads) {
    if (writers.is_first() && trace.filter.keeps(thread)) format.thread(thread);
  }
  write_rows(trace, format, progress);
  for_each_message(writers, trace, [&](const Message& message) { format.flow(message); });
  out.flush();
}

}  // namespace furrow::output
