// A stop ends a long read or write early, as a signal does. This is what remains of it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <optional>

#include "record/sampler/ptrace/stopped_thread.h"

namespace furrow::sampler {

class Transfer {
 public:
  // Nothing unless the thread's call has moved a part of its bytes, and would have gone on.
  static std::optional<Transfer> cut_short(pid_t tid, const StoppedThread& thread);

  // The call that moves the next piece, and how many bytes that has.
  [[nodiscard]] Call next() const;
  [[nodiscard]] uint64_t next_size() const { return pieces_.front().size; }
  void advance(uint64_t bytes);

  [[nodiscard]] bool is_complete() const { return pieces_.empty(); }
  // What the program's own call is to return.
  [[nodiscard]] uint64_t moved() const { return moved_; }

  // As an iovec.
  struct Piece {
    uint64_t address = 0;
    uint64_t size = 0;
  };
  // The call for a piece, and which of its arguments say where that is.
  struct Form {
    Call call;
    std::optional<size_t> address_at;
    size_t size_at = 0;
    // Makes the whole call again: it consumes nothing, so the last answer is as good.
    bool starts_over = false;
  };

 private:
  Transfer(const Form& form, std::deque<Piece> pieces) : form_(form), pieces_(std::move(pieces)) {}

  Form form_;
  std::deque<Piece> pieces_;
  uint64_t moved_ = 0;
};

}  // namespace furrow::sampler
