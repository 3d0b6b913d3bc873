// What the reader says of an event. It comes from the trace and not from this build's tables, so a
// consumer needs to know no source.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"

namespace furrow::trace {

struct OperationInfo {
  struct Arg {
    std::string name;
    ArgType type{};
  };

  std::string domain;
  std::string op;
  std::string kind;  // may be empty
  Shape shape{};
  std::vector<Arg> args;
};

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

  mutable void* memo = nullptr;  // the consumer's own, to save it a look-up per event
  Shape shape{};
  bool has_value = false;   // its first argument is a payload, a size or a counter's value
  bool has_result = false;  // its last argument, which is right only once it has ended
  bool is_hidden = false;   // by the user's filter; consumers never see such a label
  uint32_t arg_count = 0;
  uint32_t correlation_at = 0;  // `arg_count` if it has none
  std::shared_ptr<const OperationInfo> operation;
  std::string name;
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
