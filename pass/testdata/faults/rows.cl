// An array that a row of statements fills needs no marks. Each of these rows only seems to fill its own.

// cldbg: --global 5 --arg in[8]=i --arg out[5]
__kernel void almost_a_row(__global const int *in, __global int *out)
{
    int id = get_global_id(0), unset;
    int twice[2], maybe[2], itself[2], copied[2], partly[4];
    twice[0] = in[0]; twice[0] = in[1];
    maybe[0] = in[0]; if (id != 1) maybe[1] = in[1];
    itself[0] = in[0]; itself[1] = itself[1];
    copied[0] = in[0]; copied[1] = unset;
    partly[0] = in[0]; partly[1] = partly[0];
    if (id == 0) out[id] = twice[1]; // want uninitialized x1
    if (id == 1) out[id] = maybe[1]; // want uninitialized x1
    if (id == 2) out[id] = itself[1]; // want uninitialized x1
    if (id == 3) out[id] = copied[1]; // want uninitialized x1
    if (id == 4) out[id] = partly[1] + partly[2]; // want uninitialized x1
}
