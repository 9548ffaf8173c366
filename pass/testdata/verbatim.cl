// "foreign" uses a built-in that only clang knows, and one of each thing at file scope.
typedef struct pair { int a; float b; } Pair;
enum mode { ADD = 2, MUL };
typedef enum { LOW, HIGH } Level;
constant int table[] = {1, 2, 3};
constant int *constant second = table + 1;

int later(int x);
static inline int twice(int x) { return 2 * x + table[0]; }
int sum(Pair p, struct pair *q) { return twice(p.a) + q->a; }

int foreign(Pair p, enum mode m, global int *out) {
  Level level = HIGH;
  assert(p.a > 0);
  assert_r0(m == ADD);
  if (p.a < 0) PRINT("negative\n");
  out[1] = 5;
  return __builtin_choose_expr(1, 2 * sum(p, &p), 0) + 1 + level + later(1) + *second;
}

int later(int x) { return twice(x); }

// cldbg: --global 1 --local 1 --arg out[3]=9
kernel void k(global int *out) {
  Pair p = {3, 1};
  out[0] = foreign(p, ADD, out) + twice(1);
  out[2] = foreign(p, MUL, out);
}
