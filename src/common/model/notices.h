// Everything that Furrow tells the user about a recording, beside its events.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace furrow {

// Stored in traces.
enum class Severity : uint8_t {
  kInfo = 0,
  kWarning = 1,  // something is missing that cannot be counted
  kMisuse = 2,   // the count is of wrong calls
  kDropped = 3,  // the count is of lost events
  kDamage = 4,   // the trace is not complete
};

// id, key, severity, message. "{}" stands for a detail that only the reporter knows.
#define FURROW_NOTICES(X)                                                                          \
  X(kRingFull, "ring_full", kDropped,                                                              \
    "events were dropped because a ring was full; use --on-full wait or a larger --ring-size")     \
  X(kCollectorStalled, "collector_stalled", kDropped,                                              \
    "events were dropped because the collector did not respond; check the disk that it writes to") \
  X(kNoRing, "no_ring", kDropped,                                                                  \
    "events were dropped because a thread could not get a ring; check `furrow doctor` and "        \
    "ulimit, and that the program does not change its user")                                       \
  X(kReentered, "reentered", kDropped,                                                             \
    "events were dropped because a signal handler made them while another was being recorded, "    \
    "or had jumped out of that call")                                                              \
  X(kTooDeep, "too_deep", kDropped,                                                                \
    "OpenMP events were dropped because a thread had too many constructs open or locks held")      \
  X(kNestedTooDeeply, "nested_too_deeply", kDropped,                                               \
    "ranges were dropped because their thread had a million open; look for a push with no pop")    \
  X(kTooManyOpen, "too_many_open", kDropped,                                                       \
    "ITT events were dropped because tens of thousands of tasks, frames and events were open")     \
  X(kCuptiDropped, "cupti_dropped", kDropped,                                                      \
    "kernels and copies were dropped by CUPTI, for lack of memory on the host or the device")      \
  X(kNeverReported, "never_reported", kDropped,                                                    \
    "launches were not yet reported by CUPTI when their process died or took CUPTI over")          \
  X(kSamplesLost, "samples_lost", kWarning,                                                        \
    "samples were lost because the sampler fell behind; try a lower --sample-rate")                \
  X(kNotSampled, "not_sampled", kWarning, "Furrow could not sample {}")                            \
  X(kNoPythonFrames, "no_python_frames", kWarning, "stacks have no Python frames: {}")             \
  X(kUnmatchedPop, "unmatched_pop", kMisuse, "pop with no range open")                             \
  X(kUnknownStop, "unknown_stop", kMisuse, "stop of an unknown or already stopped range id")       \
  X(kOpenId, "open_id", kMisuse, "ITT task or region with an id that is already open, left out")   \
  X(kNullName, "null_name", kMisuse, "null name, recorded as (null)")                              \
  X(kLongName, "long_name", kMisuse, "name longer than 4096 bytes, cut")                           \
  X(kLongTag, "long_tag", kMisuse, "domain, category or metadata longer than 1024 bytes, cut")     \
  X(kBadWideText, "bad_wide_text", kMisuse,                                                        \
    "wide string that is not Unicode, recorded with U+FFFD")                                       \
  X(kBadAttributes, "bad_attributes", kMisuse,                                                     \
    "NVTX attributes that are null, too short or of an unknown type; the rest was recorded")       \
  X(kBadHandle, "bad_handle", kMisuse, "null or unknown handle, or null data")                     \
  X(kBadTimes, "bad_times", kMisuse,                                                               \
    "ITT frame whose times are not from __itt_get_timestamp, left out")                            \
  X(kBadThreadId, "bad_thread_id", kMisuse, "pause or resume of an impossible thread id")          \
  X(kPaused, "paused", kInfo, "events were left out while recording was paused")                   \
  X(kExcluded, "excluded", kInfo, "events were left out by --include or --exclude")                \
  X(kOutsideWindow, "outside_window", kInfo, "events were left out by --delay or --duration")      \
  X(kOutsideCapture, "outside_capture", kInfo, "events were left out by --capture")                \
  X(kMaxSize, "max_size", kWarning,                                                                \
    "the trace came near its --max-size, and recording stopped there")                             \
  X(kCutAtMaxSize, "cut_at_max_size", kDamage,                                                     \
    "the trace reached its --max-size, and ends there; ranges may seem unfinished")                \
  X(kKeptLast, "kept_last", kInfo,                                                                 \
    "--keep-last has deleted the first {} of the run; times count from there")                     \
  X(kStartCost, "start_cost", kInfo, "{}") /* counts microseconds */                               \
  X(kRecovered, "recovered", kInfo, "the recording was killed, and `furrow recover` completed it") \
  X(kUnderWay, "under_way", kDamage, "the trace is still being written")                           \
  X(kTooManyCaptures, "too_many_captures", kWarning,                                               \
    "over 64 start/stop ranges that --capture names were open at once; the rest captured nothing") \
  X(kTooManyScopes, "too_many_scopes", kWarning,                                                   \
    "there are over 230 NVTX and ITT domains; the rest share one stack of ranges")                 \
  X(kNotRecorded, "not_recorded", kWarning, "Furrow does not record {}")                           \
  X(kNotFollowed, "not_followed", kDamage, "the trace lacks {}")                                   \
  X(kOpenMpToolOff, "openmp_tool_off", kDamage, "OpenMP was not recorded: {}")                     \
  X(kUntraceable, "untraceable", kWarning, "{}")                                                   \
  X(kOutlived, "outlived", kWarning,                                                               \
    "processes were still running when the recording ended; raise --linger to wait for them")      \
  X(kSessionDeleted, "session_deleted", kWarning,                                                  \
    "the recording's shared memory was deleted, so no later process was recorded; if a logout "    \
    "empties /dev/shm here, set FURROW_SHM_DIR")                                                   \
  X(kRanksLeftOut, "ranks_left_out", kInfo, "--ranks left out {}")                                 \
  X(kRanksFailed, "ranks_failed", kWarning, "{}")                                                  \
  X(kRanksMissing, "ranks_missing", kDamage, "the trace lacks {}")                                 \
  X(kOtherJob, "other_job", kWarning,                                                              \
    "streams of other runs were left out; give each run a folder of its own: {}")                  \
  X(kClocksAligned, "clocks_aligned", kInfo, "{}")                                                 \
  X(kClocksUncertain, "clocks_uncertain", kWarning, "{}")                                          \
  X(kRingDamaged, "ring_damaged", kDamage,                                                         \
    "the program overwrote a ring, so events are missing; look for a stray pointer")               \
  X(kRingUnreadable, "ring_unreadable", kDamage, "the collector could not read a ring: {}")        \
  X(kStreamDamaged, "stream_damaged", kDamage, "{}")                                               \
  X(kImported, "imported", kInfo, "imported from {}")                                              \
  X(kImportMended, "import_mended", kInfo, "mended: {}")                                           \
  X(kImportLeftOut, "import_left_out", kInfo, "left out: {}")                                      \
  X(kImportUnreadable, "import_unreadable", kDropped, "events were left out because {}")           \
  X(kImportCutShort, "import_cut_short", kDamage,                                                  \
    "{} is cut short or damaged, and was read as far as it goes")                                  \
  X(kImportRepeats, "import_repeats", kWarning,                                                    \
    "{}, and are added up; if they are of different runs, name only those of one")                 \
  X(kImportSkipped, "import_skipped", kWarning,                                                    \
    "{} was left out: it is empty, or of no format that Furrow imports")

#define FURROW_NOTICE_ID(id, key, severity, message) id,
enum class Notice : uint8_t { FURROW_NOTICES(FURROW_NOTICE_ID) };
#undef FURROW_NOTICE_ID

struct NoticeSpec {
  std::string_view key;
  Severity severity;
  std::string_view message;
};

#define FURROW_NOTICE_SPEC(id, key, severity, message) NoticeSpec{key, Severity::severity, message},
inline constexpr std::array kNotices = {FURROW_NOTICES(FURROW_NOTICE_SPEC)};
#undef FURROW_NOTICE_SPEC

constexpr size_t index_of(Notice notice) { return static_cast<size_t>(notice); }
constexpr const NoticeSpec& spec_of(Notice notice) { return kNotices[index_of(notice)]; }

// Whether it counts events that the user or the program did not want recorded.
constexpr bool is_left_out(std::string_view key) {
  return std::ranges::any_of(std::array{Notice::kPaused, Notice::kExcluded, Notice::kOutsideWindow,
                                        Notice::kOutsideCapture},
                             [key](Notice notice) { return spec_of(notice).key == key; });
}

}  // namespace furrow
