#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>

namespace furrow::unwind {

// Another process's memory, as it is now. Nothing in it is trusted.
class Memory {
 public:
  virtual ~Memory() = default;

  // Returns how many bytes could be read.
  virtual size_t read(uint64_t address, std::span<char> buffer) const = 0;

  struct Piece {
    uint64_t address;
    std::span<char> buffer;
  };
  // Shortens each buffer to what could be read.
  virtual void read_all(std::span<Piece> pieces) const;

  template <typename Value>
  [[nodiscard]] std::optional<Value> at(uint64_t address) const {
    Value value{};
    if (read(address, {reinterpret_cast<char*>(&value), sizeof value}) != sizeof value) return {};
    return value;
  }
};

// The process is not stopped, and cannot tell.
class ProcessMemory final : public Memory {
 public:
  explicit ProcessMemory(pid_t pid) : pid_(pid) {}
  size_t read(uint64_t address, std::span<char> buffer) const override;
  void read_all(std::span<Piece> pieces) const override;  // with few system calls

 private:
  pid_t pid_;
};

}  // namespace furrow::unwind
