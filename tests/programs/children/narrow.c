/* A 32-bit x86 program that needs no 32-bit libc. It exits with 7. */

void _start(void) { __asm__ volatile("int $0x80" : : "a"(1), "b"(7)); }
