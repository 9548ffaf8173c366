// cldbg: --global 4096 --arg 'out[4096]'
kernel void k(global float *out) {
    int gid = get_global_id(0);
    float x = as_float(as_int(1.0f) + (gid == 3000 ? NUDGE : 0));
    out[gid * 7 % 4096] = floor(x); // the outputs agree
}
