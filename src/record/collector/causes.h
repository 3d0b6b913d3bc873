// The calls whose device work is told of only afterwards, kept for as long as that may happen.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/ring/device_records.h"

namespace furrow::collector {

class Causes {
 public:
  struct Cause {
    void serialize(auto& archive) { archive(correlation, time, tid, is_wanted, tags, answered_in); }

    uint64_t correlation = 0;
    Ticks time = 0;
    uint32_t tid = 0;
    bool is_wanted = false;
    std::shared_ptr<const std::string> tags{};
    uint64_t answered_in = 0;  // the latest round in which work was found to be its own
  };

  void add(const ring::CauseRecord& record, Ticks time, uint32_t tid, std::string_view tags);
  // Null if there is none. One cause may have much work, as the launch of a graph does.
  const Cause* answer(uint64_t id);
  // No work is to come from the causes until then.
  void close(Ticks time) { answered_until_ = std::max(answered_until_, time); }

  // Earlier ones are left out, since a call may have no work at all.
  [[nodiscard]] uint64_t count_after_last_answer() const;

  void serialize(auto& archive) { archive(causes_, round_, added_in_round_, answered_until_); }

 private:
  void begin_round();

  std::unordered_map<uint64_t, Cause> causes_;  // by id
  std::shared_ptr<const std::string> last_tags_;
  uint64_t round_ = 1;
  uint64_t added_in_round_ = 0;
  Ticks answered_until_ = 0;
};

}  // namespace furrow::collector
