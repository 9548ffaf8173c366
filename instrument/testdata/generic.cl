// cldbg: --global 8 --local 4 --arg out[8]=0 --options -cl-std=CL2.0
typedef struct { int *any; private int *own; } Pair;

static int first(int *p) { return p ? *p : 0; }

kernel void spaces(global int *out)
{
    local int tile[4];
    int mine[2] = {5, 6}, i = get_local_id(0);
    tile[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    Pair pairs[3] = {{tile, mine}, {mine, 0}, {out, mine + 1}}, p = pairs[i % 3];
    local int *back = to_local(p.any);
    private int *own = (private int *)pairs[1].any;
    out[get_global_id(0)] = first(p.any) + first(p.own) + first(back) + *own;
}
