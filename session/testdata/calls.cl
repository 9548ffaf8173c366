int4 unused(int4 v, char c) { return v * c + (int)get_global_id(0); }
float total(global const float *p, int n) { float s = 0; while (n--) s += *p++; return s; }
void put(int *p, int x) { *p = x; }
int get(int *p) { return *p; }
typedef struct { int n; global float *p; } span;
float last(span *s, span t) { return s->p[s->n - 1] + t.p[0]; }
// cldbg: --global 4 --arg 'a[4]=i'
kernel void k(global float *a) {
    int x, y;
    span s = {2, a + 1};
    a[get_global_id(0)] += 10;
    a[get_global_id(0)] = x = y = 1;
}
