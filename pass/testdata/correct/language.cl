typedef struct { char tag; float3 at; short codes[3]; } Node;
typedef union { float f; uint bits; uchar bytes[4]; } Word;
typedef struct __attribute__((packed)) { uchar kind; int value; } Packed;
typedef struct { const __global float *data; int *count; } Source;
enum Mode { OFF, SLOW = 5, FAST };

__constant int primes[] = {2, 3, 5, 7};
__constant Node root = {'r', (float3)(1, 2, 3), {[2] = 9}};

static Node moved(Node n, float by)
{
    n.at.zx += by;
    return n;
}

static float next(Source *s) { return s->data[(*s->count)++]; }

static void swap(int *a, int *b)
{
    int t = *a;
    *a = *b;
    *b = t;
}

// cldbg: --global 8 --local 4 --offset 4 --arg in[64]=i*0.37f --arg out[96] --arg packed[8]
__kernel void aggregates(__global const float *in, __global float *out, __global Packed *packed)
{
    int i = get_global_id(0) - get_global_offset(0), count = i, a = 1, b = 2;
    __global float *o = out + i * 12;
    Source source = {in, &count};
    Node nodes[2] = {root, {.codes = {1, i}}};
    Word w = {.f = next(&source)};
    w.bytes[0] ^= 1;
    swap(&a, &b);
    *o++ = w.f + next(&source) * a;
    *o++ = moved(nodes[i & 1], 0.1f).at.z + moved(root, i).codes[2];
    *o++ = ((int[]){4, i, 6})[i % 3] + primes[i & 3] + "text"[i & 3];
    float4 v = (float4)(in[i], vload2(i, in), 1);
    v.wzyx = v;
    v.hi.x *= v[i & 3];
    vstore4(v > 1.0f ? v : -v, 0, o);
    float whole;
    o[4] = fract(in[i], &whole) + whole + sincos(in[i], o + 5);
    o[6] = ({ float t = in[count]; t * t; }) + sizeof(Node) + get_group_id(0) * get_num_groups(0);
    vstore_half2_rtz(v.xy, 0, (__global half *)(o + 7));
    o[8] = vload_half(1, (__global half *)(o + 7));
    packed[i].value = packed[i].kind++ - i;
}

// cldbg: --global 16 --local 8 --arg out[16] --arg n=5
__kernel void control(__global int *out, int n)
{
    int i = get_global_id(0), sum = 0, k = 0;
    enum Mode mode = i & 1 ? FAST : SLOW;
again:
    switch (mode + k) {
    case SLOW:
        sum += 1;
    case FAST:
        for (int j = 0;; j++) {
            if (j == i)
                break;
            if (j & 1)
                continue;
            sum += j / (k + 1);
        }
        break;
    case -1:
    default:
        do
            sum ^= k << 2;
        while (sum < 0);
    }
    if (++k < n && (sum += k, sum < 40))
        goto again;
    if (i == 3)
        return;
    out[i] = sum;
}

// cldbg: --global 4,4 --local 2,2 --arg in[4,4]=i*0.01f --arg out[4,4]
__kernel void images(__read_only image2d_t in, __write_only image2d_t out)
{
    const sampler_t clamped = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, clamped, at + 1) + read_imagef(in, at));
}
