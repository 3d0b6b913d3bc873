// One process's entry in the file.
//
// Its records refer to agents, kernels and messages that may come before or after them, so they
// wait on disk until the entry ends.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "import/json_reader.h"

namespace furrow::import::rocprofv3 {

class Results {
 public:
  Results(JsonReader& json, Recording& recording) : json_(json), recording_(recording) {}

  // From inside its object, to that object's end. In results.cpp.
  void read();
  // In results_events.cpp.
  void write();

 private:
  enum class Record : uint8_t {
    kMessage,
    kCall,
    kKernel,
    kCountedKernel,  // where only counters were collected, it stands for the dispatch
    kCopy,
    kAllocation,
    kScratch,
  };
  // The words of any record but a message. Those of its own kind follow.
  enum Word : uint8_t { kRecord, kKind, kOperation, kThread, kStart, kEnd, kOwnWords };

  struct Kind {
    std::string name;
    std::vector<std::string> operations;
  };
  struct Gpu {
    int32_t number;
    std::string model;
  };

  void for_each(std::string_view landmark, const std::function<void(const JsonValue&)>& visit);
  void read_metadata(const JsonValue& metadata);
  void read_strings();
  void read_records();
  void add_record(Record record, const JsonValue& json, uint64_t thread);

  const std::string& text(LabelId id);
  int32_t device_of(Process& process, uint64_t agent) const;
  void write_record(Process& process, uint64_t correlation, Spool::Words words,
                    std::string_view message);
  void write_kernel(Process& process, uint64_t correlation, Spool::Words words);

  JsonReader& json_;
  Recording& recording_;
  Process facts_;
  std::vector<Kind> kinds_;
  std::map<uint64_t, Gpu> gpus_;  // by handle
  LabelStore texts_{recording_.scratch()};
  std::unordered_map<uint64_t, LabelId> symbols_;  // by kernel id
  std::unordered_map<LabelId, std::string> recent_texts_;
  size_t recent_bytes_ = 0;
  Spool records_{recording_.scratch()};  // by correlation
  bool has_dispatches_ = false;
};

}  // namespace furrow::import::rocprofv3
