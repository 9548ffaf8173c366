// One build serves all the launches of each of these.

kernel void uneven(global const float *in, global float *out, int rounds, int odd_one)
{
    int i = (get_group_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    float sum = in[i % 1024 * 32];
    for (int k = 0; k < rounds + i % 4; k++)
        sum += 1;
    if (i == odd_one)
        sum = in[1];
    if (rounds < 0)
        sum = 0;
    out[i] = sum;
}

kernel void faulty(global int *out, int wait)
{
    int i = get_global_id(0);
    while (wait)
        i++;
    atomic_inc(out);
    out[1 + 8 * i] = i < 16 ? 1 : 2;
}
