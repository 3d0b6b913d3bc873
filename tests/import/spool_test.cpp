#include "import/spool.h"

#include <algorithm>

#include "import/label_store.h"
#include "support/property.h"

namespace furrow::import {
namespace {

TEST(Spool, SortsAsAStableSortDoesHoweverShortItsRuns) {
  furrow::testing::holds([](const std::vector<std::tuple<bool, int8_t, bool, uint8_t>>& given) {
    using Record = std::pair<Spool::Key, std::vector<uint64_t>>;
    Spool spool(std::filesystem::temp_directory_path(), *rc::gen::inRange<size_t>(1, 200));
    std::vector<Record> wanted;
    for (int round = 0; round < 5; ++round) {
      for (const auto& [group, time, is_long, count] : given) {
        const Record& record =
            wanted.emplace_back(Spool::Key{group ? 1U : 0U, time / 32, is_long ? 1U : 0U},
                                std::vector<uint64_t>(count % Spool::kMostWords, wanted.size()));
        spool.add(record.first, {}, record.second);
      }
    }
    std::ranges::stable_sort(wanted, std::less(), &Record::first);
    size_t at = 0;
    spool.drain([&](const Spool::Key& key, Spool::Words words) {
      RC_ASSERT(key.time == wanted.at(at).first.time);
      RC_ASSERT(std::ranges::equal(words, wanted.at(at).second));
      ++at;
    });
    RC_ASSERT(at == wanted.size());
  });
}

TEST(LabelStore, KeepsMoreThanItRemembers) {
  LabelStore store(std::filesystem::temp_directory_path());
  const auto text_of = [](size_t at) { return std::to_string(at) + std::string(100'000, 'x'); };
  std::vector<LabelId> ids(400);
  for (size_t at = 0; at < ids.size(); ++at) ids[at] = store.add(nullptr, text_of(at));
  EXPECT_EQ(store.add(nullptr, text_of(ids.size() - 1)), ids.back());
  for (size_t at = 0; at < ids.size(); ++at) ASSERT_EQ(store.get(ids[at]).text, text_of(at));
}

}  // namespace
}  // namespace furrow::import
