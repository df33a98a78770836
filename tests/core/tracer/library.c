/* Its first call binds abs lazily and allocates its thread-local data. It does ADDS additions. */
#include <stdlib.h>

static _Thread_local volatile double sum;

void run(void* argument) {
    (void)argument;
    for (int i = 0; i < abs(-ADDS); ++i) sum = sum + 1;
}
