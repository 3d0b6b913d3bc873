/* For 32 bits, linked to libc with none of its headers or start files. As a script's interpreter,
   it runs the script's arguments. */
int puts(const char* text);
int execve(const char* path, char** words, char** environment);
void exit(int status);

__attribute__((force_align_arg_pointer, used)) static void begin(long* stack) {
  const long count = stack[0];
  char** words = (char**)stack + 1;
  if (count > 2) execve(words[2], words + 2, words + count + 1);
  exit(puts("narrow") < 0);
}

__asm__(".text; .globl _start; _start: push %esp; call begin");
