// cldbg: --global 48,24 --local 8,8 --arg rows=20 --arg cols=44 --arg 'heat[880]' --arg 'pixels[880]' --arg 'edge[64]'
kernel void paint(global float *heat, global uchar4 *pixels, global int *edge, int rows, int cols)
{
    local int tile[8][9];
    int x = get_global_id(0), y = get_global_id(1);
    tile[y % 8][x % 8] = 100 * y + x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x >= cols || y >= rows)
        return;
    // marker
    heat[y * cols + x] = tile[y % 8][x % 8];
    pixels[y * cols + x] = (uchar4)(x < 22 ? 255 : 0, 0, x < 22 ? 0 : 255, 255);
    if (y == 0)
        edge[x] = x;
}
