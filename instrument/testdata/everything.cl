// Has a record and a check of each kind, for the fuzz tests.
typedef struct { __global int *data; int parts[3]; float4 colour; } View;

static float part(const int *parts, int i) { return sqrt((float)parts[i]); }

// cldbg: --global 16 --local 8 --arg counts[16] --arg bytes[64] --arg absent=null --arg picture[4,4]
__kernel void everything(__global int *counts, __global uchar *bytes, __global void *absent, __global float *out,
                         __write_only image2d_t picture)
{
    __local int tile[2][4];
    int l = get_local_id(0), unset;
    View view = {counts}, other;
    event_t copy = async_work_group_copy(tile[0], counts, 8, 0);
    wait_group_events(1, &copy);
    while (view.data[l] / tile[l][l] > unset)
        barrier(CLK_LOCAL_MEM_FENCE);
    other = view;
    assert(l < 3 && view.data != 0 && all(view.colour > 0));
    printf("%d %s %v4f\n", l, "text", other.colour);
    atomic_inc((__global int *)(bytes + l));
    out[counts[l]] = part(other.parts, l) + *(__global float *)absent;
    write_imagef(picture, (int2)(counts[l], 0), view.colour);
}
