// Each host in this folder scales 60 samples and then smooths them, in two launches.

kernel void scale(global float *samples, float gain, int n) {
    int i = get_global_id(0);
    if (i < n)
        samples[i] *= gain;
}

kernel void smooth(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    int left = max(i - 1, 0);
    int right = min(i + 1, n); // the planted bug: the last sample is n - 1
    out[i] = (in[left] + in[i] + in[right]) / 3;
}
