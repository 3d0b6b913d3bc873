/* With LIBRARY, a ROCTx that has a function which Furrow's lacks. Without, a program that calls it.
 */
#include <stdio.h>

const char* vendor_of_markers(void);

#ifdef LIBRARY
const char* vendor_of_markers(void) { return "another"; }
#else
int main(void) { return puts(vendor_of_markers()) < 0; }
#endif
