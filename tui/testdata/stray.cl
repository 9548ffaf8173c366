#include "stray.h"

// cldbg: --global 16 --local 8 --arg 'out[16]'
kernel void stray(global float *out)
{
    int i = get_global_id(0);
    out[i - 3] = twice(i);
}
