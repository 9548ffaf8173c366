// Multiplies a sparse matrix in compressed rows by a dense vector. Feature ids wrap around the vector.
__kernel void gather(__global const int *starts, __global const uint *features, __global const float *weights,
                     __global const float *dense, __global float *out, uint width, int rows)
{
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; j++)
        sum += weights[j] * dense[features[j] % width];
    out[row] = sum;
}
