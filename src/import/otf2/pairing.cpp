#include "import/otf2/pairing.h"

#include <optional>

#include "trace/format/format.h"

namespace furrow::import::otf2 {
namespace {

enum StepWord : uint8_t { kParties, kParty, kOperation, kIsDoubtful, kStepWords };

}  // namespace

uint64_t Pairing::channel_of(std::initializer_list<uint64_t> names) {
  return trace::checksum(
      {reinterpret_cast<const char*>(names.begin()), names.size() * sizeof(uint64_t)});
}

void Pairing::add_words(const Step& step, Spool::Words kept) {
  steps_.add({step.channel, step.begun, 0, step.order},
             {step.parties, step.party, step.operation, step.is_doubtful ? 1U : 0U}, kept);
}

void Pairing::judge() {
  struct Channel {
    uint64_t id;
    uint64_t parties;
    bool is_doubtful = false;
    std::map<uint64_t, uint64_t> histories{};  // a hash of each party's operations
  };
  std::optional<Channel> channel;
  const auto close = [&] {
    if (!channel || channel->is_doubtful || channel->histories.size() != channel->parties) return;
    for (const auto& [party, history] : channel->histories) {
      if (history != channel->histories.begin()->second) return;
    }
    judged_.add({channel->id, std::numeric_limits<Time>::min()}, {});
  };
  steps_.drain([&](const Spool::Key& key, Spool::Words words) {
    if (!channel || channel->id != key.group) {
      close();
      channel = Channel{key.group, words[kParties]};
    }
    channel->is_doubtful |= words[kIsDoubtful] != 0 || words[kParties] != channel->parties;
    uint64_t& history = channel->histories[words[kParty]];
    history = channel_of({history, words[kOperation]});
    judged_.add(key, {words[kParty]}, words.subspan(kStepWords));
  });
  close();
}

void Pairing::drain_words(const std::function<void(Spool::Words, Match)>& visit) {
  judge();
  std::optional<uint64_t> channel;
  bool is_paired = false;
  std::map<uint64_t, uint64_t> counts;  // by party
  uint64_t earlier_ids = 0;
  judged_.drain([&](const Spool::Key& key, Spool::Words words) {
    if (channel != key.group) {
      if (is_paired) earlier_ids += counts.begin()->second;
      channel = key.group;
      counts.clear();
      is_paired = words.empty();
    }
    if (words.empty()) return;
    const uint64_t sequence = counts[is_paired ? words[0] : 0]++;
    visit(words.subspan(1), {is_paired, sequence, is_paired ? earlier_ids + sequence + 1 : 0});
  });
}

}  // namespace furrow::import::otf2
