#include <bit>
#include <deque>
#include <protozero/pbf_writer.hpp>

#include "analysis/reading.h"
#include "output/export/formats.h"
#include "output/export/perfetto/samples.h"
#include "output/export/perfetto/sequence.h"
#include "output/export/perfetto/tracks.h"
#include "trace/read/replay.h"

namespace furrow::output {
namespace perfetto {
namespace {

using interned::Table;
using trace::Ending;
using trace::Event;
using trace::Range;
using trace::Thread;

uint32_t field_for(ArgType type) {
  if (type == ArgType::kAddress) return annotation::kPointer;
  return type == ArgType::kSigned ? annotation::kSigned : annotation::kUnsigned;
}

class Writer : public analysis::MpiMarkConsumer {
 public:
  Writer(Sequence& sequence, Tracks& tracks) : sequence_(sequence), tracks_(tracks) {}

  void next_chunk(const Thread& thread) {
    MpiMarkConsumer::next_chunk(thread);
    begins_.clear();
    sequence_.forget_strings_if_many();
  }

  void begin(const Thread& thread, Range& range, const Range* /*parent*/) {
    // Most ranges have no arguments, and so repeat the same packet but for the time.
    const auto* known = static_cast<const Begin*>(range.label->memo);
    if (known == nullptr) {
      const uint64_t track = tracks_.for_range(thread, *range.label);
      known = &begins_.emplace_back(
          Begin{&end_for(track), track, opening(event::Type::kBegin, track, thread, range)});
      range.label->memo = &begins_.back();
    }
    range.memo = known->end;
    sequence_.write_event(range.start_ns,
                          range.label->arg_count == 0
                              ? known->packet
                              : opening(event::Type::kBegin, known->track, thread, range));
  }

  void end(const Thread& /*thread*/, const Range& range, Ending ending, size_t /*depth*/) {
    const End& end = *static_cast<const End*>(range.memo);
    const bool is_plain = !ending.unfinished && !range.label->has_result;
    sequence_.write_event(ending.ns,
                          is_plain ? end.packet : closing(end.track, ending.unfinished, &range));
  }

  void span(const Thread& thread, const Event& span, Ending ending) {
    const uint64_t track =
        tracks_.for_span(thread, span.label->operation->domain, span.start_ns, ending.ns);
    sequence_.write_event(span.start_ns, opening(event::Type::kBegin, track, thread, span));
    sequence_.write_event(ending.ns, closing(track, ending.unfinished));
  }

  void mark(const Thread& thread, const Event& mark) {
    const uint64_t track = tracks_.for_range(thread, *mark.label);
    sequence_.write_event(mark.start_ns, opening(event::Type::kInstant, track, thread, mark));
  }

  void counter(const Thread& thread, const Event& sample) {
    protozero::pbf_writer writer =
        start_event(event_, event::Type::kCounter, tracks_.for_counter(thread, *sample.label));
    const ArgType type = sample.label->operation->args[0].type;
    const uint64_t bits = sample.args[0];
    if (type == ArgType::kReal) {
      writer.add_double(event::kRealCounterValue, std::bit_cast<double>(bits));
    } else if (type == ArgType::kSigned || bits <= INT64_MAX) {
      writer.add_uint64(event::kCounterValue, bits);
    } else {
      writer.add_double(event::kRealCounterValue, static_cast<double>(bits));
    }
    sequence_.prepare_event(event_, packet_);
    sequence_.write_event(sample.start_ns, packet_);
  }

 private:
  struct End {
    uint64_t track;
    std::string packet;
  };

  struct Begin {
    End* end;
    uint64_t track;
    std::string packet;
  };

  End& end_for(uint64_t track) {
    End& end = ends_[track];
    if (end.packet.empty()) end = {track, closing(track, false)};
    return end;
  }

