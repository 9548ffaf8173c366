// cldbg: --global 8 --arg 'in[16]=i*10' --arg 'out[8]' --arg n=3
typedef struct {
    float x;
    float3 rest;
} point;

int twice(int x)
{
    return 2 * x;
}

kernel void sums(global const int *in, global int *out, int n)
{
    int gid = get_global_id(0), seen[2][2] = {{gid, 1}, {2, -gid}};
    point p = {gid, (float3)(1, 2, 3)};
    int sum = twice(0);
    for (int i = 0; i < n; i++)
        sum += twice(in[gid + i]);
    for (int i = 10; i < 10 + gid; i++)
        sum += twice(i);
    if (gid % 2)
        out[gid] = sum + n / 2 * 1.5f;
}
