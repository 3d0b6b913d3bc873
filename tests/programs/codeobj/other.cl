kernel void other(global int* out) {
  *out = 42;
}
