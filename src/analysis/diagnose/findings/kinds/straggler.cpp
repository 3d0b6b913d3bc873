// The ranks of a process group wait for the same few of them, time after time.
#include "analysis/diagnose/findings/late_ranks.h"

namespace furrow::analysis::kinds {

extern const Kind straggler = {"Straggler", find_stragglers, &Accounts::rank_capacity};

}  // namespace furrow::analysis::kinds
