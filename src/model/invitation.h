// How `furrow record -- LAUNCHER` reaches the ranks. They inherit this variable, on whatever node,
// and the preloaded library then starts each afresh under a recorder of its own:
//
//   FURROW record --join TERMS -- PROGRAM ARGV...
#pragma once

namespace furrow {

inline constexpr const char* kInvitationVariable = "FURROW_JOIN";  // holds TERMS:FURROW
inline constexpr const char* kJoinFlag = "--join";

}  // namespace furrow
