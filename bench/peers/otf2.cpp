// OTF2's writer, for one thread, into $BENCH_OUTPUT. It takes ids, so names go through a hash
// table.
#include <otf2/otf2.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/ring/clock.h"

namespace {

class Archive {
 public:
  Archive()
      : archive_(OTF2_Archive_Open(std::getenv("BENCH_OUTPUT"), "bench", OTF2_FILEMODE_WRITE,
                                   OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                                   OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX,
                                   OTF2_COMPRESSION_NONE)) {
    static constexpr OTF2_FlushCallbacks kAlwaysFlush = {
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType {
          return OTF2_FLUSH;
        },
        nullptr};
    OTF2_Archive_SetFlushCallbacks(archive_, &kAlwaysFlush, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
    OTF2_Archive_OpenEvtFiles(archive_);
    events_ = OTF2_Archive_GetEvtWriter(archive_, 0);
  }
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() {
    OTF2_Archive_CloseEvtWriter(archive_, events_);
    OTF2_Archive_Close(archive_);
  }

  void enter(std::string_view name) {
    auto found = ids_.find(name);
    if (found == ids_.end()) found = ids_.emplace(names_.emplace_back(name), ids_.size()).first;
    open_[depth_++] = found->second;
    OTF2_EvtWriter_Enter(events_, nullptr, furrow::ring::read_counter(), found->second);
  }

  void leave() {
    OTF2_EvtWriter_Leave(events_, nullptr, furrow::ring::read_counter(), open_[--depth_]);
  }

 private:
  OTF2_Archive* archive_;
  OTF2_EvtWriter* events_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, OTF2_RegionRef> ids_;
  std::array<OTF2_RegionRef, 8> open_{};
  size_t depth_ = 0;
};

Archive archive;

}  // namespace

int roctxRangePushA(const char* message) {
  archive.enter(message);
  return 0;
}

int roctxRangePop() {
  archive.leave();
  return 0;
}
