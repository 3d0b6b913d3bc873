// Carries Furrow through MPI's launchers to the ranks, on whatever node.
//
// A launcher starts a daemon on each node, often by ssh, which drops the environment. The daemon
// starts the ranks with the variables that the user chose, which may replace LD_PRELOAD. Each
// launcher has settings for passing variables on, but those exclude or override the user's own. So
// Furrow sets none, and acts at the moment when a launcher or a daemon executes something:
//
//  - The environment gets Furrow's library behind the user's, and the invitation.
//  - A daemon's command for a remote shell gets a prefix that gives it the same two. The
//    daemon does all this in its turn, for its ranks and for further daemons.
#pragma once

#include <string_view>

#include "inprocess/support/loaded_objects.h"

namespace furrow::preload {

bool is_launchers_daemon(std::string_view program);

// Does nothing unless this process is a launcher or a daemon with an invitation to pass on.
void follow_launcher(const LoadedObjects& loaded);

// Does not return if this process is the first of a rank that has been invited to a recording: see
// common/model/invitation.h. It must come before the program's constructors, which would run twice.
void join_job();

}  // namespace furrow::preload
