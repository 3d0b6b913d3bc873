/* For 32 bits, linked to libc with none of its headers or start files. */
int puts(const char* text);
void exit(int status);

__attribute__((force_align_arg_pointer)) void _start(void) { exit(puts("narrow") < 0); }
