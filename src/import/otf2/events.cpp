// Reads an archive, one location after another, and hands each event to the part that knows it.
#include <ranges>

#include "base/error.h"
#include "base/secrets.h"
#include "import/limits.h"
#include "import/otf2/archive.h"
#include "import/otf2/clocks.h"
#include "import/otf2/device_work.h"
#include "import/otf2/messages.h"
#include "import/otf2/metrics.h"
#include "import/otf2/otf2.h"
#include "import/otf2/own_regions.h"
#include "import/otf2/samples.h"
#include "import/otf2/teams.h"

namespace furrow::import::otf2 {
namespace {

class Events {
 public:
  Events(const Archive& archive, const Definitions& definitions, Recording& recording)
      : archive_(archive), definitions_(definitions), recording_(recording) {
    for (const auto& [id, location] : definitions.locations)
      expected_ += static_cast<double>(location.events);
    begin_location();
  }

  [[nodiscard]] const std::vector<uint64_t>& locations() const { return tracks_.locations(); }

  void take(const Record& event) {
    constexpr uint64_t kEventsPerReport = 1 << 16;
    if (event.kind == Kind::kEnd) return end_location(static_cast<Ending>(event[0]), event[1]);
    if (++taken_ % kEventsPerReport == 0)
      recording_.progress(std::min(1.0, static_cast<double>(taken_) / std::max(expected_, 1.0)));
    const Time time = time_of(event.ticks);
    if (std::abs(time) > kLatestTime) return recording_.unreadable("their times are impossible");
    at_.time = time;
    if (!first_time_) first_time_ = time;
    if (!dispatch(event)) count_left_out(1);
  }

  void finish() {
    messages_.finish();
    device_work_.finish();
    tracks_.finish();
  }

 private:
  bool dispatch(const Record& event) {
    switch (event.kind) {
      case Kind::kEnter:
      case Kind::kCallingContextEnter: enter(event); break;
      case Kind::kLeave:
      case Kind::kCallingContextLeave: leave(event); break;
      case Kind::kMetric: metrics_.take(event); break;
      case Kind::kCallingContextSample: samples_.take(event, *first_time_); break;
      case Kind::kProgramBegin: begin_program(event); break;
      case Kind::kProgramEnd: end_program(static_cast<int64_t>(event[0])); break;
      case Kind::kThreadBegin: take_id(event, "ThreadId", at_.track.thread->tid); break;
      case Kind::kBufferFlush: hold_up("buffer flush", at_.time, time_of(event[0])); break;
      case Kind::kMeasurementOnOff: switch_measurement(event[0] == OTF2_MEASUREMENT_ON); break;
      default:
        if (event.kind == Kind::kThreadTeamBegin) take_id(event, "ThreadId", at_.track.thread->tid);
        return device_work_.take(event) ||
               (!at_.track.queue && (messages_.take(event) || teams_.take(event)));
    }
    return true;
  }

  [[nodiscard]] Time time_of(uint64_t ticks) const { return definitions_.time_of(ticks) + shift_; }

  void count_left_out(uint64_t count) {
    recording_.left_out("events of kinds that a trace has no place for, such as parameters and I/O",
                        count);
  }

  [[nodiscard]] const Region* region_of(const Record& event) const {
    if (event.kind == Kind::kEnter || event.kind == Kind::kLeave)
      return definitions_.regions.get(event[0]);
    const CallingContext* context = definitions_.contexts.get(event[0]);
    return context == nullptr ? nullptr : definitions_.regions.get(context->region);
  }

