__kernel void sizes(__global int *data, int n)
{
    int i = get_global_id(0);
    if (i < n)
        while (data[i] > 0)
            for (int k = 0; k < n; k++)
                data[i] -= k / n;
}
