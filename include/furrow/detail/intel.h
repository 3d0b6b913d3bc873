/* The ITT back end of furrow/instrumentation.h. */
#include <ittnotify.h>
#include <string.h>

#ifndef FURROW_ITT_DOMAIN
#define FURROW_ITT_DOMAIN "application"
#endif

/* Null if no collector listens, which ITT's macros check for only from 3.22.3 on. */
static inline __itt_domain* furrow_domain(void) {
  static __itt_domain* domain;
  static int is_made;
  __itt_domain* known;
  if (!__atomic_load_n(&is_made, __ATOMIC_ACQUIRE)) {
    __atomic_store_n(&domain, __itt_domain_create(FURROW_ITT_DOMAIN), __ATOMIC_RELAXED);
    __atomic_store_n(&is_made, 1, __ATOMIC_RELEASE);
  }
  known = __atomic_load_n(&domain, __ATOMIC_RELAXED);
  return known && known->flags ? known : 0;
}

/* Making a handle is slow, so each id keeps its own for as long as its name stays the same. */
static inline __itt_string_handle* furrow_handle(const char* name, int id, int is_sub_range) {
  static __itt_string_handle* handles[2][256];
  __itt_string_handle** place = &handles[is_sub_range][id & 255];
  __itt_string_handle* handle = __atomic_load_n(place, __ATOMIC_ACQUIRE);
  if (!handle || !name || !handle->strA || strcmp(handle->strA, name) != 0) {
    handle = __itt_string_handle_create(name);
    __atomic_store_n(place, handle, __ATOMIC_RELEASE);
  }
  return handle;
}

FURROW_INLINE void furrow_begin(const char* name, int id, int is_sub_range) {
  __itt_domain* domain = furrow_domain();
  if (!domain) return;
  __itt_task_begin(domain, __itt_null, __itt_null, furrow_handle(name, id, is_sub_range));
}

FURROW_INLINE void furrow_end(void) {
  __itt_domain* domain = furrow_domain();
  if (!domain) return;
  __itt_task_end(domain);
}

FURROW_INLINE void furrow_mark(const char* name) {
  __itt_domain* domain = furrow_domain();
  if (!domain) return;
  __itt_marker(domain, __itt_null, __itt_string_handle_create(name), __itt_scope_track);
}

FURROW_INLINE void furrow_counter(const char* name, double value) {
  if (!furrow_domain()) return;
  __itt_counter_set_value(
      __itt_counter_create_typed(name, FURROW_ITT_DOMAIN, __itt_metadata_double), &value);
}
