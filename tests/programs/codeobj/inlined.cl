static inline __attribute__((always_inline)) int mix_bits(int value) {
  int mixed = value * 40503;
  return mixed ^ (mixed >> 7);
}
