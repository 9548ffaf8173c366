#define FEATURES 8

inline float apart(const float *point, __global const float *centre)
{
    float sum = 0.0f;
    for (int f = 0; f < FEATURES; f++)
        sum += (point[f] - centre[f]) * (point[f] - centre[f]);
    return sum;
}

// Labels each point with its nearest centre.
__kernel void kmeans(__global const float *points, __global const float *centres, __global int *labels, int k)
{
    int i = get_global_id(0);
    float point[FEATURES];
    for (int f = 0; f < FEATURES; f++)
        point[f] = points[i * FEATURES + f];
    int best = 0;
    float least = apart(point, centres);
    for (int c = 1; c < k; c++) {
        float d = apart(point, centres + c * FEATURES);
        if (d < least) {
            least = d;
            best = c;
        }
    }
    labels[i] = best;
}
