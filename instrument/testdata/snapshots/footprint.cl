// cldbg: --global 4 --arg a[4] --arg b[2]
kernel void k(global int *a, global const short *b) {
    a[get_global_id(0)] = b[1];
}
