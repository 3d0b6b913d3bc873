/* The types of ROCTx. Part of Furrow; MIT licence. */
#ifndef FURROW_ROCTX_TYPES_H
#define FURROW_ROCTX_TYPES_H

#include <stdint.h>

#include "defines.h"

/* Names a start/stop range within its process. Never 0. */
typedef uint64_t roctx_range_id_t;

/* The kernel's id for a thread. */
typedef uint64_t roctx_thread_id_t;

/* What hsa_agent_t is, and what hipStream_t points to. Neither header is needed. */
struct hsa_agent_s;
struct ihipStream_t;

#endif
