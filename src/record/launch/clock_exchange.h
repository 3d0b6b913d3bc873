#pragma once

#include <netinet/in.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "base/file.h"
#include "trace/format/membership.h"

namespace furrow::launch {

// Measures this node's clock against another's, as NTP does: it sends a question over UDP, and
// notes the other's time in the answer and its own before and after. The other read its clock
// between those two, which bounds the offset. It makes no use of the job's own network library, so
// it works whichever ranks are recorded, and whatever they do.
//
// Of the supervisors that share a clock, one measures it. The first of these to come is the server,
// and posts its addresses and a random key in the trace's folder. When a server or a client ends,
// another takes its place. Nothing here fails: the reader reports a clock that was not measured.
class ClockExchange {
 public:
  using Keep = std::function<void(const trace::Exchange&)>;

  // With `is_local`, nothing leaves the machine.
  ClockExchange(const std::filesystem::path& trace, const trace::Membership& place, bool is_local,
                Keep keep);

  // Readable when there is work before its time. May be negative.
  [[nodiscard]] int fd() const { return socket_.fd(); }
  // Does what is due, without waiting. Returns the milliseconds until more is.
  int work();
  // Takes a last measure, or gives the others a moment for theirs.
  void finish();

 private:
  struct Poster {
    uint64_t clock = 0;
    uint64_t key = 0;
    uint32_t port = 0;
    uint32_t address_count = 0;
    std::array<in_addr, 16> addresses{};
  };

  struct Packet {
    uint64_t key = 0;
    uint32_t serial = 0;
    uint32_t address = 0;      // its place on the poster
    uint64_t answered_ns = 0;  // 0 in a question
  };

  bool speaks_for_clock();
  bool open_socket();
  void read_poster();
  void post();
  void ask();
  void receive();
  void take_answer(const Packet& answer, uint64_t heard_ns);
  void end_round();
  void rest();

  std::filesystem::path poster_path_;
  trace::Membership place_;
  bool is_local_;
  Keep keep_;
  File lease_;
  File socket_;
  std::optional<Poster> poster_;
  bool is_answering_ = false;
  bool was_asked_ = false;
  std::optional<uint32_t> address_;  // that has answered
  int questions_left_ = 0;           // in this round
  uint32_t serial_ = 0;
  uint64_t asked_ns_ = 0;
  std::optional<trace::Exchange> quickest_;  // of this round
  uint64_t due_ns_ = 0;
};

}  // namespace furrow::launch
