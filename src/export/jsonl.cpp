#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/text.h"
#include "export/formats.h"
#include "trace/replay.h"

namespace furrow::exporting {
namespace {

using trace::Ending;
using trace::Event;
using trace::Range;
using trace::Thread;

class JsonlWriter {
 public:
  explicit JsonlWriter(Output& output) : output_(output), out_(output.buffer()) {}

  void thread(const Thread& thread) {
    out_ += R"({"type":"thread")";
    text(R"(,"name":)", thread.name);
    ids(thread);
    text(R"(,"process":)", thread.process->name());
    device(thread);
    end_line();
  }

  void next_chunk(const Thread& /*thread*/) {}
  void begin(const Thread& /*thread*/, Range& /*range*/, const Range* /*parent*/) {}

  void end(const Thread& thread, const Range& range, Ending ending, size_t depth) {
    event(R"({"type":"range")", thread, range, ending);
    number(R"(,"depth":)", depth);
    end_line();
  }

  void span(const Thread& thread, const Event& span, Ending ending) {
    event(R"({"type":"range")", thread, span, ending);
    end_line();
  }

  void mark(const Thread& thread, const Event& mark) {
    event(R"({"type":"mark")", thread, mark, {mark.start_ns, false});
    end_line();
  }

  void counter(const Thread& thread, const Event& sample) {
    event(R"({"type":"counter")", thread, sample, {sample.start_ns, false});
    end_line();
  }

 private:
  void text(std::string_view key, std::string_view value) {
    out_ += key;
    append_json_string(out_, value);
  }

  template <typename Integer>
  void number(std::string_view key, Integer value) {
    const fmt::format_int digits(value);
    out_.append(key).append(digits.data(), digits.size());
  }

  void ids(const Thread& thread) {
    number(R"(,"pid":)", thread.process->pid);
    number(R"(,"tid":)", thread.tid);
  }

  void device(const Thread& thread) {
    if (thread.track.kind != trace::TrackKind::kThread)
      number(R"(,"device":)", thread.track.device);
    if (thread.track.kind == trace::TrackKind::kQueue) number(R"(,"queue":)", thread.track.queue);
  }

  void event(std::string_view opening, const Thread& thread, const Event& event, Ending ending) {
    const trace::OperationInfo& operation = *event.label->operation;
    out_ += opening;
    text(R"(,"domain":)", operation.domain);
    text(R"(,"name":)", event.label->name);
    text(R"(,"op":)", operation.op);
    ids(thread);
    number(R"(,"start_ns":)", event.start_ns);
    number(R"(,"end_ns":)", ending.ns);
    if (ending.unfinished) out_ += R"(,"unfinished":true)";
    device(thread);
    if (const uint64_t id = event.correlation(); id != 0) number(R"(,"correlation":)", id);
    args(*event.label, event.args, ending.unfinished);
  }

  void real(double value) {
    if (!std::isfinite(value))
      return text(":", fmt::format("{}", value));  // JSON has no such number
    out_ += fmt::format(":{}", value);
  }

  void args(const trace::Label& label, const uint64_t* values, bool is_unfinished) {
    const trace::OperationInfo& operation = *label.operation;
    std::string_view separator = R"(,"args":{)";
    if (!operation.kind.empty()) {
      out_ += std::exchange(separator, ",");
      text(R"("kind":)", operation.kind);
    }
    for (const auto& [key, value] : label.tags) {
      text(std::exchange(separator, ","), key);
      text(":", value);
    }
    for (const trace::OperationInfo::Arg& arg : operation.args) {
      const uint64_t value = *values++;
      if (arg.type == ArgType::kCorrelation || (is_unfinished && arg.name == kResultArg)) continue;
      text(std::exchange(separator, ","), arg.name);
      if (arg.type == ArgType::kAddress) {
        text(":", fmt::format("{:#x}", value));  // as a number, many readers would round it
      } else if (arg.type == ArgType::kReal) {
        real(std::bit_cast<double>(value));
      } else if (arg.type == ArgType::kSigned) {
        number(":", static_cast<int64_t>(value));
      } else {
        number(":", value);
      }
    }
    if (separator == ",") out_ += '}';
  }

  void end_line() {
    out_ += "}\n";
    output_.drain();
  }

  Output& output_;
  std::string& out_;
};

}  // namespace

void write_jsonl(trace::Trace& trace, Output& output, const trace::Progress& progress) {
  JsonlWriter writer(output);
  for (const Thread& thread : trace.threads) {
    if (trace.filter.keeps(thread)) writer.thread(thread);
  }
  trace::replay(trace, writer, progress);
}

}  // namespace furrow::exporting
