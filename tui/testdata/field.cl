#ifndef FAILS
#define FAILS (x == 30 && y == 201)
#endif
// One work-item of each odd kind, at the same ids in a launch of any size.
// cldbg: --global 256,256 --local 8,8 --arg 'out[1]'
kernel void field(global float *out)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x == 200 && y == 40)
        return;
    float v = x + y + 1000 * z;
    if (x == 101 && y == 77)
        v = NAN;
    // marker
    v += 1;
    assert(!FAILS);
}
