// Correct kernels whose outputs may differ between builds. None may be accused.

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void chaos(global int *out, global const float *in)
{
    float x = in[get_global_id(0)];
    int above = 0;
    for (int i = 0; i < 300; i++) {
        float grown = 3.9f * x;
        x = grown - grown * x;
        above += x > 0.5f;
    }
    out[get_global_id(0)] = above;
}

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void chaos_of_functions(global float *out, global const float *in)
{
    local float tile[64];
    float x = in[get_global_id(0)];
    for (int i = 0; i < 100; i++)
        x = sin(7 * x + mad(x, x, sqrt(fabs(x)))) / 1.3f + native_exp(x) * 0.01f;
    tile[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[63 - get_local_id(0)];
}

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void cancelling_sum(global float *out, global const float *in)
{
    float sum = 0;
    for (int i = 0; i < 1024; i++)
        sum += in[i] * (i % 2 ? -1000.0f : 1000.0f);
    out[get_global_id(0)] = sum;
}

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void tickets(global int *out, global const float *in) { out[1 + atomic_inc(out)] = get_global_id(0); }

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void last_one_wins(global int *out, global const float *in) { atomic_xchg(out, get_global_id(0)); }

typedef struct { char tag; int value; } Padded;

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void padding(global Padded *out, global const float *in)
{
    Padded p;
    p.tag = 1;
    p.value = get_global_id(0);
    out[get_global_id(0)] = p;
}

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void padding_as_words(global int *out, global const float *in)
{
    ((global int3 *)out)[get_global_id(0)] = (int3)(1, 2, get_global_id(0));
}

// cldbg: --global 1024 --local 64 --arg out[4096] --arg in[1024]=0.3f+i*0.0007f
kernel void addresses(global ulong *out, global const float *in)
{
    int own = 0;
    out[get_global_id(0)] = (ulong)&own;
}
