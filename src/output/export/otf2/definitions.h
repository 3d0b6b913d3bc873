// What events refer to: strings, regions, attributes and metrics. They are written last.
#pragma once

#include <otf2/otf2.h>

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "output/export/otf2/regions.h"
#include "trace/read/mpi_marks.h"

namespace furrow::output::otf2 {

struct Attribute {
  OTF2_AttributeRef id;
  OTF2_Type type;
};

// What all events with equal labels share.
struct Description {
  uint32_t index = 0;
  uint32_t id = 0;           // a region, or for a counter a metric's member
  OTF2_StringRef stack = 0;  // its domain and scope, within which ranges always nest
  std::vector<std::pair<OTF2_AttributeRef, OTF2_StringRef>> tags;
  std::vector<Attribute> args;
  uint32_t correlation_at = 0;
  bool has_result = false;
  // If it has a role, it is as a rule a record of MPI's, and not a region.
  trace::MpiMark mpi;
  OTF2_CollectiveOp collective = 0;
  std::vector<size_t> beyond_record;  // the arguments that such a record has no field for
};

class Definitions {
 public:
  OTF2_StringRef string(std::string_view text);
  [[nodiscard]] const std::string& text_of(OTF2_StringRef id) const { return strings_[id]; }
  Attribute attribute(std::string_view name, OTF2_Type type, std::string_view description = "");

  const Description& describe(const trace::Label& label) {
    if (label.memo == nullptr) label.memo = &find_or_add(label);
    return *static_cast<const Description*>(label.memo);
  }
  [[nodiscard]] const Description& description(size_t index) const { return *descriptions_[index]; }

  // The counter of a group, as one location reports it.
  OTF2_MetricRef metric(const Description& counter, OTF2_LocationRef recorder,
                        OTF2_LocationGroupRef group);

  // For when groups have been merged. `ids` has the new id of each.
  void renumber_groups(const std::vector<OTF2_LocationGroupRef>& ids) {
    for (Metric& metric : metrics_) {
      if (metric.recorder != OTF2_UNDEFINED_LOCATION) metric.group = ids[metric.group];
    }
  }

  // Call it once all events are described, and before `write_strings`.
  void settle_paradigms();
  void write_strings(OTF2_GlobalDefWriter* writer) const;
  // Returns how many groups it wrote.
  OTF2_GroupRef write_the_rest(OTF2_GlobalDefWriter* writer) const;

 private:
  struct Region {
    OTF2_StringRef name;
    OTF2_StringRef canonical_name;
    OTF2_StringRef description;
    RegionKind kind;
    OTF2_StringRef file;
    uint32_t line;
  };

  struct Metric {
    OTF2_MetricMemberRef member;
    OTF2_LocationRef recorder;  // undefined for the class, of which the others are instances
    OTF2_LocationGroupRef group;
  };

  // An attribute or a metric's member: its name, description and type.
  using Typed = std::tuple<OTF2_StringRef, OTF2_StringRef, OTF2_Type>;

  Description& find_or_add(const trace::Label& label);
  OTF2_RegionRef region(const trace::Label& label, OTF2_StringRef stack);
  OTF2_MetricMemberRef member(const trace::Label& label, OTF2_StringRef stack);
  OTF2_GroupRef write_regions(OTF2_GlobalDefWriter* writer) const;
  void write_metrics(OTF2_GlobalDefWriter* writer) const;

  std::deque<std::string> strings_;
  std::unordered_map<std::string_view, OTF2_StringRef> string_ids_;
  const OTF2_StringRef empty_ = string("");
  std::unordered_map<std::string, Description> by_label_;
  std::vector<const Description*> descriptions_;
  std::vector<Typed> attributes_;
  std::map<Typed, OTF2_AttributeRef> attribute_ids_;
  std::vector<Region> regions_;
  std::map<std::pair<OTF2_StringRef, OTF2_StringRef>, OTF2_RegionRef> region_ids_;
  std::map<OTF2_StringRef, std::vector<uint64_t>> regions_by_stack_;
  std::map<OTF2_Paradigm, OTF2_StringRef> paradigms_;
  std::vector<Typed> members_;
  std::map<Typed, OTF2_MetricMemberRef> member_ids_;
  std::vector<Metric> metrics_;
  std::map<std::pair<OTF2_MetricMemberRef, OTF2_LocationRef>, OTF2_MetricRef> metric_ids_;
};

}  // namespace furrow::output::otf2
