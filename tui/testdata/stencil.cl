// cldbg: --global 32,8 --local 8,8 --arg 'in[256]=i' --arg 'out[256]'
kernel void stencil(global const int *in, global int *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    int at = y * 32 + x;
    int gain = 96 / 64;
    if (x % 8 == 7)
        gain += y + 1;
    int sum = 0;
    for (int k = 0; k < 2; k++)
        sum += in[at] * gain;
    out[at] = 0;
    if (at != 200)
        out[at] = sum;
}
