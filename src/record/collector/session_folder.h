#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "common/ring/session.h"

namespace furrow::collector {

// Where sessions are made: $FURROW_SHM_DIR, or /dev/shm.
std::filesystem::path shared_memory_root();

// One of this user's sessions on this machine.
struct FoundSession {
  // Whether that is its stream, wherever the trace has been moved or copied.
  [[nodiscard]] bool wrote(const std::filesystem::path& file) const;

  std::filesystem::path path;
  bool is_live = false;            // it has a collector, or a supervisor that will start one
  std::filesystem::path stream{};  // as it was then; empty if none was begun
  std::string opening{};           // the stream's first bytes
};

std::vector<FoundSession> find_sessions();
// Of folders whose remover was killed.
void finish_removals();

// The recording's end of common/ring/session.h.
class SessionFolder {
 public:
  // A new one, which is removed when this is destroyed.
  explicit SessionFolder(const ring::Settings& settings);
  // One that exists, and stays. Throws an Error if this build cannot use it.
  explicit SessionFolder(std::filesystem::path existing);
  SessionFolder(const SessionFolder&) = delete;
  SessionFolder& operator=(const SessionFolder&) = delete;
  ~SessionFolder() {
    if (is_own_) remove();
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] ring::Control& control() const {
    return *static_cast<ring::Control*>(mapping_->data());
  }

  // While anyone has this open there is a collector, as far as the traced processes can tell.
  [[nodiscard]] const File& lock() const { return lock_; }
  // False if another holds it.
  bool take_lock();
  void drop_lock() { lock_ = File(); }

  // Lets `find_sessions` tell whose it is. The stream must have its first chunk.
  void label(const std::filesystem::path& stream) const;

  // In the order in which they were made.
  [[nodiscard]] std::vector<std::string> ring_names() const;
  [[nodiscard]] bool has_running_processes() const;
  [[nodiscard]] bool was_deleted() const;

  // Whether there is the room to keep the start of a spent ring until it is disposed of.
  [[nodiscard]] bool can_afford_spares() const;
  // Of spent rings, which no snapshot may need any longer.
  void dispose_of(const std::vector<std::string>& names);

  void remove() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<Mapping> mapping_;
  File lock_;
  bool is_own_ = false;
  uint32_t next_spare_ = 0;
};

}  // namespace furrow::collector
