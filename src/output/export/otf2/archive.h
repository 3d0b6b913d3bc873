#pragma once

#include <otf2/otf2.h>

#include <filesystem>
#include <string>

namespace furrow::output::otf2 {

// While one of these exists, any call to libotf2 that fails throws an Error, so that no result
// needs a check. The archive is then abandoned: closing it after a failed write frees memory twice.
class Archive {
 public:
  // Errors name `destination`, which is what `folder` will become.
  Archive(const std::filesystem::path& folder, const std::filesystem::path& destination,
          uint32_t ranks);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  static bool is_at(const std::filesystem::path& folder);

  [[nodiscard]] OTF2_Archive* get() const { return archive_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[noreturn]] void fail(const std::string& cause) const;
  void close();

 private:
  std::filesystem::path folder_;
  std::filesystem::path destination_;
  OTF2_Archive* archive_ = nullptr;
};

}  // namespace furrow::output::otf2
