// What an importer refuses, so that no file can take all memory. See docs/importing.md.
#pragma once

#include <cstddef>
#include <cstdint>

namespace furrow::import {

inline constexpr size_t kMostJsonDepth = 200;
// Of one event, or another value that is read whole.
inline constexpr size_t kMostJsonValueBytes = 16 << 20;
inline constexpr size_t kMostJsonValueParts = 1 << 20;
// Of one value in a database.
inline constexpr int kMostDatabaseValueBytes = 16 << 20;
// SQLite's work on a sound database is a small part of this.
inline constexpr uint64_t kMostInstructionsPerByte = 100;

// These are of one file.
inline constexpr size_t kMostThreads = 100'000;  // and as many processes, and queues
inline constexpr size_t kMostOperations = 50'000;
inline constexpr size_t kMostImportedDepth = 4096;  // deeper ranges are kept as spans
inline constexpr size_t kMostOpenPairs = 100'000;   // deeper beginnings get no end
// Of any time, either way. It is the year 2116 in Unix time.
inline constexpr int64_t kLatestTime = int64_t{1} << 62;
// 208 days. A run may take four times that, up to where the reader's arithmetic is exact.
inline constexpr int64_t kLongestEvent = int64_t{1} << 54;

}  // namespace furrow::import
