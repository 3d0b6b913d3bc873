#pragma once

namespace furrow::preload {

// Gives CUPTI up if looking for this symbol shows that the program is about to use it.
void note_cupti_lookup(const char* name);

}  // namespace furrow::preload
