// A host program that repeats a clean launch, and has one fault late in the loop: loops CASE STEP. Steps count from 1.
#include "host.h"
#include <sys/socket.h>

static const char *library =
    "#define JOIN(a, b) a##b\n"
    "kernel void bump(global int *a, global const int *at, int shift) { a[get_global_id(0) + at[0] + shift]++; }\n"
    "kernel void advance(global int *a, int step, int late) { a[get_global_id(0) + step / late]++; }\n"
    "kernel void fill(global int *a, int count) { if (get_global_id(0) < count) a[get_global_id(0)] = 1; }\n"
    "kernel void fill_by(global int *a, global const int *count) { if (get_global_id(0) < count[0]) a[get_global_id(0)] = 1; }\n"
    "kernel void add(global int *a, global const int *b, global const int *at) { a[get_global_id(0)] += b[get_global_id(0) + at[0]]; }\n"
    "kernel void depart(global int *a, int late) {\n"
    "#if !JOIN(__CLD, BG__)\n" // so that only the program's own build has it, as if the driver had a bug
    "    if (a[get_global_id(0)] == late - 1) a[get_global_id(0)]++;\n"
    "#endif\n"
    "    a[get_global_id(0)]++;\n"
    "}\n"
    "kernel void branch(global int *a, int late) {\n"
    "    int i = get_global_id(0);\n"
    "    if (++a[i] == late)\n"
    "        a[i] += 2;\n"
    "    if (a[i] < 0)\n"
    "        a[i] = 0;\n"
    "}\n"
    "kernel void racy(global int *a, global const int *at) {\n"
    "    local int last;\n"
    "    last = get_local_id(0);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    a[get_global_id(0) + at[0]] += 1;\n"
    "}\n";

enum { N = 256, SIZE = N * sizeof(int), LARGE = 1 << 20, AFTER = 20 };
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static int zeros[LARGE], late;

#define SET(kernel, i, value) clSetKernelArg(kernel, i, sizeof(value), &(value))
#define EACH_STEP for (int step = 1; step <= late + AFTER; step++)

// The spare bytes take the program's own stray store.
static cl_mem zeroed(size_t size) {
    cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size + SIZE, zeros, NULL);
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, size}, NULL);
}

static void store(cl_mem to, int value) { clEnqueueFillBuffer(queue, to, &value, sizeof value, 0, sizeof value, 0, NULL, NULL); }

static void run_on(cl_command_queue q, cl_kernel k, size_t items) { clEnqueueNDRangeKernel(q, k, 1, NULL, &items, &(size_t){16}, 0, NULL, NULL); }

static void run(cl_kernel k) { run_on(queue, k, N); }

static cl_kernel kernel(const char *name, cl_mem first) {
    cl_kernel k = clCreateKernel(program, name, NULL);
    SET(k, 0, first);
    return k;
}

static cl_kernel bump(cl_mem a, cl_mem at) {
    cl_kernel k = kernel("bump", a);
    SET(k, 1, at), SET(k, 2, (int){0});
    return k;
}

static void stray_by(cl_kernel k, cl_mem at, int distance) {
    EACH_STEP {
        if (step == late || step == late + 1) store(at, step == late ? distance : 0);
        run(k);
    }
}

static void input(void) {
    cl_mem at = zeroed(4);
    stray_by(bump(zeroed(SIZE), at), at, 1);
}

static void crash(void) {
    cl_mem at = zeroed(4);
    cl_kernel k = bump(zeroed(SIZE), at);
    for (int step = 1; step <= late; step++) {
        if (step == late) store(at, 1);
        run(k);
    }
    clFinish(queue);
    abort();
}

static void argument(void) {
    cl_mem fitting = zeroed(SIZE), smaller = zeroed(SIZE - 4);
    cl_kernel k = bump(fitting, zeroed(4));
    EACH_STEP {
        cl_mem a = step == late ? smaller : fitting;
        SET(k, 0, a);
        run(k);
    }
}

// The new buffer is likely to get the old one's handle.
static void handle(void) {
    cl_mem a = zeroed(SIZE);
    cl_kernel k = bump(a, zeroed(4));
    EACH_STEP {
        if (step == late) {
            clFinish(queue);
            clReleaseMemObject(a);
            a = zeroed(SIZE - 4);
        }
        SET(k, 0, a);
        run(k);
    }
}

static void scalar(void) {
    cl_kernel k = kernel("advance", zeroed(SIZE));
    SET(k, 2, late);
    EACH_STEP {
        SET(k, 1, step);
        run(k);
    }
}

// Only the start of the buffer is copied, until a scalar or the range leads to its end.
static void in_large_buffer(int by_range) {
    cl_kernel k = kernel("advance", zeroed(LARGE));
    SET(k, 2, (int){1});
    EACH_STEP {
        SET(k, 1, (int){step == late && !by_range ? LARGE / 4 - N + 1 : 0});
        run_on(queue, k, step == late && by_range ? LARGE / 4 + 16 : N);
    }
}

