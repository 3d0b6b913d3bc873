// What the reader says of an event. It comes from the trace and not from this build's tables, so a
// consumer needs to know no source.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/event.h"
#include "common/model/role.h"
#include "trace/format/place.h"

namespace furrow::trace {

struct OperationInfo {
  struct Arg {
    std::string name;
    ArgType type{};

    void serialize(auto& archive) { archive(name, type); }
  };

  // Consumers count on the arguments that a role promises, so one that lacks them is not taken.
  void set_role(Role wanted, Detail its_detail) {
    const bool lacks_args =
        (wanted == Role::kTeam && args.size() < 2) || (wanted == Role::kMember && args.size() < 3);
    role = lacks_args ? Role::kOther : wanted;
    detail = its_detail;
  }

  // The index of the argument with that name, or `args.size()`.
  [[nodiscard]] size_t position_of(std::string_view name) const {
    return static_cast<size_t>(std::ranges::find(args, name, &Arg::name) - args.begin());
  }

  void serialize(auto& archive) { archive(domain, op, kind, shape, args, role, detail); }

  std::string domain;
  std::string op;
  std::string kind;  // may be empty
  Shape shape{};
  std::vector<Arg> args;
  // Operations with the same `op` may differ in these, as an allocation and a free do.
  Role role{};
  Detail detail{};
};

inline constexpr std::string_view kPlaceJoint = " @ ";

// An operation, a name and its tags. Each belongs to one chunk, and so to one thread.
struct Label {
  struct Tag {
    std::string key;
    std::string value;
  };

  // Names are distinct from those of other scopes. Empty if it has none.
  [[nodiscard]] std::string_view scope() const { return tag(kScopeTag); }

  [[nodiscard]] std::string_view tag(std::string_view key) const {
    for (const Tag& each : tags) {
      if (each.key == key) return each.value;
    }
    return {};
  }

  [[nodiscard]] Role role() const { return operation->role; }
  [[nodiscard]] Detail detail() const { return operation->detail; }

  // The name without its place: "loop" for "loop @ f (a.c:42)".
  [[nodiscard]] std::string_view title() const {
    return place ? std::string_view(name).substr(0, title_bytes) : name;
  }

  // What a source's own mark is about: "MPI_Bcast" for "collective: MPI_Bcast". It may be empty.
  [[nodiscard]] std::string_view subject() const {
    return title().substr(std::min(operation->op.size() + 2, title().size()));
  }

  mutable void* memo = nullptr;  // the consumer's own, to save it a look-up per event
  Shape shape{};
  bool has_value = false;   // its first argument is a payload, a size or a counter's value
  bool has_result = false;  // its last argument, which is right only once it has ended
  bool is_hidden = false;   // by the user's filter; consumers never see such a label
  uint32_t arg_count = 0;
  uint32_t correlation_at = 0;  // `arg_count` if it has none
  uint32_t title_bytes = 0;
  std::shared_ptr<const OperationInfo> operation;
  std::shared_ptr<const Place> place;  // null unless the event is named after an address
  std::string name;                    // as it is shown, with the text of its place
  std::vector<Tag> tags;
};

struct Event {
  const Label* label = nullptr;
  const uint64_t* args = nullptr;  // label->arg_count of them
  uint64_t start_ns = 0;

  // For ranges of one thread that come from different chunks.
  [[nodiscard]] bool is_same_as(const Event& other) const {
    return start_ns == other.start_ns && label->name == other.label->name &&
           label->operation->domain == other.label->operation->domain &&
           label->scope() == other.label->scope();
  }

  [[nodiscard]] uint64_t arg(std::string_view name, uint64_t otherwise = 0) const {
    const size_t at = label->operation->position_of(name);
    return at < label->arg_count ? args[at] : otherwise;
  }

  // 0 if it has none.
  [[nodiscard]] uint64_t correlation() const {
    return label->correlation_at < label->arg_count ? args[label->correlation_at] : 0;
  }
};

// An event that nests.
struct Range : Event {
  uint64_t self_ns = 0;  // time as its thread's innermost range
  void* memo = nullptr;  // the consumer's own, from begin to end
};

struct Ending {
  uint64_t ns = 0;
  bool unfinished = false;  // the end was never seen, and `ns` is the last known time
};

}  // namespace furrow::trace
