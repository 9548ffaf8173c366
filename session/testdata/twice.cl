// One statement makes two calls.
int count(int n, int *calls)
{
    int sum = n;

    sum += 1;
    ++*calls;
    return sum;
}
// cldbg: --global 2 --arg 'out[2]'
kernel void twice(global int *out)
{
    int counts[2] = {0, 0};
    int both = count(2, &counts[1]) + count(5, &counts[1]);
    struct { int2 at; int spare; } cell = {(int2)(both, counts[1]), get_global_id(0)};
    out[cell.spare] = cell.at.x;
}
