float raised(float x) {
    return x + 1;
}

kernel void raise(global float *out, global const float *a) {
    int i = get_global_id(0);
    out[i] = raised(a[i]);
}

kernel void lower(global float *out, global const float *a) {
    int i = get_global_id(0);
    out[i] = a[i] - raised(37);
}

kernel void invert(global float *out, global const float *a) {
    int i = get_global_id(0);
    out[i] = 1 / a[i];
}

kernel void evens(global float *out, global const float *a) {
    int i = get_global_id(0);
    if (a[i] >= 0 && i % 2 == 0)
        out[i] = -1;
}

kernel void overrun(global float *out, global const float *a) {
    int i = get_global_id(0);
    out[i] = a[i + 1];
}

kernel void paint(write_only image2d_t out, global const float *a) {
    int i = get_global_id(0);
    write_imagef(out, (int2)(i % 8, i / 8), (float4)(3 * a[i]));
}

kernel void sample(global float *out, read_only image2d_t a) {
    int i = get_global_id(0);
    float4 pixel = read_imagef(a, (int2)(i % 8, i / 8));
    out[i] = pixel.x;
}
