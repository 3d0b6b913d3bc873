// Turns MPI's records into the marks of common/model/mpi.h and mpi_requests.h.
#pragma once

#include <map>

#include "import/otf2/cursor.h"
#include "import/otf2/pairing.h"

namespace furrow::import::otf2 {

class Messages {
 public:
  explicit Messages(Cursor& at);

  // False if it is none of MPI's.
  bool take(const Record& event);
  void end_location();
  void finish();

 private:
  // As one rank sees it.
  struct Communicator {
    uint64_t id;
    const Group* peers;
    uint64_t size;
  };

  // A mark that waits for its sequence. Its members are all words, to go into a spool.
  struct Mark {
    const Thread* thread = nullptr;
    LabelId label{};
    Time time = 0;
    uint64_t closes = 0;
    std::array<uint64_t, 6> args{};
    // Of a collective.
    LabelId unpaired_label{};
    Time joined = kNoEnd;  // if it is non-blocking
  };

  // The start of an operation, which gives it its place among the others.
  struct Start {
    Time time;
    uint32_t order;
    bool closes;
    std::string_view function;
  };

  struct Request {
    Kind kind;
    Start start;
    uint64_t number;
    std::optional<Mark> send{};  // which has no sequence if it is cancelled
    bool is_told = false;        // its `post` mark
  };

  // In messages.cpp.
  LabelId label_of(const CallSpec& spec, std::string_view function = "");
  [[nodiscard]] uint64_t own_rank() const;
  const Communicator* communicator(uint64_t comm, std::optional<uint64_t> window = {});
  std::optional<Communicator> describe(const Comm& comm, uint64_t id);
  [[nodiscard]] std::optional<uint64_t> world_rank(const Communicator& in, uint64_t rank) const;
  Start start_now();
  Request& open_request(const Record& event, uint64_t id);
  void take_message(const Record& event);
  void take_post(const Record& event);
  void take_completion(const Record& event);
  void add_message(const Mark& mark, bool is_send, const Start& start);
  void tell_post(const Request& request, uint64_t peer, uint64_t tag, uint64_t in);
  void close(const Request& request);

  // In messages_collectives.cpp.
  void take_collective(const Record& event, const Communicator* in, size_t root_at);
  bool take_one_sided(const Record& event);
  void finish_collectives();

  Cursor& at_;
  Pairing messages_;
  Pairing collectives_;
  std::map<std::pair<const CallSpec*, std::string_view>, LabelId> labels_;
  const Process* process_ = nullptr;
  std::map<uint64_t, std::optional<Communicator>> communicators_;  // of that process
  uint64_t request_count_ = 0;                                     // the same
  std::map<uint64_t, Request> requests_;                           // of this location
  uint32_t order_ = 0;
};

}  // namespace furrow::import::otf2
