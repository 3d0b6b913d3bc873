// The traced process's link to the recording that it is part of, if any.
#pragma once

#include <initializer_list>
#include <string_view>

#include "common/model/notices.h"
#include "common/ring/producer.h"
#include "common/ring/session.h"
#include "inprocess/support/system.h"

namespace furrow::recorder::session {

using Path = FixedText<ring::kMaxSessionPathBytes + 32>;

// Looks for a session, once, and sets the gates. Returns whether there is one.
bool join();

// Only the preloaded library defines it.
[[gnu::weak, gnu::visibility("hidden")]] extern const bool kIsPreloaded;

// The rest need `join` to have returned true.
const ring::Settings& settings();
ring::Control& control();
Ticks joined_at();
Ticks process_start();  // once it was loaded; for a forked child, now
Path path_of(std::string_view file);
bool collector_lives();

void count(Notice notice);
void remark(Notice notice, std::initializer_list<std::string_view> detail);

// Makes a ring in the session's folder and tells the collector. On failure the result has no
// header. `rings_so_far` is how many this process has already.
ring::Producer create_ring(uint32_t process, uint32_t rings_so_far, bool keep_from_children);

}  // namespace furrow::recorder::session
