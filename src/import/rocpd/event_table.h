#pragma once

#include "import/rocpd/catalog.h"

namespace furrow::import::rocpd {

// A table of regions, samples, kernels, copies or allocations, with what the rows of all have.
class EventTable : public Table {
 public:
  EventTable(Catalog& catalog, std::string_view name);

  // Sets the members below.
  bool next_event();

  Thread& thread() { return catalog_.thread(*process, is_of_samples_ ? track_tid_ : tid_); }
  [[nodiscard]] uint32_t launcher() const { return catalog_.tid(tid_); }
  // These are from the row's entry in rocpd_event.
  uint64_t correlation() { return has_event() ? stack_.word() : 0; }
  std::string_view category() { return has_event() ? strings_[category_] : ""; }
  std::string_view message() {
    return has_event() ? catalog_.json(event_extdata_)["message"].string() : "";
  }
  // Its own, or a sample's track's. Valid until the next call of this or `category`.
  std::string_view name() { return strings_[is_of_samples_ ? track_name_ : name_]; }

  Process* process = nullptr;
  Time start = 0;
  Time end = 0;
  const Column event_id = column("event_id");

 private:
  bool has_event();

  Catalog& catalog_;
  bool is_of_samples_;
  Column start_ = column(is_of_samples_ ? "timestamp" : "start");
  Column end_ = column("end");
  Column pid_ = column("pid");
  Column tid_ = column("tid");
  Column name_ = column("name_id");
  Column track_ = column("track_id");
  Strings strings_{catalog_.database, catalog_.table("string"), "string"};

  Table events_{catalog_.database, catalog_.table("event")};
  Column category_ = events_.column("category_id");
  Column stack_ = events_.column("stack_id");
  Column event_extdata_ = events_.column("extdata");
  std::optional<bool> has_event_;

  Table tracks_{catalog_.database, catalog_.table("track")};
  Column track_pid_ = tracks_.column("pid");
  Column track_tid_ = tracks_.column("tid");
  Column track_name_ = tracks_.column("name_id");
};

class KernelTable : public EventTable {
 public:
  explicit KernelTable(Catalog& catalog)
      : EventTable(catalog, "kernel_dispatch"), owner_(catalog) {}

  // It has no symbol, and its `kernel_id` is a row of rocpd_info_kernel_symbol.
  KernelLaunch launch();

  const Column kernel_id = column("kernel_id");

 private:
  Catalog& owner_;
  std::array<Column, 11> own_ =
      columns("agent_id", "queue_id", "dispatch_id", "grid_size_x", "grid_size_y", "grid_size_z",
              "workgroup_size_x", "workgroup_size_y", "workgroup_size_z", "private_segment_size",
              "group_segment_size");
};

class CopyTable : public EventTable {
 public:
  explicit CopyTable(Catalog& catalog) : EventTable(catalog, "memory_copy"), owner_(catalog) {}

  // It has no device or queue.
  CopyLaunch launch();

 private:
  Catalog& owner_;
  std::array<Column, 3> own_ = columns("src_agent_id", "dst_agent_id", "size");
};

}  // namespace furrow::import::rocpd
