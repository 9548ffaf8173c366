// Two groups of 32 work-items, but only 60 elements: the last four fail the assert.
// cldbg: --global 64 --local 32 --arg N=60 --arg 'out[64]'
__kernel void bounds(__global int *out, int N)
{
    int gtid = get_global_id(0);
    assert(gtid < N);
    out[gtid] = gtid * gtid;
}
