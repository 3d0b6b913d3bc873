#pragma once

#include <cstdint>

#include "inprocess/sources/libgomp/thread.h"

namespace furrow::libgomp {

// Tells the tool what a new task depends on, and which unfinished tasks it has to wait for.
// `depend` is GCC's list. Returns the task's serial number, for `note_finished`.
uint64_t tell_of_dependences(Thread& thread, ompt_data_t& task, void** depend);

void note_finished(uint64_t serial);

void free_table(DependenceTable* table);

}  // namespace furrow::libgomp
