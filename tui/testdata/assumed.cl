kernel void assumed(global int *data)
{
    data[0] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
}
