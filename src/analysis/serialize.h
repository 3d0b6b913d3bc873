// Sends partial results between the readers that share a command under mpirun, with cereal. All
// readers have the same threads at the same indices, but each has its own RangeNames.
#pragma once

#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/unordered_map.hpp>

#include "analysis/range_name.h"
#include "base/packing.h"
#include "trace/cluster/rank_group.h"
#include "trace/read/trace.h"

// Takes every member, in order. One that is added to the type and not here does not compile.
#define FURROW_SERIALIZE(Type, ...)            \
  void serialize(auto& archive, Type& value) { \
    auto& [__VA_ARGS__] = value;               \
    archive(__VA_ARGS__);                      \
  }

namespace furrow::analysis {

FURROW_SERIALIZE(RangeName, text, domain, role, place)

// Has what the pointers that it reads are to point to.
struct InputArchive : cereal::BinaryInputArchive {
  InputArchive(std::istream& bytes, const trace::Trace& of, RangeNames* into)
      : cereal::BinaryInputArchive(bytes), trace(of), names(into) {}

  const trace::Trace& trace;
  RangeNames* names;
};

// A pointer that owns nothing. cereal writes the object behind a shared pointer only once.
template <typename Type>
std::shared_ptr<Type> written_once(const Type* object) {
  return {std::shared_ptr<void>(), const_cast<Type*>(object)};
}

// cereal gives every number its full width, which makes a million names some 200 MB. So the bytes
// are compressed as they come and expanded as they are read, and are never held whole.
struct Compressor : std::streambuf {
  std::streamsize xsputn(const char* bytes, std::streamsize count) override;
  int sync() override;

  std::string piece;
  std::string frames;  // one for each piece
};

struct Expander : std::streambuf {
  int_type underflow() override;

  std::string_view frames;
  std::string piece;
};

std::string pack_compressed(const auto& value) {
  Compressor buffer;
  std::ostream stream(&buffer);
  cereal::BinaryOutputArchive{stream}(value);
  buffer.sync();
  return std::move(buffer.frames);
}

// Reads what `pack_compressed` made. `names` may be null if the value has none.
template <typename Value>
Value unpack_as(std::string_view bytes, const trace::Trace& trace, RangeNames* names) {
  Expander buffer;
  buffer.frames = bytes;
  std::istream stream(&buffer);
  InputArchive archive(stream, trace, names);
  Value value{};
  archive(value);
  return value;
}

// All readers call this. The first gets the others' values through `merge`, in their order, and
// the others are left with an empty one.
template <typename Value>
void reduce(cluster::RankGroup& readers, const trace::Trace& trace, RangeNames* names, Value& ours,
            const auto& merge) {
  readers.reduce([&] { return pack_compressed(std::exchange(ours, {})); },
                 [&](std::string_view later) { merge(unpack_as<Value>(later, trace, names)); });
}

}  // namespace furrow::analysis

namespace cereal {

FURROW_SERIALIZE(furrow::trace::Window, from_ns, to_ns)

inline void serialize(BinaryOutputArchive& archive, const furrow::trace::Thread*& thread) {
  archive(thread == nullptr ? 0 : thread->index + 1, thread != nullptr && thread->is_sampled);
}

inline void serialize(BinaryInputArchive& archive, const furrow::trace::Thread*& thread) {
  size_t number = 0;
  bool is_sampled = false;
  archive(number, is_sampled);
  const auto& trace = dynamic_cast<furrow::analysis::InputArchive&>(archive).trace;
  const auto& threads = is_sampled ? trace.sampled_threads : trace.threads;
  thread = number == 0 ? nullptr : &threads.at(number - 1);
}

inline void serialize(BinaryOutputArchive& archive, const furrow::analysis::RangeName*& name) {
  archive(furrow::analysis::written_once(name));
}

inline void serialize(BinaryInputArchive& archive, const furrow::analysis::RangeName*& name) {
  std::shared_ptr<furrow::analysis::RangeName> theirs;
  archive(theirs);
  auto& ours = *dynamic_cast<furrow::analysis::InputArchive&>(archive).names;
  name = theirs ? &ours[*theirs] : nullptr;
}

}  // namespace cereal
