// cldbg: --global 8 --local 4 --arg out[8]=0
typedef struct { local int *row; int n; int *rest; global int *out; } View;
typedef union { local int *row; int n; } Either;

static View advanced(View v) { v.row++; v.rest++; return v; }

kernel void views(global int *out)
{
    local int tile[4];
    int mine[2] = {5, 6}, i = get_local_id(0);
    local int *rows[2] = {tile, 0};
    tile[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    View v = advanced((View){tile, 3, mine, out});
    Either a = {tile}, b = a;
    local int *again = (local int *)(size_t)rows[out[get_global_id(0)] & 1];
    assert(again != v.row);
    printf("%p %zu\n", again, sizeof(View));
    v.out[get_global_id(0)] = *v.row + *v.rest + *b.row + *again + (v.row - tile);
}
