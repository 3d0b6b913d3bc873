#include "trace/format/stream_file.h"

#include <fcntl.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace furrow::trace {

std::filesystem::path parts_folder(const std::filesystem::path& stream) {
  return stream.native() + std::string(kPartsExtension);
}

std::filesystem::path part_path(const std::filesystem::path& stream, uint64_t offset) {
  return offset == 0 ? stream : parts_folder(stream) / fmt::format("{:016}", offset);
}

StreamFile::StreamFile(std::filesystem::path stream)
    : stream_(std::move(stream)), file_(File::open(stream_, O_RDONLY)) {
  if (!file_) throw Error("cannot read {}: {}", stream_.string(), reason());
  parts_.push_back({0, file_.size()});
  constexpr uint64_t kFarthest = uint64_t{1} << 62;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(parts_folder(stream_), error)) {
    const std::string name = entry.path().filename();
    Part part{0, entry.file_size(error)};
    std::from_chars(name.data(), name.data() + name.size(), part.offset);
    if (!error && part.offset < kFarthest && entry.path() == part_path(stream_, part.offset))
      parts_.push_back(part);
  }
  std::ranges::sort(parts_, {}, &Part::offset);
}

bool StreamFile::is_being_written() const {
  return open_offset_ == 0 ? file_.is_locked_elsewhere()
                           : File::open(stream_, O_RDONLY).is_locked_elsewhere();
}

size_t StreamFile::read_at(uint64_t offset, std::span<char> buffer) {
  const Part& part = *std::prev(std::ranges::upper_bound(parts_, offset, {}, &Part::offset));
  if (part.offset != open_offset_) {
    file_ = File::open(part_path(stream_, part.offset), O_RDONLY);
    open_offset_ = part.offset;
  }
  return file_ ? file_.read_at(offset - part.offset, buffer) : 0;
}

}  // namespace furrow::trace
