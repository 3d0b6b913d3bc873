// A library that is opened in a namespace of its own gets no preloaded library, and so is not
// recorded. All that can be done is to say so.
#include <dlfcn.h>

#include "common/support/keep_errno.h"
#include "inprocess/recorder/session.h"

// For dlmopen_entry.S. Returns the function that is to take the call.
extern "C" [[gnu::used]] void* furrow_note_dlmopen(Lmid_t space, const char* file) {
  using namespace furrow;
  const KeepErrno keep;
  if (space != LM_ID_BASE && file != nullptr && recorder::session::join()) {
    recorder::session::remark(
        Notice::kNotFollowed,
        {"what runs in ", file,
         ", which was opened with dlmopen; to record it, open it with dlopen"});
  }
  return dlsym(RTLD_NEXT, "dlmopen");
}
