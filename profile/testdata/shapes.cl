// Kernels whose profiles are compared with their traces. Each takes 96 work-items in groups of 48, or 16 by 6 in groups of 8 by 6.

typedef struct { float x, y, z; } Point;

static float fetch(global const float *from, int at)
{
    if (at % 5 == 0)
        return 0;
    float sum = 0;
    for (int k = 0; k < at % 3; k++)
        sum += from[at + 7 * k];
    return sum;
}

// Lanes skip different iterations, so a lane's nth visit is not its neighbour's.
kernel void places(global const float *a, global const float *b, global float *out)
{
    int i = get_global_id(0);
    for (int k = 0; k < 4; k++) {
        if ((i + k) % 3 == 0)
            continue;
        if (k == i % 7) break;
        out[i] += a[k * 96 + i];
    }
    if (i % 2) out[i] += fetch(a, i); else out[i] -= fetch(i % 4 ? a : b, 2 * i);
    int n = i % 4;
    do {
        out[i] += fetch(b, n) + a[3 * i];
    } while (n-- > 0);
    switch (i % 6) {
    case 0:
    case 1:
        out[i] += 1;
    case 2:
        out[i] += b[i];
        break;
    case 9:
        out[i] = 0;
        break;
    default:
        if (i > 40 && a[i] > 0)
            goto end;
    }
    out[i] *= 2;
end:
    return;
}

kernel void widths(global const float4 *v, global const Point *points, global const uchar *bytes, global float *out, global int *bins)
{
    local float tile[6][32];
    local float2 pairs[96];
    local int counts[4];
    int x = get_local_id(0), y = get_local_id(1), lane = y * 8 + x, i = get_global_id(1) * 16 + get_global_id(0);
    if (lane < 4)
        counts[lane] = 0;
    tile[y][x] = v[i].y + v[2 * i].xw.x + bytes[3 * i];
    Point p = points[i];
    pairs[2 * lane] = v[i].xz + vload3(i, (global const float *)v).xy + p.z;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[lane % 4]);
    atomic_add(&bins[i / 20], 1);
    out[95 - i] = tile[x % 6][y] + tile[0][0] + pairs[2 * (47 - lane)].y + points[i].y;
}

// Each access keeps its lanes' distances from one iteration to the next, while its cost changes with where it starts.
kernel void slides(global const uchar *bytes, global const int *a, global const int *b, global int *out)
{
    local short tile[256];
    int lane = get_local_id(0), sum = 0;
    for (int i = lane; i < 256; i += get_local_size(0))
        tile[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 150; i++)
        sum += bytes[i + lane] + tile[i + 3 * lane] + (lane < 9 || i > 70 ? a : b)[i + lane / 2 * (1 + i / 100)];
    out[get_global_id(0)] = sum;
}
