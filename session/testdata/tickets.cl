// cldbg: --global 8 --local 8 --arg 'count[2]=50' --arg 'order[8]' --arg 'twice[8]'
kernel void tickets(global int *count, global int *order, global int *twice)
{
    int i = get_global_id(0);
    atomic_add(count, 3);
#ifdef DRAW
    int ticket = atomic_inc(count + 1) - 50;
    order[ticket] = i;
#endif
    twice[7 - i] = 2 * i;
#ifdef RACE
    order[0] = i;
#endif
}
