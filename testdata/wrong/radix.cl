// Sorts each group's block of signed keys, four bits at a time, and gives the place that each came from.
//
// cldbg: --global 32 --local 16 --arg 'out[128]' --arg 'origin[128]'
// cldbg: --arg 'in[128]=(i*7919+13)%60001-20000'

#define GROUP 16
#define EACH 4
#define BLOCK (GROUP * EACH)
#define BITS 4
#define DIGITS (1 << BITS)
#define KEY_BITS 16

// Keys are 16-bit numbers. Flipping the sign makes them sort as unsigned ones.
uint to_ordered(short key)
{
    return (ushort)key ^ 0x8000u;
}

short from_ordered(uint ordered)
{
    return as_short((ushort)(ordered ^ 0x8000u));
}

uint digit_of(uint key, int shift)
{
    return (key >> shift) & (DIGITS - 1);
}

// Turns each work-item's total into the sum of the totals before it.
uint scan(local uint *sums, uint total)
{
    int lane = get_local_id(0);
    sums[lane] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = 1; reach < GROUP; reach *= 2) {
        uint left = lane >= reach ? sums[lane - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lane] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sums[lane] - total;
}

// Turns counts[digit][lane] into the place of that lane's first key with that digit.
void place_digits(local uint *counts, local uint *sums)
{
    int digit = get_local_id(0);
    uint total = 0;
    for (int lane = 0; lane < GROUP; lane++)
        total += counts[digit * GROUP + lane];

    uint place = scan(sums, total);
    for (int lane = 0; lane < GROUP; lane++) {
        uint count = counts[digit * GROUP + lane];
        counts[digit * GROUP + lane] = place;
        place += count;
    }
}

kernel void radix(global const int *in, global int *out, global uint *origin)
{
    local uint keys[BLOCK];
    local uint tags[BLOCK];
    local uint counts[DIGITS * GROUP];
    local uint sums[GROUP];

    int lane = get_local_id(0);
    int base = get_group_id(0) * BLOCK;

    uint key[EACH];
    uint tag[EACH];
    for (int j = 0; j < EACH; j++) {
        tag[j] = base + lane * EACH + j;
        key[j] = to_ordered(convert_short_sat(in[tag[j]]));
    }

#ifdef FIXED
    int passes = (KEY_BITS + BITS - 1) / BITS;
#else
    int passes = (KEY_BITS - 1) / BITS; // the bug
#endif
    for (int pass = 0; pass < passes; pass++) {
        int shift = pass * BITS;

        for (int digit = 0; digit < DIGITS; digit++)
            counts[digit * GROUP + lane] = 0;
        for (int j = 0; j < EACH; j++)
            counts[digit_of(key[j], shift) * GROUP + lane]++;
        barrier(CLK_LOCAL_MEM_FENCE);

        place_digits(counts, sums);
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = 0; j < EACH; j++) {
            uint place = counts[digit_of(key[j], shift) * GROUP + lane]++;
            keys[place] = key[j];
            tags[place] = tag[j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = 0; j < EACH; j++) {
            key[j] = keys[lane * EACH + j];
            tag[j] = tags[lane * EACH + j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int j = 0; j < EACH; j++) {
        out[base + lane * EACH + j] = from_ordered(key[j]);
        origin[base + lane * EACH + j] = tag[j];
    }
}
