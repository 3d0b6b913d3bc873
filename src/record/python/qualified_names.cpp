#include "record/python/qualified_names.h"

#include <algorithm>

namespace furrow::python {
namespace {

constexpr int kMostSteps = 1500;  // of a few system calls each, once for each function
constexpr int kMostWrappers = 4, kMostClassDepth = 2;
constexpr size_t kMostCallers = 16;

class Search {
 public:
  Search(Objects& objects, const BareCode& code)
      : objects_(objects), code_(code), at_(objects.layout.naming) {}

  std::optional<std::string> run() {
    for (const uint64_t caller : code_.callers.first(std::min(kMostCallers, code_.callers.size())))
      if (auto name = in_constants(caller)) return name;
    return in_namespace(code_.globals, 0);
  }

 private:
  struct Entry {
    uint64_t key, value;
  };

  bool may_step() { return ++steps_ <= kMostSteps; }

  // functools.wraps gives a function another's name, which is not that of its code.
  std::optional<std::string> if_its_name(uint64_t object) {
    const auto text = objects_.text(object);
    if (!text || !text->utf8.ends_with(code_.name)) return {};
    const size_t start = text->utf8.size() - code_.name.size();
    if (start > 0 && text->utf8[start - 1] != '.') return {};
    return text->utf8;
  }

  // The name follows the code, unless the same name came before.
  std::optional<std::string> in_constants(uint64_t maker) {
    const auto constants = objects_.items(objects_.word(maker + at_.constants));
    const auto found = std::ranges::find(constants, code_.address);
    if (found == constants.end()) return {};
    for (auto at = std::min(found + 2, constants.end()); at != constants.begin() && may_step();) {
      if (!objects_.is_a(*--at, "str")) continue;
      if (auto name = if_its_name(*at)) return name;
    }
    return {};
  }

  // Those of a dictionary that holds its own values, as that of a module or of a class does.
  std::vector<Entry> entries_of(uint64_t dict) {
    constexpr size_t kSlotsAt = 8, kCountAt = 32, kHeadBytes = 40, kEntryBytes = 24;
    const uint64_t keys = objects_.word(dict + at_.dict_keys);
    const std::string head = objects_.raw({keys, kHeadBytes});
    const uint64_t slots = field(head, kSlotsAt);
    if (slots > UINT16_MAX) return {};
    const std::string all = objects_.raw({keys + kHeadBytes + slots * (slots <= 128 ? 1 : 2),
                                          std::min(slots, field(head, kCountAt)) * kEntryBytes});
    std::vector<Entry> entries;
    for (size_t at = 0; at < all.size(); at += kEntryBytes)
      entries.push_back({field(all, at + 8), field(all, at + 16)});
    return entries;
  }

  bool is_class(uint64_t object) {
    constexpr uint64_t kMakesClasses = 1U << 31;
    const uint64_t type = objects_.word(object + objects_.layout.object.type);
    return (objects_.word(type + at_.type_flags) & kMakesClasses) != 0;
  }

  std::optional<std::string> in_namespace(uint64_t dict, int depth) {
    const std::vector<Entry> entries = entries_of(dict);
    // Names are interned, so equal ones have one address.
    const auto named = std::ranges::find(entries, code_.name_object, &Entry::key);
    if (named != entries.end())
      if (auto name = in_callable(named->value, 0)) return name;
    if (depth == kMostClassDepth) return {};

    std::vector<uint64_t> classes;
    for (const Entry& entry : entries)
      if (may_step() && is_class(entry.value))
        classes.push_back(objects_.word(entry.value + at_.type_dict));
    // All the nearer classes first, since going into each one's members takes far longer.
    for (const int inner : {kMostClassDepth, depth + 1})
      for (const uint64_t members : classes)
        if (auto name = in_namespace(members, inner); name || steps_ > kMostSteps) return name;
    return {};
  }

  std::optional<std::string> in_callable(uint64_t object, int depth) {
    if (depth > kMostWrappers || !may_step()) return {};
    // A cell, a property, a static method and a class method all start with what they wrap.
    if (!objects_.is_a(object, "function"))
      return in_callable(objects_.word(object + objects_.layout.object.size), depth + 1);
    if (objects_.word(object + at_.function_code) == code_.address)
      return if_its_name(objects_.word(object + at_.function_name));
    const uint64_t closure = objects_.word(object + at_.function_closure);
    for (const uint64_t cell : objects_.items(closure))
      if (auto name = in_callable(cell, depth + 1)) return name;
    return {};
  }

  Objects& objects_;
  const BareCode& code_;
  decltype(Layout::naming) at_;
  int steps_ = 0;
};

}  // namespace

std::optional<std::string> qualified_name(Objects& objects, const BareCode& code) {
  return Search(objects, code).run();
}

}  // namespace furrow::python
