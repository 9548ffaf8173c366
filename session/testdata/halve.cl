int halve(int x)
{
    while (x > 1)
        x /= 2;
    return x;
}

// cldbg: --global 16 --arg 'out[16]'
kernel void k(global int *out)
{
    out[get_global_id(0)] = halve(get_global_id(0));
}
