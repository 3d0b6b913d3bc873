#include <fmt/core.h>

#include <algorithm>

#include "analysis/reading.h"
#include "common/model/device.h"
#include "output/export/formats.h"
#include "output/export/rocpd/catalog.h"
#include "output/export/rocpd/terms.h"
#include "output/staged.h"
#include "trace/read/replay.h"

namespace furrow::output {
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

int64_t signed_arg(const Event& event, std::string_view name, int64_t otherwise = 0) {
  return static_cast<int64_t>(event.arg(name, static_cast<uint64_t>(otherwise)));
}

constexpr Inserter::Fixed kOnNode = {"nid", kNode};

class EventWriter {
 public:
  EventWriter(Store& store, Catalog& catalog) : store_(store), catalog_(catalog) {}

  void next_chunk(const Thread& /*thread*/) {
    first_memo_ += label_ids_.size();
    label_ids_.clear();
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
  struct LabelIds {
    EventTable table;
    int64_t category;
    int64_t name;
    int64_t owner;   // the thread, or for a sample the track, or for device work the queue
    int64_t detail;  // the counter, or the annotation around a launch
    std::string extdata;
    std::string row_extdata;  // of its rows in `table`
  };

  // A call shares its id with the work that it caused, which is how rocpd's tools join them.
  uint64_t stack_id_for(const Event& event) {
    return event.correlation() != 0 ? event.correlation() : ++last_stack_id_;
  }

  // A label's memo numbers its entry. Copies of labels outlive their chunk, so no number is reused.
  const LabelIds& ids_of(const Thread& thread, const trace::Label& label) {
    if (const auto number = reinterpret_cast<size_t>(label.memo); number >= first_memo_)
      return label_ids_[number - first_memo_];
    label.memo = reinterpret_cast<void*>(first_memo_ + label_ids_.size());
    LabelIds ids{table_of(label),
                 catalog_.string(category_of(label)),
                 catalog_.string(name_of(label)),
                 0,
                 0,
                 extdata_of(label),
                 fmt::format(R"({{"label":{}}})", catalog_.label(label))};
    if (ids.table == EventTable::kKernel || ids.table == EventTable::kCopy) {
      ids.owner = catalog_.queue(thread);
      ids.detail = catalog_.string(std::string(label.tag(kRangeTag)));
    } else if (ids.table == EventTable::kSample || ids.table == EventTable::kCounter) {
      ids.owner = catalog_.track(thread, label.name);
      if (ids.table == EventTable::kCounter) ids.detail = catalog_.counter(thread, label);
    } else {
      ids.owner = catalog_.thread(catalog_.pid(thread), thread.tid);
    }
    return label_ids_.emplace_back(std::move(ids));
  }

  void add(const Thread& thread, const Event& event, Ending ending, uint64_t stack_id,
           uint64_t parent) {
    const LabelIds& ids = ids_of(thread, *event.label);
    const bool is_work = ids.table == EventTable::kKernel || ids.table == EventTable::kCopy;
    events_.add(ids.category, stack_id, is_work ? stack_id : parent, ids.extdata);
    ++last_event_;
    std::string unfinished;
    if (ending.unfinished) unfinished = R"({"unfinished":true,)" + ids.row_extdata.substr(1);
    const std::string_view extdata = ending.unfinished ? unfinished : ids.row_extdata;
    switch (ids.table) {
      case EventTable::kRegion:
        regions_.add(catalog_.pid(thread), ids.owner, event.start_ns, ending.ns, ids.name,
                     last_event_, extdata);
        return add_args(event, ending.unfinished);
      case EventTable::kSample:
        samples_.add(ids.owner, event.start_ns, last_event_, extdata);
        return add_args(event, false);
      case EventTable::kCounter:
        samples_.add(ids.owner, event.start_ns, last_event_, extdata);
        add_args(event, false);  // a reading is a double, which cannot hold every integer
        return analysis::with_value(
            event.label->operation->args[0].type, event.args[0], [&](auto value) {
              readings_.add(last_event_, ids.detail, static_cast<double>(value));
            });
      case EventTable::kKernel: return add_kernel(thread, event, ending.ns, ids, extdata);
      case EventTable::kCopy: return add_copy(thread, event, ending.ns, ids, extdata);
      case EventTable::kAllocation:
        add_args(event, ending.unfinished);
        return add_allocation(thread, event, ending.ns, ids, extdata);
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
                           static_cast<uint32_t>(signed_arg(work, "thread", track.tid)));
  }

  void add_kernel(const Thread& track, const Event& event, uint64_t end_ns, const LabelIds& ids,
                  std::string_view extdata) {
    const auto arg = [&event](std::string_view name) { return signed_arg(event, name); };
    const uint32_t pid = catalog_.pid(track);
    kernels_.add(pid, launcher_of(track, event), catalog_.agent(pid, track.track.device),
                 catalog_.kernel(track, *event.label, static_cast<uint64_t>(arg("kernel_id"))),
                 arg("dispatch_id"), ids.owner, ids.owner, event.start_ns, end_ns,
                 arg("private_bytes"), arg("group_bytes"), arg("workgroup.x"), arg("workgroup.y"),
                 arg("workgroup.z"), arg("grid.x"), arg("grid.y"), arg("grid.z"), ids.detail,
                 last_event_, extdata);
  }

  void add_copy(const Thread& track, const Event& event, uint64_t end_ns, const LabelIds& ids,
                std::string_view extdata) {
    const uint32_t pid = catalog_.pid(track);
    copies_.add(pid, launcher_of(track, event), event.start_ns, end_ns, ids.name,
                catalog_.agent(pid, signed_arg(event, "destination_device", kHost)),
                catalog_.agent(pid, signed_arg(event, "source_device", kHost)),
                signed_arg(event, kBytesArg), ids.owner, ids.owner, ids.detail, last_event_,
                extdata);
  }

  void add_allocation(const Thread& thread, const Event& event, uint64_t end_ns,
                      const LabelIds& ids, std::string_view extdata) {
    const uint32_t pid = catalog_.pid(thread);
    allocations_.add(pid, ids.owner, catalog_.agent(pid, signed_arg(event, "device", kHost)),
                     event.label->role() == Role::kFree ? "FREE" : "ALLOC",
                     event.label->detail() == Detail::kScratch ? "SCRATCH" : "REAL", event.start_ns,
                     end_ns, signed_arg(event, "address"), signed_arg(event, kBytesArg),
                     last_event_, extdata);
  }

  Store& store_;
  Catalog& catalog_;
  std::vector<LabelIds> label_ids_;  // of this chunk
  size_t first_memo_ = 1;
  std::unordered_map<size_t, std::vector<Open>> open_;  // by thread
  uint64_t last_stack_id_ = uint64_t{1} << 44;          // above any correlation
  int64_t last_event_ = 0;                              // SQLite numbers rows from 1
  Inserter events_{store_, "event", "category_id, stack_id, parent_stack_id, extdata",
                   Inserter::Fixed{"correlation_id", 0}};
  Inserter args_{store_, "arg", "event_id, position, type, name, value"};
  Inserter regions_{store_, "region", R"(pid, tid, start, "end", name_id, event_id, extdata)",
                    kOnNode};
  Inserter samples_{store_, "sample", "track_id, timestamp, event_id, extdata"};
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

}  // namespace
}  // namespace rocpd

void write_rocpd(cluster::RankGroup& /*writers*/, trace::Trace& trace,
                 const std::filesystem::path& destination, const trace::Progress& progress) {
  Staged staged(destination, trace);
  {  // so that the database is closed before it is moved
    const rocpd::Identity identity = rocpd::identity_of(trace);
    sqlite::Store store(staged.path(), "cannot write " + destination.string(),
                        "rocpd_{}" + identity.suffix);
    // It keeps no journal: a file that fails is thrown away.
    store.run(
        "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
        "PRAGMA secure_delete = OFF; PRAGMA cache_size = -8192");
    store.run("BEGIN;" + tables_sql(identity) + rocpd::views_sql());
    rocpd::Catalog catalog(store, trace, identity);
    rocpd::EventWriter writer(store, catalog);
    trace::replay(trace, writer, progress);
    writer.flush();
    catalog.finish(identity);
    store.run("COMMIT");
  }
  staged.commit();
}

}  // namespace furrow::output
