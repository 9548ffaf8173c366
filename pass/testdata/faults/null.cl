// Where null is -1 and an array lies at address 0, an index leads from one into the other.

// cldbg: --global 1 --local 1 --arg out[4]=0
kernel void local_null(global int *out)
{
    local int tile[4];
    local int *p = out[0] ? tile : 0;
    p[1] = 1; // want out-of-bounds: write to a null pointer
}

// cldbg: --global 1 --local 1 --arg out[4]=0
kernel void private_null(global int *out)
{
    int mine[4] = {0}, *kept[3] = {0, mine};
    out[1] = kept[out[0] + 2] ? 1 : kept[out[0]][1]; // want out-of-bounds: read of a null pointer
}

// cldbg: --global 1 --local 1 --arg out[4]=0
kernel void first_object(global int *out)
{
    int mine[2] = {0}, *p = mine;
    out[1] = p[out[0] + 2]; // want out-of-bounds: read of mine\[2\]
}

// cldbg: --global 1 --local 1 --arg out[4]=0
kernel void before_first_object(global int *out)
{
    local int tile[4];
    local int *p = tile - 1;
    p[out[0] + 1] = 1;
    p[out[0]] = 1; // want out-of-bounds: write to tile\[-1\]
}
