/* Simulates AMD's ROCTx libraries, which no package source here has. It records nothing. */

int roctxRangePushA(const char* message) { return message != 0 ? 77 : 0; }

int roctxRangePop(void) { return 77; }
