// A comment names the rule that flags its line, and a part of the message. No other line is flagged.
#define GAIN 0.7
#define TAPS 5

float twice(float x) { return 2 * x; }

kernel void commas(global float4 *o, global int2 *p, global int *m, float x, int i, int j) {
    o[0] = (1.0f, 2.0f, 3.0f, 4.0f); // comma-literal: write `(float4)(1.0f, 2.0f, 3.0f, 4.0f)`
    o[1] *= (x, twice(x), x, 1); // comma-literal: every lane gets `1`
    o[2] = (float4)((x, x, x, 0.0f)); // comma-literal: (float4)
    o[3] = (float4)(x, x, x, 0.0f);
    o[4] = (x += 1, x);
    p[0] = (get_global_id(0), get_global_id(1)); // comma-literal: (int2)
    m[i, j] = 0; // comma-literal: write `[i][j]`
    for (i = 0, j = 1; i < 4; i++, j++)
        m[i++, j] = 1;
}

kernel void divisions(global float *o, global float2 *v, int w, int h, int i, int2 size) {
    o[0] = w / h; // integer-division: write `(float)w / h`
    o[1] = pow(o[1], 1 / 3); // integer-division: `1 / 3`
    o[2] *= (w + 1) / h; // integer-division: write `(float)(w + 1) / h`
    o[3] = w / h * 100; // integer-division: `w / h`
    o[4] = ceil((float)(w / h)); // integer-division: `w / h`
    o[5] = (float)(1 / 2); // integer-division: `1 / 2`
    o[6] = (float)w / h + (float)(w / h) + 8 / 4 + w / 8 * 8;
    o[7] = o[w / h] - w / 2 - TAPS / 2;
    o[8] = (w + h - 1) / h + 0.5f * ((w + 7) / 8);
    v[0] = (float2)(i % w, i / w);
    v[1] = round(convert_float2(size / 3)); // integer-division: write `convert_float2(size) / 3`
}

float shared(float x) { return x * 0.1; } // double-literal: `0.1f`

kernel void floats(global float *o, global uint *seed, int n) {
    o[0] = o[0] * 0.3 + 0.1; // double-literal: write `0.3f`
    o[1] /= -2.5; // double-literal: `2.5f`
    o[2] = o[2] * (2 * M_PI); // double-literal: write `M_PI_F`
    o[3] = GAIN * n; // double-literal: `0.7` in `GAIN`
    o[4] = o[4] < 0.1; // double-literal: `0.1f`
    o[5] = o[5] < 0.5 ? 0.1 : 1.0 / 3;
    o[6] = shared(0.1) * (float)M_PI + seed[0] / 4294967296.0;
    o[7] = o[7] * 0.3; // cldbg: allow double-literal
}

float widened(float x) { return x * 0.1; }

kernel void doubles(global float *o) {
    double sum = widened(o[0]);
    o[0] = sum + o[1] * 0.1 + shared(o[2]);
}

kernel void formats(global float4 *v, global char *text, uchar2 c, int n, float x) {
    printf("%v4f", v[0]); // printf-format: write `%v4hlf`
    printf("%5.2f", v[0]); // printf-format: write `%5.2v4hlf`
    printf("%v2hlx", c); // printf-format: write `%v2hhx`
    printf("%v3hlf", v[0]); // printf-format: write `%v4hlf`
    printf("%d", get_global_id(0)); // printf-format: write `%lu`
    printf("%d", x); // printf-format: write `%f`
    printf("%f", n); // printf-format: write `%d`
    printf("%ld", n); // printf-format: write `%d`
    printf("%s", text); // printf-format: only a string literal
    printf("%d %d", n); // printf-format: has no argument
    printf("%d", n, x); // printf-format: no conversion for `x`
    printf("50%\n"); // printf-format: `%%`
    printf("%v4hlf %v2hhu %lu %u %c %s %p %lf %hhx %*d 50%%", v[0], c, get_global_id(0), n, c.x, "a", v, x, c.y, n, n);
}

void fill(uint *words) { words[0] = 1; }

kernel void puns(global uint *o, global float *f, float x) {
    ulong key[2] = {0, 0}, passed[2], kept[2], scratch[2];
    ((uint *)key)[1] = o[0]; // type-punning: use a union
    fill((uint *)passed); // type-punning: `passed`
    uint *words = (uint *)(void *)&kept[1]; // type-punning: `kept`
    words[0] = *(uint *)&x; // type-punning: as_uint
    ((uint *)scratch)[0] = ((uchar *)key)[3] + ((long *)key)[0];
    ((global ulong *)o)[4] = key[0] + passed[0] + kept[1] + ((uint *)scratch)[0]; // type-punning: `o`
    union { ulong wide; uint word[2]; } both = {1};
    o[1] = ((uint *)&both)[1];
    ((global float4 *)f)[1] = f[0];
    atomic_xchg((global uint *)f, 0);
}

kernel void reads(global const float *in, global uint *o) { o[0] = in[0] + ((global const uint *)in)[1]; }

kernel void truths(global int4 *n, global float4 *f, int4 a, int4 b, int4 c) {
    n[0] += a < b; // vector-truth: subtract it
    n[0] -= a < b;
    f[0] *= convert_float4(f[1] > 0); // vector-truth: negate it
    f[0] *= -convert_float4(f[1] > 0);
    int4 bad = isnan(f[2]);
    n[1].x = bad.x == 1; // vector-truth: `isnan(f[2])`
    n[1].y = bad.x + bad.y; // vector-truth: subtract it
    n[1].z = -(bad.x + bad.y) + (a.x < b.x);
    n[2] = 1 - (a == b); // vector-truth: its opposite
    n[3] = (1 + (a == b)) | (a & (a > b)) | select(a, b, bad);
    n[6] = (a < b) * (b < c) * (a > 0);
    n[4] = a - c;
    n[5] += a < c;
}
