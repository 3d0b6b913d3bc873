#include "every.h"
