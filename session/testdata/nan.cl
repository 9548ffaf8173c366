// cldbg: --global 4 --arg 'out[4]'
kernel void k(global float *out) {
    float sum = 0;
    for (int i = 0; i < 9; i++)
        sum += sqrt((float)(5 - i * (int)(get_global_id(0) / 2)));
    out[get_global_id(0)] = sum;
}
