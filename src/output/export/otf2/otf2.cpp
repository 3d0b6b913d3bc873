#include "base/text.h"
#include "output/export/formats.h"
#include "output/export/otf2/communicators.h"
#include "output/export/otf2/locations.h"
#include "output/staged.h"
#include "trace/read/replay.h"

namespace furrow::output {
namespace otf2 {
namespace {

using trace::Ending;
using trace::Event;
using trace::Range;
using trace::Thread;

class Writer {
 public:
  Writer(const trace::Trace& trace, const Archive& archive) : trace_(trace), archive_(archive) {}

  void next_chunk(const Thread& /*thread*/) {}

  void begin(const Thread& thread, Range& range, const Range* /*parent*/) {
    Timeline& timeline = locations_.for_range(thread, definitions_.describe(*range.label));
    range.memo = &timeline;
    enter(timeline, range);
  }

  void end(const Thread& /*thread*/, const Range& range, Ending ending, size_t /*depth*/) {
    leave(*static_cast<Timeline*>(range.memo), range, ending);
  }

  void span(const Thread& thread, const Event& span, Ending ending) {
    Timeline& lane =
        locations_.for_span(thread, definitions_.describe(*span.label), span.start_ns, ending.ns);
    enter(lane, span);
    leave(lane, span, ending);
  }

  void mark(const Thread& thread, const Event& mark) {
    const Description& description = definitions_.describe(*mark.label);
    Timeline& timeline = locations_.for_range(thread, description);
    if (description.mpi.is_of_request() && add_request_record(timeline, description, mark)) return;
    if (description.mpi.is_traffic() && add_mpi_record(thread, timeline, description, mark)) return;
    enter(timeline, mark);
    leave(timeline, mark, {mark.start_ns, false});
  }

  void counter(const Thread& thread, const Event& sample) {
    timelines_.add(locations_.of_thread(thread), Step::kSample, sample.start_ns,
                   definitions_.describe(*sample.label), {sample.args, 1});
  }

  void finish() {
    auto [from_ns, to_ns] = trace_.period();
    from_ns = std::min(from_ns, timelines_.first_ns());
    const std::vector<uint64_t> world =
        communicators_.is_empty() ? std::vector<uint64_t>() : locations_.of_all_ranks();
    for (const Timeline& timeline : locations_.all()) to_ns = std::max(to_ns, timeline.last_ns);
    locations_.finish(timelines_, to_ns - from_ns);

    constexpr size_t kMostLetters = 4096;
    OTF2_Archive_SetMachineName(archive_.get(), trace_.run.host.c_str());
    OTF2_Archive_SetDescription(archive_.get(),
                                shortened(shell_command(trace_.run.command), kMostLetters).c_str());
    OTF2_GlobalDefWriter* writer = OTF2_Archive_GetGlobalDefWriter(archive_.get());
    constexpr uint64_t kTicksPerSecond = 1'000'000'000;
    OTF2_GlobalDefWriter_WriteClockProperties(writer, kTicksPerSecond, from_ns, to_ns - from_ns,
                                              trace_.run.unix_time_ns + from_ns - trace_.start_ns);
    definitions_.settle_paradigms();
    definitions_.write_strings(writer);
    locations_.write(writer);
    communicators_.write(writer, world, definitions_.write_the_rest(writer));
  }

 private:
  // This and `add_request_record` return false where OTF2 has no record for the mark.
  bool add_mpi_record(const Thread& thread, Timeline& timeline, const Description& description,
                      const Event& mark) {
    using enum Role;
    using Arg = trace::MpiMark::Arg;
    const auto get = [&](Arg arg) { return description.mpi.get(arg, mark.args); };
    const uint32_t rank = world_rank(*thread.process);
    locations_.stand_for(rank, timeline);
    if (description.mpi.role() == kCommunicator) {
      communicators_.add_member(get(Arg::kCommunicator), get(Arg::kRank), rank);
      return false;
    }

    const uint64_t communicator = communicators_.id_of(get(Arg::kCommunicator));
    if (description.mpi.role() == kCollective) {
      // As a rule, the last event here is the start of its call.
      timelines_.add(timeline, Step::kCollectiveBegin,
                     timeline.events == 0 ? mark.start_ns : timeline.last_ns, description);
      timelines_.add(
          timeline, Step::kCollectiveEnd, mark.start_ns, description,
          std::array{communicator, get(Arg::kRoot), get(Arg::kBytes), get(Arg::kReceivedBytes)},
          mark);
      return true;
    }
    if (get(Arg::kPeer) >= std::max(trace_.ranks, 1U)) return false;  // it is of another job
    const std::array message = {get(Arg::kPeer), communicator, get(Arg::kTag), get(Arg::kBytes)};
    if (description.mpi.role() == kUnsent) {
      timeline.take_back_send(message);
    } else {
      add_message(timeline, description, mark, message);
    }
    return true;
  }

