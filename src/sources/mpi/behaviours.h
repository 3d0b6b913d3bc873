// What the functions of mpi.api do beside their range. Each runs its call exactly once.
#pragma once

#include "sources/mpi/call.h"

namespace furrow::mpi::behaviours {

inline void plain(Call& call) { call.run(); }

// call.cpp
void pause_or_resume(Call& call);

// constructors.cpp
void start(Call& call);
void finish(Call& call);
void duplicate(Call& call);
void divide(Call& call);
void assemble(Call& call);
void dissolve(Call& call);
void meet_and_dissolve(Call& call);

// point_to_point.cpp
void send(Call& call);
void receive(Call& call);
void exchange(Call& call);
void look_for_message(Call& call);
void match(Call& call);
void receive_matched(Call& call);

// completion.cpp
void activate(Call& call);
void complete(Call& call);
void complete_several(Call& call);
void cancel(Call& call);
void free_request(Call& call);

// collectives.cpp
void meet(Call& call);
void broadcast(Call& call);
void reduce(Call& call);
void reduce_for_all(Call& call);
void reduce_for_later(Call& call);
void reduce_and_scatter(Call& call);
void gather(Call& call);
void scatter(Call& call);
void gather_for_all(Call& call);
void all_to_all(Call& call);
void gather_neighbors(Call& call);
void all_to_neighbors(Call& call);

// one_sided.cpp
void put(Call& call);
void get(Call& call);
void put_and_get(Call& call);

}  // namespace furrow::mpi::behaviours
