typedef struct { __global int *data; int count; } View;
typedef struct { int key; int parts[3]; } Item;

static int peek(__global const int *p, int i) { return p[i]; } // want out-of-bounds x2: read of b\[6\]; b has 6 elements
static __global int *second(__global int *p) { return p + 1; }
static void fill(int *p, int n) { for (int i = 0; i <= n; i++) p[i] = i; } // want out-of-bounds x8: write to held\[4\]

// cldbg: --global 8 --local 4 --arg a[8] --arg b[6] --arg out[8]
__kernel void through_helpers(__global int *a, __global int *b, __global int *out)
{
    int i = get_global_id(0), held[4];
    fill(held, 4);
    out[i] = peek(a, i) + peek(b, i) + held[1];
    second(a)[i + 7] = 1; // want out-of-bounds x8: write to a\[8\]
}

// cldbg: --global 8 --local 4 --arg a[8] --arg items[8]
__kernel void through_structs(__global int *a, __global Item *items)
{
    int i = get_global_id(0);
    View view = {a, 8};
    items[i].parts[i] = 1; // want out-of-bounds x5: parts\[3\]; items\[i\].parts has 3 elements
    items[i].key = view.data[i - 1]; // want out-of-bounds x1: read of a\[-1\]
}

// cldbg: --global 8 --local 8 --arg a[30] --arg out[32] --arg bins[7] --arg table[4] --arg scratch[7]
__kernel void through_builtins(__global float *a, __global float *out, __global int *bins, __constant int *table, __local int *scratch)
{
    int i = get_global_id(0);
    float4 v = vload4(i, a); // want out-of-bounds x1: read of a\[28..31\]
    vstore4(v, i, out);
    atomic_inc(bins + i); // want out-of-bounds x1: atomic access to bins\[7\]
    scratch[i] = // want out-of-bounds x1: write to scratch\[7\]
        table[i]; // want out-of-bounds x4: read of table\[4\]
}

// cldbg: --global 4 --local 4 --arg bytes[64] --arg absent=null --arg out[4]
__kernel void bad_pointers(__global uchar *bytes, __global int *absent, __global int *out)
{
    int i = get_global_id(0);
    out[i] = *(__global int *)(bytes + i); // want misaligned x3: at byte 1 of bytes
    absent[i] = 1; // want out-of-bounds x4: null pointer
}

// cldbg: --global 8 --local 8 --arg sizes[7]=1 --arg out[8]
__kernel void no_follow_on(__global const int *sizes, __global float *out)
{
    int i = get_global_id(0);
    int n = sizes[i]; // want out-of-bounds x1
    assert(n > 0);
    out[i + (n - 1) * 100] = 10 / n + (float)n / n;
}

// cldbg: --global 8 --local 8 --arg out[7]
__kernel void allowed(__global int *out)
{
    int i = get_global_id(0);
    out[i] = 1; // cldbg: allow out-of-bounds
    // cldbg: allow division-by-zero
    int k = 5 / i;
    assert(k != 2 || out + i == 0); // want assert x1: k = 2 . out \+ i = &out\[2\]
}

// cldbg: --global 64 --local 32 --arg n=60
__kernel void guessed(__global int *out, int n, int stride)
{
    int gid = get_global_id(0);
    assert(gid < n); // want assert x4: ^error .* gid = 60 . n = 60
    assert(stride < 0); // want assert x64: ^warning
    out[gid * 1000] = 1;
}

// cldbg: --global 6,4 --local 2,2 --arg picture[5,4]
__kernel void image_edge(__write_only image2d_t picture)
{
    write_imagef(picture, (int2)(get_global_id(0), get_global_id(1)), 1.0f); // want out-of-bounds x4: pixel \(5, 0\)
}

// cldbg: --global 2 --local 2 --arg a[8] --arg out[1]
__kernel void runs_off(__global const int *a, __global int *out) // want unchecked: stopped after 65536 bad accesses
{
    int g = get_global_id(0), sum = 0;
    out[g] = 0; // want out-of-bounds x1: write to out\[1\].*likewise
    out[g]++;
    for (size_t i = 7; i >= 0; i--)
        sum += a[i]; // want out-of-bounds x2: read of a\[-1\]
    out[g] += sum;
}

// cldbg: --global 8 --local 8 --arg a[6] --arg b[6] --arg c[6]
__kernel void lacks_guard(__global const int *a, __global const int *b, __global int *c)
{
    int i = get_global_id(0);
    c[i] = a[i] + b[i]; // want out-of-bounds x2: write to c.*read of a.*read of b
}

typedef struct { int head[2], grid[2][2], tail[2], one[1], last; } Packet;

static void clear(__global int *p, int n) { while (n--) p[n] = 0; } // want out-of-bounds x2: write to p->head\[2\]; p->head has 2 elements

// cldbg: --global 2 --local 2 --arg packets[2]
__kernel void into_next_member(__global Packet *packets)
{
    __global Packet *p = packets + get_global_id(0);
    clear(&p->grid[0][0], 4);
    clear(p->head, 3);
    atomic_inc(&p->tail[get_global_id(0) + 1]); // want out-of-bounds x1: atomic access to p->tail\[2\]
    p->one[get_global_id(0)] = 0; // want out-of-bounds x1: p->one\[1\]
    Packet own = {{1}};
    int *tail = own.tail;
    p->last = ((uchar *)own.head)[12] + tail[-1]; // want out-of-bounds x2: read of own.tail\[-1\]
}

// cldbg: --global 8 --local 8 --arg line[6] --arg out[8]
__kernel void buffer_image_edge(__read_only image1d_buffer_t line, __global float4 *out)
{
    out[get_global_id(0)] = read_imagef(line, (int)get_global_id(0)); // want out-of-bounds x2: pixel \(6\)
}
