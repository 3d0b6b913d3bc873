// The rows that events refer to. Each is written when its id is first asked for.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "output/export/rocpd/schema.h"
#include "output/viewer_ids.h"
#include "sqlite/store.h"
#include "trace/format/label.h"
#include "trace/read/trace.h"

namespace furrow::output::rocpd {

using sqlite::Inserter;
using sqlite::Statement;
using sqlite::Store;

inline constexpr int kNode = 1;  // the id of the only one

// A process's id is its pid.
class Catalog {
 public:
  Catalog(Store& store, const trace::Trace& trace, const Identity& identity);

  [[nodiscard]] uint32_t pid(const trace::Thread& thread) const {
    return ids_.pid(*thread.process);
  }

  int64_t string(const std::string& text);
  int64_t thread(uint32_t pid, uint32_t tid);
  int64_t agent(uint32_t pid, int64_t device);
  // The same id is that of a stream, which stands for all that ran in the queue.
  int64_t queue(const trace::Thread& track);
  int64_t kernel(const trace::Thread& track, const trace::Label& label, uint64_t kernel_id);
  int64_t track(const trace::Thread& on, const std::string& name);
  int64_t counter(const trace::Thread& on, const trace::Label& label);
  // A row of furrow_label, from which `furrow import` restores what rocpd has no place for.
  int64_t label(const trace::Label& label);

  // Call it after the replay, which may find damage.
  void finish(const Identity& identity);

 private:
  // Numbers keys from 1. To stay small it may forget them, and then a row is written again.
  class Numbering {
   public:
    using Key = std::tuple<int64_t, int64_t, int64_t>;
    explicit Numbering(bool may_forget) : may_forget_(may_forget) {}

    template <typename Write>
    int64_t operator()(const Key& key, const Write& write) {
      constexpr size_t kMostKeys = 1 << 17;
      if (const auto found = ids_.find(key); found != ids_.end()) return found->second;
      if (may_forget_ && ids_.size() == kMostKeys) ids_.clear();
      write(++last_);
      return ids_[key] = last_;
    }

   private:
    bool may_forget_;
    std::map<Key, int64_t> ids_;
    int64_t last_ = 0;
  };

  void add_processes();
  [[nodiscard]] std::string extdata_of(std::span<const trace::Process* const> images) const;

  Store& store_;
  const trace::Trace& trace_;
  ViewerIds ids_;
  std::map<std::pair<uint32_t, uint32_t>, const trace::Thread*> threads_by_id_;
  std::map<std::pair<uint32_t, int64_t>, std::string> device_names_;
  std::unordered_map<std::string, int64_t> strings_;
  size_t string_bytes_ = 0;
  int64_t last_string_ = 0;
  bool has_forgotten_strings_ = false;
  Statement find_string_;
  Statement add_string_;
  std::unordered_map<std::string, int64_t> label_ids_;  // recent ones
  size_t label_bytes_ = 0;
  int64_t last_label_ = 0;
  Statement add_label_;
  Numbering thread_ids_{false}, agent_ids_{false}, queue_ids_{false}, code_object_ids_{false};
  Numbering kernel_ids_{true}, track_ids_{true}, counter_ids_{true};
  Inserter threads_{store_, "info_thread", R"(id, nid, pid, tid, name, start, "end")"};
  Inserter agents_{
      store_, "info_agent",
      "id, nid, pid, type, absolute_index, logical_index, type_index, name, user_name"};
  Inserter queues_{store_, "info_queue", "id, nid, pid, name, extdata"};
  Inserter streams_{store_, "info_stream", "id, nid, pid, name"};
  Inserter code_objects_{store_, "info_code_object", "id, nid, pid, agent_id"};
  Inserter kernels_{store_, "info_kernel_symbol",
                    "id, nid, pid, code_object_id, kernel_name, display_name, extdata"};
  Inserter tracks_{store_, "track", "id, nid, pid, tid, name_id"};
  Inserter counters_{store_, "info_pmc",
                     "id, nid, pid, agent_id, target_arch, name, symbol, component, value_type"};
};

}  // namespace furrow::output::rocpd