static void window(void) { in_large_buffer(0); }

static void range(void) { in_large_buffer(1); }

// Each step is two launches, of which the first fills a new buffer, but for some spare bytes that may seem to be read.
static void leave_hole(const char *filler, int spare) {
    cl_mem count = zeroed(4);
    cl_kernel fill = clCreateKernel(program, filler, NULL), add = kernel("add", zeroed(SIZE));
    cl_mem at = zeroed(4);
    SET(add, 2, at);
    EACH_STEP {
        cl_mem made = clCreateBuffer(context, 0, SIZE + spare, NULL, NULL);
        int n = step == late ? N - 1 : N;
        store(count, n);
        SET(fill, 0, made), SET(add, 1, made);
        strcmp(filler, "fill") ? SET(fill, 1, count) : SET(fill, 1, n);
        run(fill), run(add);
    }
}

static void hole_by_scalar(void) { leave_hole("fill", 0); }

static void hole_by_memory(void) { leave_hole("fill_by", 0); }

static void larger_hole(void) { leave_hole("fill", 16); }

// Which bytes the last launch on the first queue wrote is asked long after it was checked, and depends on its inputs.
static void late_race(void) {
    cl_command_queue other = clCreateCommandQueue(context, choose_device(), 0, NULL);
    cl_mem a = zeroed(LARGE / 4), at = zeroed(4);
    cl_kernel k = bump(a, at), unrelated = bump(zeroed(LARGE / 4), at);
    for (int step = 1; step <= late; step++) {
        if (step == late) store(at, N);
        run(k);
    }
    for (int step = 0; step < 5 * AFTER; step++) run(unrelated);
    clEnqueueReadBuffer(other, a, CL_TRUE, SIZE, 4, &(int){0}, 0, NULL, NULL);
}

static void count_up(const char *name) {
    cl_kernel k = kernel(name, zeroed(SIZE));
    SET(k, 1, late);
    EACH_STEP run(k);
}

static void departure(void) { count_up("depart"); }

static void branch(void) { count_up("branch"); }

static void second_fault(void) {
    cl_mem at = zeroed(4);
    cl_kernel k = kernel("racy", zeroed(SIZE));
    SET(k, 1, at);
    stray_by(k, at, 1);
}

// The layer's table has fewer entries than there are kernels. Each changes to the buffer that half of the others have.
static void many_kernels(void) {
    cl_mem buffers[] = {zeroed(SIZE), zeroed(SIZE)}, at = zeroed(4);
    cl_kernel kernels[late];
    for (int i = 0; i < late; i++) kernels[i] = bump(buffers[i % 2], at);
    for (int i = 0; i < late; i++) {
        run(kernels[i]), run(kernels[i]);
        SET(kernels[i], 0, buffers[1 - i % 2]), SET(kernels[i], 2, (int){i == late - 1});
        run(kernels[i]);
    }
}

// Sockets of the program's own take the numbers of all that it has closed. Then it overfills the ring.
static void closing(void) {
    enum { PAIRS = 32 };
    cl_kernel k = bump(zeroed(SIZE), zeroed(4));
    int ends[2 * PAIRS];
    EACH_STEP run(k);
    clFinish(queue);
    for (int fd = 3; fd < 2 * PAIRS; fd++) // only sockets, since a driver may need its files
        if (!getsockopt(fd, SOL_SOCKET, SO_TYPE, &(int){0}, &(socklen_t){sizeof(int)})) close(fd);
    for (int i = 0; i < PAIRS; i++) socketpair(AF_UNIX, SOCK_STREAM, 0, ends + 2 * i);
    alarm(60);
    for (int i = 0; i < 20000; i++) SET(k, 2, (int){0});
    EACH_STEP run(k);
    for (int i = 0; i < 2 * PAIRS; i++)
        if (recv(ends[i], &(char){0}, 1, MSG_DONTWAIT) > 0) exit(8);
}

// It dies with a launch that can never start.
static void dying(void) {
    cl_event never = clCreateUserEvent(context, NULL);
    cl_kernel k = bump(zeroed(SIZE), zeroed(4));
    clEnqueueMarkerWithWaitList(queue, 1, &never, NULL);
    run(k);
    _exit(0);
}

int main(int argc, char **argv) {
    cl_device_id device = choose_device();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = clCreateProgramWithSource(context, 1, &library, NULL, NULL);
    if (argc != 3 || clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) return 9;
    late = atoi(argv[2]);
#define CASE(name) if (!strcmp(argv[1], #name)) name();
    CASE(input) CASE(crash) CASE(argument) CASE(handle) CASE(scalar) CASE(window) CASE(range) CASE(hole_by_scalar)
    CASE(hole_by_memory) CASE(larger_hole) CASE(late_race) CASE(departure) CASE(branch) CASE(second_fault)
    CASE(many_kernels) CASE(closing) CASE(dying)
    return clFinish(queue);
}
