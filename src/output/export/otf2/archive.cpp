#include "output/export/otf2/archive.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"

namespace furrow::output::otf2 {
namespace {

namespace fs = std::filesystem;

constexpr const char* kArchiveName = "traces";  // as Score-P has it

OTF2_ErrorCode throw_error(void* archive, const char* /*file*/, uint64_t /*line*/,
                           const char* /*function*/, OTF2_ErrorCode code, const char* /*format*/,
                           va_list /*values*/) {
  if (code == OTF2_WARNING || code == OTF2_DEPRECATED) return code;
  const int cause = errno;
  // libotf2 has no error code for a full disk quota.
  static_cast<const Archive*>(archive)->fail(cause == ENOSPC || cause == EDQUOT || cause == EFBIG
                                                 ? reason(cause)
                                                 : OTF2_Error_GetDescription(code));
}

constexpr OTF2_FlushCallbacks kAlwaysFlush = {[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                 bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                              nullptr};

// By default each writer buffers 128 MiB. Refusing it a second chunk makes it flush the first.
constexpr OTF2_MemoryCallbacks kOneChunkEach = {
    [](void*, OTF2_FileType, OTF2_LocationRef, void** chunk, uint64_t bytes) -> void* {
      if (*chunk != nullptr) return nullptr;
      return *chunk = std::malloc(bytes);
    },
    [](void*, OTF2_FileType, OTF2_LocationRef, void** chunk, bool) {
      std::free(std::exchange(*chunk, nullptr));
    }};

}  // namespace

Archive::Archive(const fs::path& folder, const fs::path& destination, uint32_t ranks)
    : folder_(folder), destination_(destination) {
  // The list of all ranks is one record, which must fit in a chunk.
  const uint64_t definition_bytes =
      std::clamp(uint64_t{ranks} * 10, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
  OTF2_Error_RegisterCallback(throw_error, this);
  archive_ =
      OTF2_Archive_Open(folder.c_str(), kArchiveName, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                        definition_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_Archive_SetFlushCallbacks(archive_, &kAlwaysFlush, nullptr);
  OTF2_Archive_SetMemoryCallbacks(archive_, &kOneChunkEach, nullptr);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
  OTF2_Archive_SetCreator(archive_, "Furrow");
  OTF2_Archive_OpenEvtFiles(archive_);
  OTF2_Archive_OpenDefFiles(archive_);
}

Archive::~Archive() { OTF2_Error_RegisterCallback(nullptr, nullptr); }

bool Archive::is_at(const fs::path& folder) {
  const fs::path events = folder / kArchiveName;
  const fs::path anchor = fs::path(events) += ".otf2";
  const auto is_ours = [&](const fs::path& path) {
    return path == events || path == anchor || path.extension() == ".evt" ||
           path.extension() == ".def";
  };
  return fs::exists(anchor) &&
         std::ranges::all_of(fs::recursive_directory_iterator(folder), is_ours);
}

void Archive::fail(const std::string& cause) const {
  throw Error("cannot write {}: {}", destination_.string(), cause);
}

void Archive::close() {
  OTF2_Archive_CloseEvtFiles(archive_);
  OTF2_Archive_CloseDefFiles(archive_);
  OTF2_Archive_Close(std::exchange(archive_, nullptr));
}

}  // namespace furrow::output::otf2
