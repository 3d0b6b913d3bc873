#include "inlined.cl"

global int zeroed[4096];

kernel void total(global int* out, global const int* in, int count) {
  int sum = 0;
  for (int at = 0; at < count; ++at) sum += mix_bits(in[at]);
  out[__builtin_amdgcn_workitem_id_x()] = sum;
}

kernel void scale(global float* values, float factor) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  values[lane] = values[lane] * factor + 3.25f;
  zeroed[lane] = mix_bits(lane);
}