  void enter(const Record& event) {
    Visit visit{region_of(event), at_.time};
    if (visit.region == nullptr) return at_.count_undefined();
    if (at_.open.size() == kMostOpenPairs) {
      ++too_deep_;
      return recording_.unreadable("they are nested too deeply");
    }
    if (definitions_.is_by_furrow) {
      visit.attributes.assign(event.attributes.begin(), event.attributes.end());
      const auto thread = definitions_.attribute(event, kRecordedOn);
      if (thread && !at_.track.queue)
        at_.track = tracks_.recorded_on(at_.location, definitions_.text(*thread));
      if (visit.region->paradigm == OTF2_PARADIGM_MPI) visit.role = Role::kMpiCall;
    } else if (!at_.track.queue) {
      const Meaning meaning = regions_.of(*visit.region);
      visit.label = meaning.label;
      visit.role = meaning.role;
      if (visit.region->paradigm == OTF2_PARADIGM_OPENMP) teams_.enter(visit);
    }
    at_.open.push_back(std::move(visit));
  }

  void leave(const Record& event) {
    constexpr size_t kMostSearched = 256;
    const Region* region = region_of(event);
    if (region == nullptr) return at_.count_undefined();
    if (too_deep_ != 0) {
      --too_deep_;
      return;
    }
    size_t inside = 0;
    const size_t searched = std::min(at_.open.size(), kMostSearched);
    while (inside < searched && at_.open.rbegin()[static_cast<ptrdiff_t>(inside)].region != region)
      ++inside;
    if (inside == searched) return recording_.left_out("ends of regions that were not entered");
    if (inside != 0)
      recording_.mended("regions that were not left, which now end with the one around them",
                        inside);
    for (; inside != 0; --inside) close_innermost(at_.time);
    std::vector<Attribute>& kept = at_.open.back().attributes;
    if (definitions_.is_by_furrow)
      kept.insert(kept.end(), event.attributes.begin(), event.attributes.end());
    close_innermost(at_.time);
  }

  void close_innermost(Time end) {
    const Visit visit = std::move(at_.open.back());
    at_.open.pop_back();
    if (definitions_.is_by_furrow) return own_regions_.leave(visit, end);
    if (at_.track.queue || visit.call_site) return device_work_.leave(visit, end);
    if (visit.label != LabelId{})
      recording_.range(at_.thread(), visit.label, visit.start, end, visit.args, at_.nesting());
  }

  // No other attribute of another tool's is taken, since a recorder may keep anything in them.
  void take_id(const Record& event, std::string_view name, int64_t& id) {
    constexpr uint64_t kMostId = 1 << 22;  // that Linux gives
    const std::optional<uint64_t> given = definitions_.attribute(event, name);
    if (given && *given <= kMostId && id < 0 && !at_.track.queue) id = static_cast<int64_t>(*given);
  }

  void begin_program(const Record& event) {
    constexpr size_t kMostWords = 256;
    Process& process = *at_.track.process;
    recording_.extend_to(at_.time);
    take_id(event, "ProcessId", process.pid);
    if (definitions_.text(event[0]).empty()) return;
    std::vector<std::string> command{
        std::string(definitions_.text(event[0]).substr(0, kMaxNameBytes))};
    for (const uint64_t word : event.list(1) | std::views::take(kMostWords))
      command.emplace_back(definitions_.text(word).substr(0, kMaxNameBytes));
    process.command = without_secrets(command);
  }

  void end_program(int64_t status) {
    recording_.extend_to(at_.time);
    if (status >= 0 && status <= UINT8_MAX && recording_.outcome.code == 0)
      recording_.outcome = {trace::Outcome::Kind::kExited, static_cast<int>(status)};
  }

  // Findings must not take such time for the program's.
  void hold_up(std::string_view name, Time start, Time end) {
    if (at_.track.queue) return;
    const trace::StoredOperation& operation =
        recording_.operation({Domain::kFurrow, Shape::kRange, "measurement", "", Role::kOverhead});
    recording_.range(at_.thread(), recording_.label(operation, name), start, end, {},
                     at_.nesting());
  }

  void switch_measurement(bool is_on) {
    if (is_on == !off_since_) return;
    if (is_on) return hold_up("measurement off", *std::exchange(off_since_, {}), at_.time);
    off_since_ = at_.time;
    at_.first_gap = std::min(at_.first_gap, at_.time);
    recording_.note(Notice::kPaused, "");
  }

