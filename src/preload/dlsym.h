#pragma once

namespace furrow::preload {

// libc's dlsym, without Furrow's redirections.
void* real_dlsym(void* handle, const char* name);

}  // namespace furrow::preload
