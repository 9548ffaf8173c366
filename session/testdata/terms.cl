// cldbg: --global 1 --arg 'out[2]=7' --arg width=96 --arg height=64
kernel void terms(global int *out, int width, int height)
{
    float aspect = width / height;
    int i = 0, j = i++ ? out[9] : i;
    out[j] += 2;
}
