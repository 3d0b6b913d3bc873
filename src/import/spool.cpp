#include "import/spool.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace furrow::import {
namespace {

// In the file, a record starts with its key and its count of words.
constexpr size_t kKeyWords = 4;
constexpr size_t kBlockWords = 4096;

}  // namespace

void ScratchFile::append(std::string_view bytes) {
  if (!file_) file_ = File::unnamed_in(folder_);
  if (!file_ || !file_.write(bytes))
    throw Error("cannot write a temporary file in {}: {}", folder_.string(), reason());
  size_ += bytes.size();
}

void ScratchFile::read(uint64_t offset, std::span<char> bytes) const {
  if (file_.read_at(offset, bytes) != bytes.size())
    throw Error("cannot read a temporary file in {}: {}", folder_.string(), reason());
}

class Spool::Run {
 public:
  Run(const ScratchFile& file, uint64_t from, uint64_t to) : file_(&file), from_(from), to_(to) {}

  bool advance() {
    if (block_.size() - at_ < kKeyWords + kMostWords && from_ != to_) refill();
    if (at_ == block_.size()) return false;
    const uint64_t* head = &block_[at_];
    key = {head[0], static_cast<int64_t>(head[1]), head[2], static_cast<uint32_t>(head[3])};
    words = {head + kKeyWords, head[3] >> 32};
    at_ += kKeyWords + words.size();
    return true;
  }

  Key key;
  Words words;

 private:
  void refill() {
    block_.erase(block_.begin(), block_.begin() + static_cast<ptrdiff_t>(std::exchange(at_, 0)));
    const size_t kept = block_.size();
    const size_t bytes = std::min(to_ - from_, (kBlockWords - kept) * sizeof(uint64_t));
    block_.resize(kept + bytes / sizeof(uint64_t));
    file_->read(from_, {reinterpret_cast<char*>(&block_[kept]), bytes});
    from_ += bytes;
  }

  const ScratchFile* file_;
  uint64_t from_;
  uint64_t to_;
  std::vector<uint64_t> block_;
  size_t at_ = 0;
};

void Spool::add(const Key& key, std::initializer_list<uint64_t> head, Words rest) {
  if (entries_.size() == run_records_) spill();
  rest = rest.first(std::min(rest.size(), kMostWords - head.size()));
  entries_.push_back({key, static_cast<uint32_t>(words_.size()),
                      static_cast<uint32_t>(head.size() + rest.size())});
  for (const uint64_t word : head) words_.push_back(word);
  words_.insert(words_.end(), rest.begin(), rest.end());
  ++size_;
}

void Spool::sort() {
  if (!std::ranges::is_sorted(entries_, std::less(), &Entry::key))
    std::ranges::stable_sort(entries_, std::less(), &Entry::key);
}

void Spool::spill() {
  sort();
  std::vector<uint64_t> block(8 * kBlockWords);
  size_t used = 0;
  const auto write = [&] {
    file_.append(
        {reinterpret_cast<char*>(block.data()), std::exchange(used, 0) * sizeof(uint64_t)});
  };
  for (const auto& [key, first_word, words] : entries_) {
    if (used + kKeyWords + words > block.size()) write();
    block[used++] = key.group;
    block[used++] = static_cast<uint64_t>(key.time);
    block[used++] = key.length;
    block[used++] = key.depth | uint64_t{words} << 32;
    std::copy_n(words_.data() + first_word, words, block.data() + used);
    used += words;
  }
  write();
  run_ends_.push_back(file_.size());
  entries_.clear();
  words_.clear();
}

void Spool::merge(const Visitor& visit) {
  std::vector<Run> runs;
  runs.reserve(run_ends_.size());
  uint64_t from = 0;
  for (const uint64_t end : run_ends_) runs.emplace_back(file_, std::exchange(from, end), end);
  const auto is_later = [](const Run* left, const Run* right) {
    return right->key < left->key || (!(left->key < right->key) && left > right);
  };
  std::vector<Run*> heap;
  for (Run& run : runs) {
    if (run.advance()) heap.push_back(&run);
  }
  std::ranges::make_heap(heap, is_later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, is_later);
    Run* run = heap.back();
    // Files are mostly in order, so one run often leads for long.
    bool has_more = true;
    while (has_more && (heap.size() == 1 || !is_later(run, heap.front()))) {
      visit(run->key, run->words);
      has_more = run->advance();
    }
    if (has_more) {
      std::ranges::push_heap(heap, is_later);
    } else {
      heap.pop_back();
    }
  }
}

void Spool::drain(const Visitor& visit) {
  if (run_ends_.empty()) {
    sort();
    for (const Entry& entry : entries_)
      visit(entry.key, {words_.data() + entry.first_word, entry.words});
  } else {
    spill();
    entries_ = std::vector<Entry>();
    words_ = std::vector<uint64_t>();
    merge(visit);
  }
  *this = Spool(folder_, run_records_);
}

}  // namespace furrow::import
