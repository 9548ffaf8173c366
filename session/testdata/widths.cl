// cldbg: --global 2 --arg 'out[2]' --arg 'count[1]'
kernel void widths(global REAL *out, global int *count)
{
    REAL parts[2] = {0.5f, 1e8f};
    INTEGER n = -3;
    REAL sum = parts[0] + n;
    atomic_add(count, 2);
    out[get_global_id(0)] = sum;
#ifdef LOSE
    sum += parts[1];
#endif
    atomic_add(count, LAST);
}
