// An array that a loop fills needs no marks. Each of these loops only seems to fill its own.

// cldbg: --global 8 --arg in[8]=i --arg out[8]
__kernel void almost_filled(__global const int *in, __global int *out)
{
    int id = get_global_id(0);
    int short_one[4], late[4], strided[4], left[4], skipped[4], sometimes[4], summed[4], hurried[4];
    for (int i = 0; i < 3; i++) short_one[i] = in[i];
    for (int i = 1; i < 4; i++) late[i] = in[i];
    for (int i = 0; i < 4; i += 2) strided[i] = in[i];
    for (int i = 0; i < 4; i++) { if (in[i] == 3) break; left[i] = in[i]; }
    for (int i = 0; i < 4; i++) { if (in[i] == 3) continue; skipped[i] = in[i]; }
    for (int i = 0; i < 4; i++) if (in[i] != 3) sometimes[i] = in[i];
    for (int i = 0; i < 4; i++) summed[i] |= in[i] & 0;
    for (int i = 0; i < 4; i++) { hurried[i] = in[i]; i++; }
    if (id == 0) out[id] = short_one[3]; // want uninitialized x1
    if (id == 1) out[id] = late[0]; // want uninitialized x1
    if (id == 2) out[id] = strided[1]; // want uninitialized x1
    if (id == 3) out[id] = left[3]; // want uninitialized x1
    if (id == 4) out[id] = skipped[3]; // want uninitialized x1
    if (id == 5) out[id] = sometimes[3]; // want uninitialized x1
    if (id == 6) out[id] = summed[3]; // want uninitialized x1
    if (id == 7) out[id] = hurried[3]; // want uninitialized x1
}

// cldbg: --global 5 --arg in[8]=i --arg out[5]
__kernel void filled_in_vain(__global const int *in, __global int *out)
{
    int id = get_global_id(0), unset;
    int early[4], ahead[4], copied[4], maybe[4];
    if (id == 0) out[id] = early[1]; // want uninitialized x1
    for (int i = 0; i < 4; i++) early[i] = in[i];
    for (int i = 0; i < 4; i++) ahead[i] = ahead[3 - i];
    for (int i = 0; i < 4; i++) copied[i] = unset;
    if (id != 3)
        for (int i = 0; i < 4; i++) maybe[i] = in[i];
    if (id == 1) out[id] = ahead[0]; // want uninitialized x1
    if (id == 2) out[id] = copied[2]; // want uninitialized x1
    if (id == 3) out[id] = maybe[2]; // want uninitialized x1
    switch (id) {
    default:;
        int passed[4];
        for (int i = 0; i < 4; i++) passed[i] = in[i];
        break;
    case 4:
        out[id] = passed[0]; // want uninitialized x1
    }
}
