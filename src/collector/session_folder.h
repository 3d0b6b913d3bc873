#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "base/file.h"
#include "ring/session.h"

namespace furrow::collector {

// Where sessions are made: $FURROW_SHM_DIR, or /dev/shm.
std::filesystem::path shared_memory_root();

// This user's sessions whose collector is gone.
std::vector<std::filesystem::path> stale_sessions();

// The recording's end of ring/session.h. Removes the folder when it is destroyed.
class SessionFolder {
 public:
  explicit SessionFolder(const ring::Settings& settings);
  SessionFolder(const SessionFolder&) = delete;
  SessionFolder& operator=(const SessionFolder&) = delete;
  ~SessionFolder() { remove(); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] ring::Control& control() const {
    return *static_cast<ring::Control*>(mapping_->data());
  }

  // Whoever keeps this open is the collector, as far as the traced processes can tell.
  File take_lock() { return std::move(lock_); }

  void remove() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<Mapping> mapping_;
  File lock_;
};

}  // namespace furrow::collector
