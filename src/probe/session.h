// The traced process's link to the recording that it is part of, if any.
#pragma once

#include <initializer_list>
#include <string_view>

#include "model/notices.h"
#include "probe/system.h"
#include "ring/session.h"

namespace furrow::probe::session {

using Path = FixedText<ring::kMaxSessionPathBytes + 32>;

// Looks for a session, once, and sets the gates. Returns whether there is one.
bool join();

// The rest need `join` to have returned true.
const ring::Settings& settings();
ring::Control& control();
Ticks joined_at();
Ticks process_start();  // once it was loaded; for a forked child, now
Path path_of(std::string_view file);
bool collector_lives();

void count(Notice notice);
void remark(Notice notice, std::initializer_list<std::string_view> detail);

}  // namespace furrow::probe::session
