// cldbg: --global 4 --local 4 --arg from[8] --arg to[8] --arg skip=0
__kernel void buffers(__global const int *restrict from, __global int *restrict to, int skip)
{
    to[get_global_id(0) + skip] = from[get_global_id(0)] + 1;
}

// cldbg: --global 4 --local 4 --arg from[4,1] --arg to[4,1] --arg skip=0
__kernel void images(__read_only image2d_t from, __write_only image2d_t to, int skip)
{
    int2 at = (int2)(get_global_id(0), 0);
    write_imagef(to, at, skip ? 0 : 1 - read_imagef(from, at));
}
