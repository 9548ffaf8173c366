// cldbg: --global 1 --local 1 --arg out[1]
// This struct has one layout whether a local pointer takes 4 bytes or 8.
typedef struct { long n; local int *row; } View;

kernel void narrow(global int *out)
{
    local int tile[4];
    local int *inside = tile + 2, *before = tile - 1, *none = 0, *far = tile + (1 << 20);
    View view = {3, inside}, copy = view;
    out[0] = copy.n;
}
