#include "export/rocpd/rocpd.h"

#include <fmt/core.h>

#include <algorithm>

#include "export/rocpd/catalog.h"
#include "export/rocpd/terms.h"
#include "export/staged.h"
#include "model/device.h"
#include "trace/replay.h"

namespace furrow::exporting {
namespace rocpd {
namespace {

using trace::Ending;
using trace::Event;
using trace::Range;
using trace::Thread;

// The same part of the same trace always gets the same one.
Identity identity_of(const trace::Trace& trace) {
  const std::string facts = fmt::format("{} {} {} {}", trace.run.host, trace.run.unix_time_ns,
                                        trace.start_ns, trace.filter.text);
  std::string guid =
      fmt::format("{:016x}{:016x}", trace::checksum(facts), trace::checksum(facts + '.'));
  for (const size_t at : {8U, 13U, 18U, 23U}) guid.insert(at, 1, '-');
  std::string suffix = '_' + guid;
  std::ranges::replace(suffix, '-', '_');
  return {guid, suffix};
}

int64_t arg_named(const Event& event, std::string_view name, int64_t otherwise = 0) {
  const auto& args = event.label->operation->args;
  const auto found = std::ranges::find(args, name, &trace::OperationInfo::Arg::name);
  return found == args.end() ? otherwise : static_cast<int64_t>(event.args[found - args.begin()]);
}

constexpr Inserter::Fixed kOnNode = {"nid", kNode};

class EventWriter {
 public:
  EventWriter(Store& store, Catalog& catalog) : store_(store), catalog_(catalog) {}

  void next_chunk(const Thread& /*thread*/) {
    first_sort_ += sorts_.size();
    sorts_.clear();
  }

  void begin(const Thread& thread, Range& range, const Range* /*parent*/) {
    std::vector<Open>& open = open_[thread.index];
    open.push_back({stack_id_for(range), open.empty() ? 0 : open.back().stack_id});
  }

  void end(const Thread& thread, const Range& range, Ending ending, size_t depth) {
    std::vector<Open>& open = open_[thread.index];
    add(thread, range, ending, open[depth].stack_id, open[depth].parent);
    open.erase(open.begin() + static_cast<ptrdiff_t>(depth));
  }

  void span(const Thread& thread, const Event& event, Ending ending) {
    add(thread, event, ending, stack_id_for(event), 0);
  }

  void mark(const Thread& thread, const Event& event) {
    const std::vector<Open>& open = open_[thread.index];
    add(thread, event, {event.start_ns, false}, stack_id_for(event),
        open.empty() ? 0 : open.back().stack_id);
  }

  void counter(const Thread& thread, const Event& event) { mark(thread, event); }

  void flush() {
    for (Inserter* each :
         {&events_, &args_, &regions_, &samples_, &readings_, &kernels_, &copies_, &allocations_})
      each->flush();
  }

 private:
  struct Open {
    uint64_t stack_id;
    uint64_t parent;
  };

  // What the events of one label share.
  struct Sort {
    Home home;
    int64_t category;
    int64_t name;
    int64_t place;   // the thread, or for a sample the track, or for device work the queue
    int64_t detail;  // the counter, or the annotation around a launch
    std::string extdata;
  };

  // A call shares its id with the work that it caused, which is how rocpd's tools join them.
  uint64_t stack_id_for(const Event& event) {
    return event.correlation() != 0 ? event.correlation() : ++last_stack_id_;
  }

  // Labels outlive their chunks in copies, so a memo is a number that is never used again.
  const Sort& sort_of(const Thread& thread, const trace::Label& label) {
    if (const auto number = reinterpret_cast<size_t>(label.memo); number >= first_sort_)
      return sorts_[number - first_sort_];
    label.memo = reinterpret_cast<void*>(first_sort_ + sorts_.size());
    Sort sort{home_of(label),
              catalog_.string(category_of(label)),
              catalog_.string(name_of(label)),
              0,
              0,
              extdata_of(label)};
    if (sort.home == Home::kKernel || sort.home == Home::kCopy) {
      sort.place = catalog_.queue(thread);
      sort.detail = catalog_.string(std::string(label.tag(kRangeTag)));
    } else if (sort.home == Home::kSample || sort.home == Home::kCounter) {
      sort.place = catalog_.track(thread, label.name);
      if (sort.home == Home::kCounter) sort.detail = catalog_.counter(thread, label);
    } else {
      sort.place = catalog_.thread(catalog_.pid(thread), thread.tid);
    }
    return sorts_.emplace_back(std::move(sort));
  }

  void add(const Thread& thread, const Event& event, Ending ending, uint64_t stack_id,
           uint64_t parent) {
    const Sort& sort = sort_of(thread, *event.label);
    const bool is_work = sort.home == Home::kKernel || sort.home == Home::kCopy;
    events_.add(sort.category, stack_id, is_work ? stack_id : parent, sort.extdata);
    ++last_event_;
    const std::string_view extdata = ending.unfinished ? R"({"unfinished":true})" : "{}";
    switch (sort.home) {
      case Home::kRegion:
        regions_.add(catalog_.pid(thread), sort.place, event.start_ns, ending.ns, sort.name,
                     last_event_, extdata);
        return add_args(event, ending.unfinished);
      case Home::kSample:
        samples_.add(sort.place, event.start_ns, last_event_);
        return add_args(event, false);
      case Home::kCounter:
        samples_.add(sort.place, event.start_ns, last_event_);
        return readings_.add(last_event_, sort.detail,
                             real_of(event.label->operation->args[0].type, event.args[0]));
      case Home::kKernel: return add_kernel(thread, event, ending.ns, sort, extdata);
      case Home::kCopy: return add_copy(thread, event, ending.ns, sort, extdata);
      case Home::kAllocation: return add_allocation(thread, event, ending.ns, sort, extdata);
    }
  }

