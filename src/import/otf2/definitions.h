// What an archive's events refer to. Any reference may lead nowhere.
#pragma once

#include <otf2/otf2.h>

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "import/otf2/record.h"
#include "import/recording.h"

namespace furrow::import::otf2 {

template <typename Entry>
struct Table : std::unordered_map<uint64_t, Entry> {
  [[nodiscard]] const Entry* get(uint64_t id) const {
    const auto found = this->find(id);
    return found == this->end() ? nullptr : &found->second;
  }
};

// The members `name`, `file` and the like are ids of strings.
struct Node {
  uint64_t name = OTF2_UNDEFINED_STRING;
  uint64_t parent = OTF2_UNDEFINED_SYSTEM_TREE_NODE;
  uint64_t model = OTF2_UNDEFINED_STRING;
  bool is_host = false;
  bool is_device = false;
};

struct LocationGroup {
  uint64_t name, type, node, creator;
};

struct Location {
  uint64_t name, type, events, group;
};

struct Region {
  uint64_t name, description, role, paradigm, file, line;
};

struct Group {
  uint64_t type, paradigm, flags;
  std::vector<uint64_t> members;
};

struct Comm {
  uint64_t name, group;
  std::optional<uint64_t> other_group{};  // of an intercommunicator
};

struct MetricMember {
  uint64_t name, description, mode, base;
  int64_t exponent;
  uint64_t unit;
};

struct MetricInstance {
  uint64_t metric_class, scope_type, scope;
};

struct SourceLine {
  uint64_t file, line;
};

struct CallingContext {
  uint64_t region, source, parent;
};

struct Described {
  uint64_t name, description;
};

double scaled(double value, uint64_t base, int64_t exponent);

class Definitions {
 public:
  void add(const Record& record);

  // Empty if there is none.
  [[nodiscard]] std::string_view text(uint64_t string) const;
  // From the start of the archive. It may be a time that no recording admits.
  [[nodiscard]] Time time_of(uint64_t ticks) const;
  [[nodiscard]] std::optional<uint64_t> attribute(const Record& event, std::string_view name) const;

  // The locations that take part in a paradigm. For MPI they are the world's ranks.
  [[nodiscard]] std::span<const uint64_t> participants(uint64_t paradigm) const;
  // The index among those of what an event calls `rank`. Not for a group of type COMM_SELF.
  [[nodiscard]] std::optional<uint64_t> participant(const Group& group, uint64_t rank) const;
  [[nodiscard]] const Group* group_of(uint64_t comm) const;

  bool is_by_furrow = false;
  uint64_t ticks_per_second = 0;
  uint64_t first_tick = 0;
  uint64_t length_in_ticks = 0;
  uint64_t unix_time_ns = OTF2_UNDEFINED_TIMESTAMP;

  Table<Described> attributes;
  Table<uint64_t> parameters;  // their names
  Table<Node> nodes;
  Table<LocationGroup> location_groups;
  std::map<uint64_t, Location> locations;
  Table<Region> regions;
  Table<Group> groups;
  Table<Comm> comms;
  Table<uint64_t> windows;  // their communicators
  Table<MetricMember> metric_members;
  Table<std::vector<uint64_t>> metric_classes;
  Table<MetricInstance> metric_instances;
  Table<SourceLine> source_lines;
  Table<CallingContext> contexts;
  Table<uint64_t> sampling_periods_ns;  // 0 for one that counts something other than time

 private:
  void add_group(const Record& record);

  Table<std::string> strings_;
  Table<std::vector<uint64_t>> participants_;
};

}  // namespace furrow::import::otf2
