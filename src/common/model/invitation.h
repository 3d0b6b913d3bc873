// How `furrow record -- LAUNCHER` reaches the ranks. They get this variable, on whatever node (see
// inprocess/preload/launcher.h), and the preloaded library then starts each afresh under its own
// supervisor:
//
//   FURROW record --join TERMS -- PROGRAM ARGV...
#pragma once

namespace furrow {

inline constexpr const char* kInvitationVariable = "FURROW_JOIN";  // holds TERMS:FURROW
inline constexpr const char* kJoinFlag = "--join";

}  // namespace furrow
