// The kernel's timer on one thread's CPU time. At each period it copies the thread's registers and
// the top of its stack to a ring. The thread gets no signal, and no call of its is interrupted.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "base/file.h"
#include "record/unwind/unwinder.h"

namespace furrow::sampler {

class PerfEvent {
 public:
  // Takes the ring's records, in order.
  class Reader {
   public:
    virtual ~Reader() = default;
    // There is no snapshot of a thread that has no 64-bit user context.
    virtual void sample(uint64_t time_ns, const unwind::Snapshot* snapshot, bool is_in_kernel) = 0;
    virtual void mapped(const unwind::Region& region) = 0;
    virtual void executed(uint64_t time_ns, std::string_view name) = 0;
    virtual void lost(uint64_t records) = 0;
  };

  struct Wish {
    bool operator==(const Wish&) const = default;

    uint64_t period_ns = 0;
    bool wakes_at_each = false;  // and not only when the ring is half full
    bool copies_much = false;    // of the stack: as much as the kernel will
  };

  // Why this machine does not allow them, and the way out, if it does not.
  static std::optional<std::string> obstacle();
  // Only a privileged user gets the samples that fall while a thread is in the kernel.
  static bool sees_kernel();
  // Null on failure, with errno set. The first sample comes at once, or else after a period.
  static std::unique_ptr<PerfEvent> open(pid_t tid, const Wish& wish, bool starts_at_once);

  // Readable as wished. It hangs up when the thread ends.
  [[nodiscard]] int fd() const { return file_.fd(); }
  [[nodiscard]] const Wish& wish() const { return wish_; }

  void drain(Reader& reader);

 private:
  static void read_record(std::string_view record, Reader& reader);

  File file_;
  File opener_;  // gives the sample at the start
  std::unique_ptr<Mapping> ring_;
  Wish wish_;
};

}  // namespace furrow::sampler
