#pragma once

#include <filesystem>
#include <functional>

#include "trace/read/trace.h"

namespace furrow::output {

// A file or folder that appears whole, at `commit`, or not at all. Until then it has another name
// beside its own, and is removed if the command fails or is interrupted. It keeps the
// permissions of what it replaces.
class Staged {
 public:
  // Says whether what is already at a path is an earlier result of the same kind.
  using IsOurs = std::function<bool(const std::filesystem::path&)>;

  // With `is_ours` it is a folder, which is made; else it is a file, which is made empty. Throws an
  // Error if it would replace a part of the trace, or a folder with other things in it.
  Staged(const std::filesystem::path& destination, const trace::Trace& source, IsOurs is_ours = {});
  Staged(const std::filesystem::path& destination, IsOurs is_ours);
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  ~Staged();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void commit();

 private:
  void check_destination() const;

  std::filesystem::path destination_;
  std::filesystem::path path_;
  IsOurs is_ours_;
};

// From now on, a signal that asks the process to end first removes all that is staged. Call it
// before starting any thread.
void clean_up_on_signals();

// Throws an Error if writing there would change the trace.
void refuse_part_of(const trace::Trace& trace, const std::filesystem::path& destination);

}  // namespace furrow::output
