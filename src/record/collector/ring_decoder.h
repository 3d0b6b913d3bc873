#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/ring/consumer.h"
#include "common/ring/current_call.h"
#include "record/collector/devices.h"
#include "record/collector/thread_record.h"

namespace furrow::collector {

// Turns a ring's records into events of the trace. It trusts nothing that it reads: a program with
// a memory bug can write anything there.
class RingDecoder {
 public:
  // `process` has no thread in it. `since` is a time before the ring's first record.
  RingDecoder(ring::Consumer ring, ring::ClockKind clock, Ticks since, const trace::Origin& process,
              Teams& teams, Devices& devices, Destination& destination);

  // Reads all that has been committed, after copying it to the journal under `id`. Returns whether
  // there was any.
  bool drain(uint64_t id = 0);
  void replay(const Journal::Entry& entry, Journal::Words words);

  // Writes what has gathered.
  void flush();

  // Tells of the thread's current call, once, if it has lasted long or `is_last` says that there
  // will be no other chance.
  void note_stall(const ring::CurrentCall& call, bool is_last);
  // For a new part of the trace.
  void forget_stall() { repeats_stall_ = std::exchange(noted_stall_, 0) != 0 || repeats_stall_; }

  // The thread that has the ring now, if any.
  ThreadRecord* thread() { return thread_ ? &*thread_ : nullptr; }

  // After a flush.
  void serialize(auto& archive) {
    uint64_t tail = ring_.tail();
    bool has_thread = thread_.has_value();
    archive(tail, anchor_, slots_, call_sites_, damaged_, has_thread);
    ring_.seek(tail);
    if (has_thread && !thread_) thread_.emplace(destination_.builder, process_, teams_);
    if (has_thread) archive(*thread_);
  }

 private:
  struct Slot {
    void serialize(auto& archive) { archive(name, defined, suits_bursts); }

    ThreadRecord::Name name;
    bool defined = false;
    bool suits_bursts = false;  // a range or mark that only the track need hear of
  };

  // Where MPI is called. Few are ever named, since that means reading debug information.
  struct CallSite {
    void serialize(auto& archive) {
      archive(module, site.offset, site.build_id_bytes, site.build_id);
    }

    std::string module;
    ring::Site site{};
  };

  void decode_all(bool sound);
  void decode_burst(uint64_t most_words);

  // Each returns false if the record makes no sense.
  bool decode_batch();
  bool decode_record();
  bool decode_event(ring::Word word, Ticks time);
  bool decode_definition(ring::Word word);
  bool decode_thread_name(ring::Word word);
  bool decode_device_record(ring::DeviceRecord type, Ticks time);
  template <typename Record, typename Use>
  bool with_record(Use use);
  bool take_text(uint64_t bytes, std::string& text);

  ring::Consumer ring_;
  ring::ClockKind clock_;
  Ticks anchor_;      // when the ring was last read
  Ticks latest_ = 0;  // no sound record is later
  trace::Origin process_;
  Teams& teams_;
  Devices& devices_;
  Destination& destination_;
  std::optional<ThreadRecord> thread_;
  std::vector<Slot> slots_;
  std::map<uint32_t, CallSite> call_sites_;  // by slot
  uint64_t heard_ns_ = 0;                    // when the ring last had records
  ring::Word noted_stall_ = 0;               // since then
  bool repeats_stall_ = false;
  bool was_stopped_ = false;
  ThreadRecord::Name ring_wait_;
  uint64_t too_deep_ = 0;  // ranges that were dropped, and not yet reported
  bool damaged_ = false;
};

}  // namespace furrow::collector
