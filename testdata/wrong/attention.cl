// Causal multi-head attention in one pass over the keys, with a running softmax.
// A work-item has one query, and a group shares tiles of keys and values.
//
// cldbg: --global 32,2 --local 8,1 --arg length=32 --arg 'out[512]'
// cldbg: --arg 'q[512]=(i*37%23-11)*0.125f' --arg 'k[512]=(i*29%19-9)*0.125f' --arg 'v[512]=(i*13%31-15)*0.25f'

#define DIM 8
#define TILE 8

// The softmax of the keys seen so far.
typedef struct {
    float peak;
    float total;
} softmax;

int row_of(int head, int token, int length)
{
    return (head * length + token) * DIM;
}

void load_tile(local float *tile, global const float *from, int head, int first, int length)
{
    int lane = get_local_id(0);
    int token = first + lane;
    for (int d = 0; d < DIM; d++) {
        float x = 0.0f;
        if (token < length)
            x = from[row_of(head, token, length) + d];
        tile[lane * DIM + d] = x;
    }
}

float score_of(const float *query, local const float *key)
{
    float sum = 0.0f;
    for (int d = 0; d < DIM; d++)
        sum += query[d] * key[d];
    return sum * rsqrt((float)DIM);
}

// A linear bias against distant keys, steeper in earlier heads.
float bias_of(int head, int distance)
{
    float slope = 1.0f / (16 << head);
    return -slope * distance;
}

kernel void attention(global const float *q, global const float *k, global const float *v,
                      global float *out, int length)
{
    local float keys[TILE * DIM];
    local float values[TILE * DIM];

    int token = get_global_id(0);
    int head = get_global_id(1);
    int row = row_of(head, token, length);

    float query[DIM];
    float acc[DIM];
    for (int d = 0; d < DIM; d++) {
        query[d] = q[row + d];
        acc[d] = 0.0f;
    }

    softmax s = {-1e30f, 0.0f};
    int tiles = get_group_id(0) + 1;
    for (int t = 0; t < tiles; t++) {
        int first = t * TILE;
        load_tile(keys, k, head, first, length);
        load_tile(values, v, head, first, length);
        barrier(CLK_LOCAL_MEM_FENCE);

        int visible = min(TILE, token - first + 1);
        float scores[TILE];
        float peak = s.peak;
        for (int j = 0; j < visible; j++) {
            scores[j] = score_of(query, keys + j * DIM) + bias_of(head, token - first - j);
            peak = fmax(peak, scores[j]);
        }

        // What was summed under the old peak must shrink to match the new one.
        float shrink = exp(s.peak - peak);
        for (int d = 0; d < DIM; d++)
            acc[d] *= shrink;

        float added = 0.0f;
        for (int j = 0; j < visible; j++) {
            float weight = exp(scores[j] - peak);
            added += weight;
            for (int d = 0; d < DIM; d++)
                acc[d] += weight * values[j * DIM + d];
        }
#ifdef FIXED
        s.total = s.total * shrink + added;
#else
        s.total = s.total + added; // the bug
#endif
        s.peak = peak;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    float scale = 1.0f / s.total;
    for (int d = 0; d < DIM; d++)
        out[row + d] = acc[d] * scale;
}
