#define TWICE(x) (2 * (x))
typedef struct { int count; float2 at; } cell;
__constant int primes[4] = {2, 3, 5, 7};

int square(int x)
{
    int y = x * x;
    return y;
}

void bump(int *p, int by) { *p += by; }

// cldbg: --global 8 --local 4 --arg 'in[8]=i*10' --arg 'out[8]' --arg n=6
kernel void walk(global const int *in, global int *out, int n)
{
    int gid = get_global_id(0);
    if (gid >= n)
        return;
    int sum = 0, unset;
    for (int i = 0; i < 3; i++) {
        sum += square(i + gid);
    }
    cell c = {gid, (float2)(0.5f, 1.5f)};
    float4 v;
    v.xz = c.at;
    bump(&sum, in[gid]);
    global int *slot = out + gid;
    // marker: store
    *slot = sum + primes[gid % 4];
    printf("item %d has %d\n", gid, sum);
}
