# Headers that need libc alone, for code on both sides of the ring.
