// What the functions of mpi.api do beside their range. Each runs its call exactly once.
#pragma once

#include "inprocess/sources/mpi/call.h"

namespace furrow::mpi::behaviours {

inline void plain(Call& call) { call.run(); }

// call.cpp
void pause_or_resume(Call& call);

// constructors.cpp
void initialize(Call& call);
void finalize(Call& call);
void duplicate(Call& call);
void split(Call& call);
void create_from_groups(Call& call);
void free_communicator(Call& call);
void free_collectively(Call& call);

// point_to_point.cpp
void send(Call& call);
void receive(Call& call);
void send_and_receive(Call& call);
void probe(Call& call);
void matched_probe(Call& call);
void receive_matched(Call& call);

// completion.cpp
void start(Call& call);
void complete(Call& call);
void complete_several(Call& call);
void cancel(Call& call);
void free_request(Call& call);

// collectives.cpp
void collective(Call& call);
void broadcast(Call& call);
void reduce(Call& call);
void all_reduce(Call& call);
void exclusive_scan(Call& call);
void reduce_scatter(Call& call);
void gather(Call& call);
void scatter(Call& call);
void all_gather(Call& call);
void all_to_all(Call& call);
void neighbor_all_gather(Call& call);
void neighbor_all_to_all(Call& call);

// one_sided.cpp
void put(Call& call);
void get(Call& call);
void put_and_get(Call& call);

}  // namespace furrow::mpi::behaviours
