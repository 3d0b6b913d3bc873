/* The back end of furrow/instrumentation.h where none is chosen. */

FURROW_INLINE void furrow_begin(const char* name, int id, int is_sub_range) {
  (void)name;
  (void)id;
  (void)is_sub_range;
}

FURROW_INLINE void furrow_end(void) {}

FURROW_INLINE void furrow_mark(const char* name) { (void)name; }

FURROW_INLINE void furrow_counter(const char* name, double value) {
  (void)name;
  (void)value;
}
