// One process's events as upstream's records. Each reading goes through the trace again, so memory
// does not follow its length.
#pragma once

#include <functional>
#include <map>

#include "rocprofiler/rocprofv3/agents.h"
#include "rocprofiler/rocprofv3/classifier.h"
#include "trace/read/trace.h"

namespace furrow::rocprofv3 {

struct Record {
  [[nodiscard]] uint64_t operator[](Arg arg) const { return type.value(event, arg); }
  // Upstream gives a free no agent and no size.
  [[nodiscard]] bool is_free() const {
    return type.table == Table::kAllocation && type.operation == ROCPROFILER_MEMORY_ALLOCATION_FREE;
  }

  const RecordType& type;
  const trace::Event& event;
  std::string_view name;
  uint64_t start_ns;
  uint64_t end_ns;
  uint64_t thread;
  uint64_t correlation;
  uint64_t kernel_id = 0;
  uint64_t queue = 0;
  bool is_renamed = false;
  const rocprofiler_agent_t* agent = nullptr;  // for a copy, its destination
  const rocprofiler_agent_t* source = nullptr;
};

struct KernelSymbol {
  std::string symbol;
  std::string demangled;
  uint64_t code_object = 0;
  uint64_t address = 0;
  uint64_t sgprs = 0;
  uint64_t vgprs = 0;
  uint64_t accumulation_vgprs = 0;
};

struct CodeObject {
  std::string uri;
  int32_t device = 0;
  uint64_t base = 0;
  uint64_t bytes = 0;
};

// A process that calls exec counts its ids from 1 again in each program.
struct Image {
  struct Ids {
    uint64_t correlation = 0;
    uint64_t kernel = 0;
    uint64_t code_object = 0;
  };

  Ids offset;  // what makes them distinct in the process
  uint64_t last_correlation = 0;
  std::map<uint64_t, KernelSymbol> kernels;
  std::map<uint64_t, CodeObject> code_objects;
};

class Records {
 public:
  // Sets the trace's filter to that process.
  Records(trace::Trace& source, uint32_t pid, const Job& wanted, Agents& known_agents);

  // The same records, with the same ids, each time.
  void for_each(Table table, const std::function<void(const Record&)>& use);

  [[nodiscard]] bool is_empty() const;

  trace::Trace& trace;
  const Job& job;
  Agents& agents;
  Classifier classifier;
  const trace::Process* process = nullptr;  // its last program
  uint64_t start_ns = ~uint64_t{0};
  ByTable<uint64_t> counts{};
  uint64_t unfinished = 0;
  std::map<std::string, std::string> variables;               // those that the names of files use
  std::map<size_t, Image> images;                             // by Process::index
  std::map<std::string, uint64_t, std::less<>> new_name_ids;  // of renamed kernels, from 1

 private:
  void survey(const trace::Thread& thread, const trace::Event& event, trace::Ending ending);

  uint64_t last_correlation_ = 0;
};

}  // namespace furrow::rocprofv3
