int *pair(void)
{
    int both[2] = {1, 2}, *p = both;
    return p;
}

void returned(__global int *out)
{
    out[get_global_id(0)] = pair()[1]; // want dangling-pointer x4: read of both\[1\] after its life in pair has ended
}

typedef struct { int *at; } View;

void look(View *view)
{
    int own[4] = {0};
    view->at = own;
}

void kept_in_memory(__global int *out)
{
    View view;
    int other = 0;
    view.at = &other;
    look(&view);
    view.at[2] = 1; // want dangling-pointer x4: write to own\[2\]
}

void blocks(__global int *out)
{
    int first = 0, sum = 0, *p = &first, *last = &first, *counter;
    if (out[1]) {
        int inner = 1;
        p = &inner;
        sum += *p;
    }
    sum += *p; // want dangling-pointer: inner after its block has ended
    for (int i = 0; i < 3; i++) {
        int now = i;
        sum += *last; // want dangling-pointer: now
        last = &now;
        if (i == 0)
            continue;
    }
    for (int i = 0;; i++) {
        int found = i;
        counter = &i, p = &found;
        break;
    }
    sum += *counter; // want dangling-pointer: read of i
    sum += *p;       // want dangling-pointer: found
    out[4 + get_global_id(0)] = sum;
}

int *larger(int *a, int *b) { return *a > *b ? a : b; }

int through_a_view(int n)
{
    View view = {&n};
    return *view.at;
}

void living_is_fine(__global int *out)
{
    int sum = 0, *p;
    View view;
    for (int i = 0; i < 3; i++) {
        int a = i, b[2] = {1, 2};
        p = larger(&a, b);
        view.at = &a;
        for (int j = 0; j < 2; j++) {
            if (j)
                break;
            sum += *p + *view.at + through_a_view(j);
        }
        sum += *p + ({ int t = 1; p = &t; *p; });
    }
    out[get_global_id(0)] = sum;
}

void add(__global int *restrict to, __global const int *from, int step, int n)
{
    for (int i = 0; i < n; i += step) {
        __global int *at = to + i;
        *at = from[i] + 1;
    }
}

void shift_down(__global int *to, __global const int *restrict from, int n)
{
    while (n--)
        *to++ = *from++; // want aliasing x4: what was read through from is written through to, but from is restrict
}

void overlapping(__global int *out)
{
    __global int *own = out + 16 * get_global_id(0);
    shift_down(own, own + 5, 8);
}

void apart_is_fine(__global int *out)
{
    __global int *own = out + 16 * get_global_id(0);
    add(own, own + 1, 2, 8);
    add(own + 8, own, 1, 8);
    add(own, own + 8, 1, 8);
}

// cldbg: --global 4 --local 4 --arg out[256]=i
__kernel void broken(__global int *out)
{
    overlapping(out);
    kept_in_memory(out + 64);
    returned(out + 128);
    blocks(out + 192);
}

// cldbg: --global 4 --local 4 --arg out[256]=i
__kernel void silent(__global int *out)
{
    living_is_fine(out);
    apart_is_fine(out + 64);
}

void move_together(__global int *restrict to, __global const int *restrict from)
{
    if (*from + get_global_id(0) > 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        *to = *from;
    }
}

// The barrier depends on memory, so the group runs in lockstep.
// cldbg: --global 4 --local 4 --arg out[8]=1
__kernel void restricted_in_lockstep(__global int *out)
{
    move_together(out + get_global_id(0), out + 4);
}
