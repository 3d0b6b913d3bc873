#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/file.h"

namespace furrow::import {

// A file with no name, made at the first write. Its calls throw an Error if the disk fails.
class ScratchFile {
 public:
  explicit ScratchFile(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void append(std::string_view bytes);
  void read(uint64_t offset, std::span<char> bytes) const;
  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  std::filesystem::path folder_;
  File file_;
  uint64_t size_ = 0;
};

// Sorts any number of records in a few megabytes: sorted runs go to a file, and are merged. Records
// with equal keys keep their order.
class Spool {
 public:
  struct Key {
    bool operator<(const Key& other) const {
      return std::tie(group, time, other.length, depth) <
             std::tie(other.group, other.time, length, other.depth);
    }

    uint64_t group = 0;
    int64_t time = 0;
    uint64_t length = 0;  // the longer comes first
    uint32_t depth = 0;
  };
  using Words = std::span<const uint64_t>;
  using Visitor = std::function<void(const Key&, Words)>;

  static constexpr size_t kMostWords = 64;

  explicit Spool(const std::filesystem::path& folder, size_t run_records = 1 << 17)
      : folder_(folder), run_records_(run_records), file_(folder) {}

  // The record is the words of `head`, and then those of `rest`.
  void add(const Key& key, std::initializer_list<uint64_t> head, Words rest = {});
  // Gives each record in order, and leaves the spool empty.
  void drain(const Visitor& visit);

  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  struct Entry {
    Key key;
    uint32_t first_word;
    uint32_t words;
  };
  class Run;

  void sort();
  void spill();
  void merge(const Visitor& visit);

  std::filesystem::path folder_;
  size_t run_records_;
  uint64_t size_ = 0;
  std::vector<Entry> entries_;
  std::vector<uint64_t> words_;
  ScratchFile file_;
  std::vector<uint64_t> run_ends_;
};

}  // namespace furrow::import