  void add_args(const Event& event, bool is_unfinished) {
    const trace::Label& label = *event.label;
    const size_t count = label.arg_count - (is_unfinished && label.has_result ? 1 : 0);
    for (size_t at = 0, position = 0; at < count; ++at) {
      const auto& [name, type] = label.operation->args[at];
      if (type != ArgType::kCorrelation)
        args_.add(last_event_, position++, type_of(type), name, text_of(type, event.args[at]));
    }
  }

  int64_t launcher_of(const Thread& track, const Event& work) {
    return catalog_.thread(catalog_.pid(track),
                           static_cast<uint32_t>(arg_named(work, "thread", track.tid)));
  }

  void add_kernel(const Thread& track, const Event& event, uint64_t end_ns, const Sort& sort,
                  std::string_view extdata) {
    const auto arg = [&event](std::string_view name) { return arg_named(event, name); };
    const uint32_t pid = catalog_.pid(track);
    kernels_.add(pid, launcher_of(track, event), catalog_.agent(pid, track.track.device),
                 catalog_.kernel(track, *event.label, static_cast<uint64_t>(arg("kernel_id"))),
                 arg("dispatch_id"), sort.place, sort.place, event.start_ns, end_ns,
                 arg("private_bytes"), arg("group_bytes"), arg("workgroup.x"), arg("workgroup.y"),
                 arg("workgroup.z"), arg("grid.x"), arg("grid.y"), arg("grid.z"), sort.detail,
                 last_event_, extdata);
  }

  void add_copy(const Thread& track, const Event& event, uint64_t end_ns, const Sort& sort,
                std::string_view extdata) {
    const uint32_t pid = catalog_.pid(track);
    copies_.add(pid, launcher_of(track, event), event.start_ns, end_ns, sort.name,
                catalog_.agent(pid, arg_named(event, "destination_device", kHost)),
                catalog_.agent(pid, arg_named(event, "source_device", kHost)),
                arg_named(event, kBytesArg), sort.place, sort.place, sort.detail, last_event_,
                extdata);
  }

  void add_allocation(const Thread& thread, const Event& event, uint64_t end_ns, const Sort& sort,
                      std::string_view extdata) {
    const std::string& name = event.label->name;
    const uint32_t pid = catalog_.pid(thread);
    allocations_.add(pid, sort.place, catalog_.agent(pid, arg_named(event, "device", kHost)),
                     name.starts_with("free") ? "FREE" : "ALLOC",
                     name.ends_with("scratch") ? "SCRATCH" : "REAL", event.start_ns, end_ns,
                     arg_named(event, "address"), arg_named(event, kBytesArg), last_event_,
                     extdata);
  }

  Store& store_;
  Catalog& catalog_;
  std::vector<Sort> sorts_;  // of this chunk
  size_t first_sort_ = 1;
  std::unordered_map<size_t, std::vector<Open>> open_;  // by thread
  uint64_t last_stack_id_ = uint64_t{1} << 44;          // above any correlation
  int64_t last_event_ = 0;                              // SQLite numbers rows from 1
  Inserter events_{store_, "event", "category_id, stack_id, parent_stack_id, extdata",
                   Inserter::Fixed{"correlation_id", 0}};
  Inserter args_{store_, "arg", "event_id, position, type, name, value"};
  Inserter regions_{store_, "region", R"(pid, tid, start, "end", name_id, event_id, extdata)",
                    kOnNode};
  Inserter samples_{store_, "sample", "track_id, timestamp, event_id"};
  Inserter readings_{store_, "pmc_event", "event_id, pmc_id, value"};
  Inserter kernels_{
      store_, "kernel_dispatch",
      R"(pid, tid, agent_id, kernel_id, dispatch_id, queue_id, stream_id, start, "end", )"
      "private_segment_size, group_segment_size, workgroup_size_x, workgroup_size_y, "
      "workgroup_size_z, "
      "grid_size_x, grid_size_y, grid_size_z, region_name_id, event_id, extdata",
      kOnNode};
  Inserter copies_{
      store_, "memory_copy",
      R"(pid, tid, start, "end", name_id, dst_agent_id, src_agent_id, size, queue_id, stream_id, )"
      "region_name_id, event_id, extdata",
      kOnNode};
  Inserter allocations_{
      store_, "memory_allocate",
      R"(pid, tid, agent_id, type, level, start, "end", address, size, event_id, extdata)",
      kOnNode};
};

void write_database(trace::Trace& trace, const std::filesystem::path& path, std::string name,
                    const trace::Progress& progress) {
  const Identity identity = identity_of(trace);
  Store store(path, std::move(name), identity.suffix);
  store.run("BEGIN;" + tables_sql(identity) + views_sql());
  Catalog catalog(store, trace);
  EventWriter writer(store, catalog);
  trace::replay(trace, writer, progress);
  writer.flush();
  catalog.finish(identity);
  store.run("COMMIT");
}

}  // namespace
}  // namespace rocpd

void write_rocpd(trace::Trace& trace, const std::filesystem::path& destination,
                 const trace::Progress& progress) {
  Staged staged(destination, trace);
  rocpd::write_database(trace, staged.path(), destination.string(), progress);
  staged.commit();
}

}  // namespace furrow::exporting
