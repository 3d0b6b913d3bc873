// What Furrow changes in the environment of each program that is started: it adds the items of
// common/model/startup_item.h, or leaves itself out of LD_PRELOAD where the loader would refuse it.
// It also releases the variables of held_variables.h.
#pragma once

#include <alloca.h>

#include <array>
#include <cstddef>
#include <string_view>

#include "common/model/startup_item.h"

namespace furrow::preload {

// Before the program's constructors.
void remove_startup_items();

// All of it is safe after vfork and in a signal handler.
class ChildEnvironment {
 public:
  ChildEnvironment() = default;
  // It only releases held variables.
  explicit ChildEnvironment(char* const* given);
  // `refused` is Furrow's item of LD_PRELOAD if the new loader would print an error about it.
  ChildEnvironment(const char* program, char* const* given, std::string_view refused);

  [[nodiscard]] bool is_changed() const { return change_count_ != 0 || has_held_; }

  // Calls `start` with the changed environment.
  template <typename Start>
  int use(Start start) const {
    auto** const entries =
        static_cast<char**>(alloca((given_count_ + change_count_ + 1) * sizeof(char*)));
    write(entries, static_cast<char*>(alloca(text_bytes_)));
    return start(entries);
  }

 private:
  struct Change {
    const char* replaced;  // null if the variable is not set
    std::array<std::string_view, 5> parts;
  };

  void add(const Change& change);
  void add_item(const StartupItem& item);
  void write(char** entries, char* text) const;

  char* const* given_ = nullptr;
  size_t given_count_ = 0;
  std::array<Change, 2> changes_{};
  size_t change_count_ = 0;
  size_t text_bytes_ = 0;
  bool has_held_ = false;
};

}  // namespace furrow::preload
