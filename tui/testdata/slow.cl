// The last group never ends, so the survey runs until it is cancelled.
// cldbg: --global 8 --local 4 --arg 'flag[1]' --timeout 10m
kernel void slow(volatile global int *flag)
{
    int gid = get_global_id(0);
    int first = 1;
    int second = 2;
    int third = 3;
    while (gid == 7 && flag[0] == 0)
        third += first + second;
}