  protozero::pbf_writer annotate(protozero::pbf_writer& event, const std::string& name) {
    protozero::pbf_writer writer(event, event::kAnnotations);
    writer.add_uint64(annotation::kNameIid, sequence_.intern(Table::kAnnotationNames, name));
    return writer;
  }

  void add_arg(protozero::pbf_writer& event, const trace::OperationInfo::Arg& arg, uint64_t value) {
    if (arg.type == ArgType::kReal) {
      annotate(event, arg.name).add_fixed64(annotation::kReal, value);
    } else {
      annotate(event, arg.name).add_uint64(field_for(arg.type), value);
    }
  }

  // An allocation lies inside its call, and needs no arrow.
  static bool can_have_flow(const trace::OperationInfo& operation) {
    return !is_memory_change(operation.role);
  }

  // This and `closing` return a packet that is valid until either is called again.
  const std::string& opening(event::Type type, uint64_t track, const Thread& thread,
                             const Event& from) {
    const trace::OperationInfo& operation = *from.label->operation;
    protozero::pbf_writer writer = start_event(event_, type, track);
    writer.add_uint64(event::kCategoryIids, sequence_.intern(Table::kCategories, operation.domain));
    writer.add_uint64(event::kNameIid, sequence_.intern(Table::kEventNames, from.label->name));
    if (!operation.kind.empty())
      annotate(writer, "kind").add_string(annotation::kString, operation.kind);
    for (const auto& [key, text] : from.label->tags) {
      annotate(writer, key).add_string(annotation::kString, text);
    }
    for (size_t at = 0; at < operation.args.size() - (from.label->has_result ? 1 : 0); ++at) {
      const bool is_correlation = at == from.label->correlation_at;
      const uint64_t value = from.args[at];
      if (is_correlation && value == 0) continue;
      add_arg(writer, operation.args[at], value);
      if (operation.args[at].type == ArgType::kLink ||
          (is_correlation && can_have_flow(operation))) {
        constexpr int kLinkBits = 44;  // the rest keeps the processes and the two types apart
        const uint64_t space = thread.process->index << kLinkBits | uint64_t{is_correlation} << 63;
        writer.add_fixed64(event::kFlowIds, space + value);
      }
    }
    if (type == event::Type::kInstant) add_message(writer, thread, from);
    sequence_.prepare_event(event_, packet_);
    return packet_;
  }

  void add_message(protozero::pbf_writer& event, const Thread& thread, const Event& mark) {
    const trace::MpiMark& mpi = mpi_mark_of(*mark.label);
    if (!mpi.has_flow()) return;
    event.add_fixed64(mpi.role() == Role::kSend ? event::kFlowIds : event::kTerminatingFlowIds,
                      mpi.message(thread, mark.args).hash());
  }

  const std::string& closing(uint64_t track, bool unfinished, const Range* range = nullptr) {
    protozero::pbf_writer writer = start_event(event_, event::Type::kEnd, track);
    if (unfinished) annotate(writer, "unfinished").add_bool(annotation::kBool, true);
    if (!unfinished && range != nullptr && range->label->has_result) {
      add_arg(writer, range->label->operation->args.back(),
              range->args[range->label->arg_count - 1]);
    }
    sequence_.prepare_event(event_, packet_);
    return packet_;
  }

  Sequence& sequence_;
  Tracks& tracks_;
  std::deque<Begin> begins_;                // for the labels of this chunk
  std::unordered_map<uint64_t, End> ends_;  // by track
  std::string event_;
  std::string packet_;
};

}  // namespace
}  // namespace perfetto

void write_perfetto(cluster::RankGroup& /*writers*/, trace::Trace& trace, Output& output,
                    const trace::Progress& progress) {
  perfetto::Sequence sequence(output, static_cast<uint32_t>(trace.reader) + 1);
  perfetto::Tracks tracks(trace, sequence);
  perfetto::Writer writer(sequence, tracks);
  trace::replay(trace, writer, progress);
  perfetto::write_samples(trace, sequence, tracks);
}

}  // namespace furrow::output
