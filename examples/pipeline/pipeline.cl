kernel void centre(global float *level, float mean) {
    int i = get_global_id(0);
    level[i] -= mean;
}

kernel void invert(global const float *level, global float *gain) {
    int i = get_global_id(0);
    gain[i] = 1 / level[i];
}

kernel void amplify(global const float *gain, global float *out) {
    int i = get_global_id(0);
    out[i] = 2 * gain[i];
}