  void add_message(Timeline& timeline, const Description& description, const Event& mark,
                   const std::array<uint64_t, 4>& message) {
    const bool is_send = description.mpi.role() == Role::kSend;
    const uint64_t request = description.mpi.get(trace::MpiMark::Arg::kRequest, mark.args);
    if (request == 0) {
      return timelines_.add(timeline, is_send ? Step::kSend : Step::kReceive, mark.start_ns,
                            description, message, mark);
    }
    if (is_send) {
      open_requests_[{timeline.location, request}] = Step::kIsend;
    } else if (open_requests_.erase({timeline.location, request}) == 0) {
      // It was posted on another thread, or before the part that is read.
      timelines_.add(timeline, Step::kIrecvRequest, mark.start_ns, description, {&request, 1},
                     mark);
    }
    timelines_.add(timeline, is_send ? Step::kIsend : Step::kIrecv, mark.start_ns, description,
                   std::array{message[0], message[1], message[2], message[3], request}, mark);
  }

  // In OTF2 a request belongs to its location, so only one that began there can end there.
  bool add_request_record(Timeline& timeline, const Description& description, const Event& mark) {
    using enum Role;
    const uint64_t request = description.mpi.get(trace::MpiMark::Arg::kRequest, mark.args);
    const auto add = [&](Step step) {
      timelines_.add(timeline, step, mark.start_ns, description, {&request, 1}, mark);
      return true;
    };
    if (description.mpi.role() == kPost) {
      open_requests_[{timeline.location, request}] = Step::kIrecvRequest;
      return add(Step::kIrecvRequest);
    }
    const auto open = open_requests_.extract({timeline.location, request});
    if (open.empty()) return false;
    if (mark.arg("cancelled") != 0) return add(Step::kCancelled);
    return open.mapped() == Step::kIsend && add(Step::kIsendComplete);
  }

  void enter(Timeline& timeline, const Event& event) {
    timelines_.add(timeline, Step::kEnter, event.start_ns, definitions_.describe(*event.label),
                   {event.args, event.label->arg_count});
  }

  void leave(Timeline& timeline, const Event& event, Ending ending) {
    const Description& description = definitions_.describe(*event.label);
    if (description.has_result && !ending.unfinished) {
      timelines_.add(timeline, Step::kLeaveWithResult, ending.ns, description,
                     {event.args + event.label->arg_count - 1, 1});
    } else {
      timelines_.add(timeline, ending.unfinished ? Step::kLeaveUnfinished : Step::kLeave, ending.ns,
                     description);
    }
  }

  const trace::Trace& trace_;
  const Archive& archive_;
  std::map<std::pair<OTF2_LocationRef, uint64_t>, Step> open_requests_;  // and how each began
  Definitions definitions_;
  Communicators communicators_{definitions_};
  Locations locations_{trace_, definitions_};
  Timelines timelines_{archive_, definitions_};
};

}  // namespace
}  // namespace otf2

std::string otf2_library() { return "libotf2 " OTF2_VERSION; }

void write_otf2(cluster::RankGroup& /*writers*/, trace::Trace& trace,
                const std::filesystem::path& destination, const trace::Progress& progress) {
  Staged staged(destination, trace, otf2::Archive::is_at);
  otf2::Archive archive(staged.path(), destination, trace.ranks);
  otf2::Writer writer(trace, archive);
  trace::replay(trace, writer, progress);
  writer.finish();
  archive.close();
  staged.commit();
}

}  // namespace furrow::output
