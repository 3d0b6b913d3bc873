// The two things about the loader that Furrow sees to for each program that is started.
//
// A program that is linked to ROCTx is to start where there is none, which takes Furrow's folder in
// LD_LIBRARY_PATH. But programs must not see that, or a script's ${LD_LIBRARY_PATH:-DEFAULT} would
// lose its default. So the folder is lent: added at each exec, and taken out again once the loader,
// which keeps its own copy, has read it.
#pragma once

#include <alloca.h>

#include <cstddef>
#include <string_view>

namespace furrow::preload {

// Before the program's constructors.
void take_back_roctx_folder();

// All of it is safe after vfork and in a signal handler.
class ChildEnvironment {
 public:
  ChildEnvironment() = default;
  // `refused` is Furrow's item of LD_PRELOAD if the new loader would print an error about it.
  ChildEnvironment(const char* program, char* const* given, std::string_view refused);

  [[nodiscard]] bool is_changed() const { return entries_ != 0; }

  // Calls `start` with the changed environment.
  template <typename Start>
  int use(Start start) const {
    auto** const entries = static_cast<char**>(alloca(entries_ * sizeof(char*)));
    write(entries, static_cast<char*>(alloca(text_bytes_)));
    return start(entries);
  }

 private:
  void write(char** entries, char* text) const;

  char* const* given_ = nullptr;
  std::string_view refused_;
  const char* changed_ = nullptr;  // the entry that is replaced, if any
  size_t entries_ = 0;
  size_t text_bytes_ = 0;
};

}  // namespace furrow::preload
