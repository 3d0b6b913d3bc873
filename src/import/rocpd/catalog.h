// The rows that the events of one recording refer to. A merged database has several recordings,
// whose tables end in different UUIDs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "import/database/table.h"
#include "import/json_parser.h"

namespace furrow::import::rocpd {

class Catalog {
 public:
  Catalog(Database& from, std::string suffix, Recording& into);

  // For "region", the table "rocpd_region_UUID".
  [[nodiscard]] std::string table(std::string_view name) const {
    return "rocpd_" + std::string(name) + suffix_;
  }
  // The same for those that only Furrow's exports have.
  [[nodiscard]] std::string own_table(std::string_view name) const {
    return "furrow_" + std::string(name) + suffix_;
  }

  // The time tells apart the programs that one process has run.
  Process& process(const Column& id, Time time);
  Thread& thread(Process& process, const Column& id);
  [[nodiscard]] uint32_t tid(const Column& id) const;
  // kHost unless the agent is a GPU.
  int32_t device(Process& process, const Column& agent) const;
  uint64_t queue(Process& process, int32_t device, const Column& id) const;
  // Only Furrow's exports say that.
  int32_t device_of_queue(Process& process, const Column& id) const;

  // Absent if it is no JSON. Valid until the next call.
  const JsonValue& json(const Column& column);

  Database& database;
  Recording& recording;

 private:
  struct Named {
    int64_t number;
    std::string name;
    int64_t agent = 0;  // of a queue
  };

  int32_t device(Process& process, int64_t agent) const;
  void read_metadata();
  void read_processes();
  void read_threads();
  void read_devices();

  std::string suffix_;
  // Each is by its id. A process has an image for each program, by its start.
  std::map<int64_t, std::map<Time, Process*>> processes_;
  std::map<int64_t, Named> threads_;
  std::map<int64_t, Named> gpus_;
  std::map<int64_t, Named> queues_;
  JsonParser parser_;
  std::string padded_;
};

// Each reads its tables.
void read_amd_events(Catalog& catalog);
void read_own_events(Catalog& catalog);

}  // namespace furrow::import::rocpd