  void note_cut(Ending ending) {
    constexpr size_t kMostNamed = 4;
    std::filesystem::path file = archive_.events_name(at_.location);
    if (ending == Ending::kNoMappings) file.replace_extension(".def");
    recording_.note(Notice::kImportCutShort,
                    ++cut_ <= kMostNamed ? file.native() : "each further file");
  }

  void begin_location() {
    const Process* former = at_.track.process;
    at_.location = locations()[done_];
    at_.track = *tracks_.of(at_.location);
    if (at_.track.process != former) at_.first_gap = kNoEnd;
    const Time* shift = shifts_.get(at_.track.process->rank.number);
    shift_ = shift == nullptr ? 0 : *shift;
  }

  void end_location(Ending ending, uint64_t unsent) {
    switch_measurement(true);
    std::optional<Time>& end = at_.track.process->end;
    if (first_time_ && !definitions_.is_by_furrow) end = std::max(end.value_or(at_.time), at_.time);
    while (!at_.open.empty()) close_innermost(kNoEnd);
    messages_.end_location();
    teams_.end_location();
    device_work_.end_location();
    metrics_.end_location();
    samples_.end_location();

    if (ending == Ending::kNoMappings) {
      recording_.unreadable("their location's own definitions are missing or damaged", unsent);
    } else {
      count_left_out(unsent);
    }
    // A writer need not make a file for a location with no events.
    const bool is_empty =
        !first_time_ && unsent == 0 && definitions_.locations.at(at_.location).events == 0;
    if (ending != Ending::kWhole && !is_empty) note_cut(ending);
    first_time_.reset();
    too_deep_ = 0;
    if (++done_ < locations().size()) begin_location();
  }

  const Archive& archive_;
  const Definitions& definitions_;
  Recording& recording_;
  Table<Time> shifts_ = clock_shifts(archive_, definitions_, recording_);  // by rank
  Tracks tracks_{definitions_, recording_};
  Cursor at_{definitions_, recording_};
  Regions regions_{definitions_, recording_};
  OwnRegions own_regions_{at_};
  Teams teams_{at_, regions_};
  Messages messages_{at_};
  DeviceWork device_work_{at_, tracks_};
  Metrics metrics_{at_};
  Samples samples_{at_, regions_};
  double expected_ = 0;
  uint64_t taken_ = 0;
  size_t done_ = 0;  // locations
  size_t cut_ = 0;
  // These are of one location.
  Time shift_ = 0;
  std::optional<Time> first_time_;
  std::optional<Time> off_since_;
  uint64_t too_deep_ = 0;
};

}  // namespace

void read_archive(const std::filesystem::path& anchor, Recording& recording) {
  Archive archive(anchor);
  Definitions definitions;
  archive.read_definitions([&](const Record& record) {
    if (record.kind == Kind::kEnd && static_cast<Ending>(record[0]) != Ending::kWhole)
      recording.note(Notice::kImportCutShort, archive.definitions_file().filename().native());
    definitions.add(record);
  });
  if (definitions.ticks_per_second == 0 || definitions.locations.empty()) {
    throw Error("{} has no {}: it is cut short or damaged, or its program did not end normally",
                archive.definitions_file().string(),
                definitions.locations.empty() ? "locations" : "clock");
  }
  definitions.is_by_furrow = archive.is_by_furrow();
  if (definitions.unix_time_ns < uint64_t{kLatestTime})
    recording.offset_ns = static_cast<Time>(definitions.unix_time_ns);

  Events events(archive, definitions, recording);
  archive.read_events(events.locations(), [&](const Record& record) { events.take(record); });
  events.finish();
  if (definitions.is_by_furrow) {
    recording.extend_to(0);
    recording.extend_to(definitions.time_of(definitions.first_tick + definitions.length_in_ticks));
  }
}

}  // namespace furrow::import::otf2
