// cldbg: --global 64 --arg 'in[96]=10*i' --arg 'out[64]' --arg from=96 --arg to=64
kernel void shrink(global const int *in, global int *out, int from, int to)
{
    int x = get_global_id(0);
    int source = x * (from / to);
    out[x] = in[source];
}
