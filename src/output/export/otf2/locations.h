// Chooses a location for each event, so that all of one location come in order and nest.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "output/export/lanes.h"
#include "output/export/otf2/timelines.h"
#include "trace/read/trace.h"

namespace furrow::output::otf2 {

class Locations {
 public:
  struct Location : Timeline {
    OTF2_StringRef name = 0;
    OTF2_LocationType type = OTF2_LOCATION_TYPE_CPU_THREAD;
    bool is_merged = false;  // into another
  };

  Locations(const trace::Trace& trace, Definitions& definitions);

  Timeline& of_thread(const trace::Thread& thread) { return *threads_[thread.index].own; }
  Timeline& for_range(const trace::Thread& thread, const Description& range) {
    return thread.has_crossing ? for_stack(thread, range.stack) : of_thread(thread);
  }
  Timeline& for_span(const trace::Thread& thread, const Description& span, uint64_t start_ns,
                     uint64_t end_ns);

  // A rank is known by the first location on which it used MPI.
  void stand_for(uint32_t rank, const Timeline& timeline) {
    if (of_rank_[rank] == OTF2_UNDEFINED_LOCATION) of_rank_[rank] = timeline.location;
  }
  // A rank that has none gets an empty one, so that messages can name it.
  const std::vector<uint64_t>& of_all_ranks();

  std::deque<Location>& all() { return locations_; }
  // Writes the events that are left. Each location costs two files, so where there are many, those
  // that are in use for a small part of `run_ns` take turns on a few.
  void finish(Timelines& timelines, uint64_t run_ns);
  void write(OTF2_GlobalDefWriter* writer) const;

 private:
  struct Group {
    OTF2_StringRef name;
    OTF2_LocationGroupRef creator;  // a device's is its process; a process has none
    OTF2_StringRef host;
    uint64_t life_ns = ~uint64_t{0};  // of its process
  };

  struct OfThread {
    Location* own = nullptr;
    std::map<OTF2_StringRef, Location*> stacks;
    std::map<OTF2_StringRef, Lanes<Location*>> lanes;
  };

  void add_process(const trace::Process& process, const trace::Trace& trace);
  OTF2_LocationGroupRef add_group(const std::string& name, std::string_view host,
                                  OTF2_LocationGroupRef creator = OTF2_UNDEFINED_LOCATION_GROUP);
  Location& add(const std::string& name, OTF2_LocationType type, OTF2_LocationGroupRef group);
  Location& add_beside(const Location& own, const std::string& purpose);
  Timeline& for_stack(const trace::Thread& thread, OTF2_StringRef stack);
  // By the group that they will be in.
  std::map<OTF2_LocationGroupRef, std::vector<Location*>> pool_brief(uint64_t longest_ns);
  void merge(std::vector<Location*> brief, OTF2_LocationGroupRef group, Timelines& timelines);
  void drop_empty_groups();

  Definitions& definitions_;
  OTF2_StringRef machine_;
  OTF2_StringRef node_;
  std::map<OTF2_StringRef, OTF2_SystemTreeNodeRef> hosts_;
  std::vector<uint64_t> of_rank_;
  std::vector<Group> groups_;
  std::deque<Location> locations_;
  std::vector<OfThread> threads_;
};

}  // namespace furrow::output::otf2
