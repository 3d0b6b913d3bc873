#pragma once

namespace furrow::preload {

// Does not return if this process is the first of a rank that has been invited to a recording: see
// model/invitation.h. It must come before the program's constructors, which would run twice.
void join_job();

}  // namespace furrow::preload
