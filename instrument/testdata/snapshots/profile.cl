kernel void k(global int *out)
{
    for (int i = 0; i < get_global_id(0) % 4; i++)
        out[get_global_id(0)] += i;
}
