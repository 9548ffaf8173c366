// cldbg: --global 1 --local 1 --arg out[8]=0
typedef struct { local int *row; int n; int *rest; } View;
typedef union { local int *row; long n; } Either;

static int second(local int *p) { return p[1]; }

kernel void pointers(global int *out)
{
    local int tile[4];
    int mine[2] = {5, 6};
    local int *row = tile, *before = tile - 1, *none = 0;
    int *rest = mine, *behind = mine - 1, *nothing = 0;
    global int *wild = (global int *)(size_t)(out[0] + 4096);
    before[out[0] + 1] = 7;
    tile[1] = 8;
    View view = {tile, 3, mine}, copy = view, empty = {none, 0, nothing};
    Either small, same;
    small.n = 4;
    same = small;
    out[1] = *copy.row + *copy.rest + behind[out[0] + 2] + second(row);
    out[2] = (int)(size_t)none;
    out[3] = sizeof(View);
    out[4] = row == 0;
    out[5] = 1;
}
