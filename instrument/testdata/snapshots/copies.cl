// cldbg: --global 4 --local 4 --arg in[4]
__kernel void k(__global const int *in)
{
    __local int tile[4];
    event_t copied = async_work_group_copy(tile, in, 4, 0);
    wait_group_events(1, &copied);
}
