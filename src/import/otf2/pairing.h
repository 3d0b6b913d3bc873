// OTF2 does not say which receive takes which send, or which calls make one collective: that
// follows from their order. Nor does it say more of a kernel than where it was launched from.
//
// Each of these is a step of some party in a channel. The parties' nth steps belong together, but
// only if none is missing. So a channel is paired only if all of its parties have the same steps.
#pragma once

#include <functional>

#include "import/recording.h"

namespace furrow::import::otf2 {

class Pairing {
 public:
  struct Step {
    uint64_t channel;  // from channel_of
    uint64_t parties;
    uint64_t party;
    uint64_t operation;  // the parties' must agree
    Time begun;
    uint32_t order;    // among its party's that began at the same time
    bool is_doubtful;  // steps before it may have gone unrecorded
  };

  struct Match {
    bool is_paired;
    uint64_t sequence;  // from 0. Unless it is paired, no other step of its channel has the same
    uint64_t id;        // from 1, over all channels. 0 unless it is paired
  };

  explicit Pairing(const std::filesystem::path& scratch) : steps_(scratch), judged_(scratch) {}

  static uint64_t channel_of(std::initializer_list<uint64_t> names);

  // `kept` is handed back with its match.
  template <typename Kept>
  void add(const Step& step, const Kept& kept) {
    add_words(step, std::bit_cast<WordsOf<Kept>>(kept));
  }
  template <typename Kept>
  void drain(const std::function<void(const Kept&, Match)>& visit) {
    drain_words([&](Spool::Words words, Match match) {
      WordsOf<Kept> kept;
      std::ranges::copy(words, kept.begin());
      visit(std::bit_cast<Kept>(kept), match);
    });
  }

 private:
  template <typename Kept>
  using WordsOf = std::array<uint64_t, sizeof(Kept) / sizeof(uint64_t)>;

  void add_words(const Step& step, Spool::Words kept);
  void judge();
  void drain_words(const std::function<void(Spool::Words, Match)>& visit);

  Spool steps_;
  Spool judged_;  // the same, each paired channel's behind a record with no words
};

}  // namespace furrow::import::otf2
