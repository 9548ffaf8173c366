// A host program with one fault for each test, chosen by its first argument. With a second one, the fault is mended.
#include "host.h"

static const char *library =
    "kernel void twice(global float *out, global const float *in, int first) { int i = first + get_global_id(0); out[i] = 2 * in[i]; }\n"
    "kernel void set(global float *out, float value, int count) { int i = get_global_id(0); if (i < count) out[i] = value; }\n"
    "typedef struct { char tag; float4 at; } Point;\n"
    "kernel void single(global float *out, Point p) { out[get_global_id(0)] = p.at.x; }\n"
    "kernel void many(global float *out, global const Point *p) { out[get_global_id(0)] = p[get_global_id(0)].at.y; }\n"
    "kernel void green(global float *out, global const uchar3 *rgb) { out[get_global_id(0)] = rgb[get_global_id(0)].y; }\n"
    "kernel void paint(write_only image2d_t to, read_only image2d_t from) {\n"
    "    int2 at = (int2)(get_global_id(0), 0); write_imagef(to, at, read_imagef(from, at)); }\n"
    "kernel void peek(global float *out, read_only image1d_buffer_t line) { out[get_global_id(0)] = read_imagef(line, (int)get_global_id(0)).x; }\n";

enum { N = 256, SIZE = N * sizeof(float), HALF = SIZE / 2 };
static cl_device_id device;
static cl_context context;
static cl_command_queue queue, other;
static cl_program program;
static cl_mem in, out;
static float host[4 * N];
static int mended;

#define SET(kernel, i, value) clSetKernelArg(kernel, i, sizeof(value), &(value))

static cl_program build(const char *source, const char *options) {
    cl_program p = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(p, 0, NULL, options, NULL, NULL)) exit(9);
    return p;
}

static cl_mem empty(size_t size) { return clCreateBuffer(context, 0, size, NULL, NULL); }

static cl_mem holding(size_t size, void *data) { return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, NULL); }

static cl_mem picture(void *data) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = N, .image_height = 1};
    return clCreateImage(context, data ? CL_MEM_COPY_HOST_PTR : 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, data, NULL);
}

static cl_kernel kernel(const char *name, cl_mem first, cl_mem second) {
    cl_kernel k = clCreateKernel(program, name, NULL);
    if (first) SET(k, 0, first);
    if (second) SET(k, 1, second);
    return k;
}

static cl_event run_on(cl_command_queue q, cl_kernel k, size_t items, cl_event after) {
    cl_event done = NULL;
    clEnqueueNDRangeKernel(q, k, 1, NULL, &items, &(size_t){16}, after != NULL, after ? &after : NULL, &done);
    clFlush(q);
    return done;
}

static void run(cl_kernel k) { run_on(queue, k, N, NULL); }

static cl_kernel twice_from(cl_mem to, cl_mem from, int first) {
    cl_kernel k = kernel("twice", to, from);
    SET(k, 2, first);
    return k;
}

static cl_kernel twice(cl_mem to, cl_mem from) { return twice_from(to, from, 0); }

static cl_kernel set(cl_mem to, float value, int count) {
    cl_kernel k = kernel("set", to, NULL);
    SET(k, 1, value), SET(k, 2, count);
    return k;
}

static void never_written(void) { run(twice(out, mended ? in : empty(SIZE))); }

static void short_kernel(void) {
    cl_mem b = empty(SIZE);
    run(set(b, 1, mended ? N : N - 1));
    run(twice(out, b));
}

// Each way to write gives an eighth of the buffer.
static void short_transfers(void) {
    enum { PART = SIZE / 8 };
    size_t zeros[3] = {0};
    cl_mem b = empty(SIZE), part = clCreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, PART}, NULL);
    clEnqueueWriteBuffer(queue, part, CL_TRUE, 0, PART, host, 0, NULL, NULL);
    clEnqueueFillBuffer(queue, b, &host[1], 4, PART, PART, 0, NULL, NULL);
    clEnqueueCopyBuffer(queue, in, b, 0, 2 * PART, PART, 0, NULL, NULL);
    float *view = clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_WRITE, 3 * PART, PART, 0, NULL, NULL, NULL);
    memcpy(view, host, PART);
    clEnqueueUnmapMemObject(queue, b, view, 0, NULL, NULL);
    clEnqueueCopyImageToBuffer(queue, picture(host), b, zeros, (size_t[]){PART / 16, 1, 1}, 4 * PART, 0, NULL, NULL);
    clEnqueueCopyBufferRect(queue, in, b, zeros, (size_t[]){0, 5, 0}, (size_t[]){PART, 1, 1}, 0, 0, PART, 0, 0, NULL, NULL);
    clEnqueueWriteBufferRect(queue, b, CL_TRUE, (size_t[]){0, 6, 0}, zeros, (size_t[]){mended ? PART : PART - 4, 2, 1}, PART, 0, 0, 0, host, 0, NULL, NULL);
    run(twice(out, b));
}

// Drivers let a kernel write a read-only buffer, and that counts although the launch is not checked.
static void fills_read_only(void) {
    cl_mem b = clCreateBuffer(context, CL_MEM_READ_ONLY, SIZE, NULL, NULL);
    for (int i = 0; i < 2; i++) run(set(i ? b : out, 1, N));
    run(twice(out, b));
}

static void copied_hole(void) {
    cl_mem b = empty(SIZE);
    clEnqueueWriteBuffer(queue, b, CL_TRUE, 0, HALF, host, 0, NULL, NULL);
    clEnqueueCopyBuffer(queue, b, in, 0, 0, mended ? HALF : HALF + 4, 0, NULL, NULL);
    run(twice(out, in));
}

static void blank_image(void) { run(kernel("paint", picture(NULL), picture(mended ? host : NULL))); }

static void same_image(void) {
    cl_mem image = picture(host);
    run(kernel("paint", mended ? picture(NULL) : image, image));
}

static void image_over_buffer(void) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = mended ? N : N - 1, .buffer = holding(4 * SIZE, host)};
    run(kernel("peek", out, clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, NULL)));
}

static void still_mapped(void) {
    clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_WRITE, mended ? HALF : HALF - 4, HALF, 0, NULL, NULL, NULL);
    run_on(queue, twice(out, in), N / 2, NULL);
}

static void long_write(void) {
    clEnqueueWriteBuffer(queue, in, CL_TRUE, 8, mended ? SIZE - 8 : SIZE, host, 0, NULL, NULL);
    run(twice(out, in));
}

static void give_double(cl_kernel k) {
    if (mended) SET(k, 1, (float){3});
    else SET(k, 1, (double){3});
    run(k);
}

static void stale_argument(void) { give_double(set(out, 1, N)); }

static void missing_argument(void) {
    cl_kernel k = kernel("set", out, NULL);
    SET(k, 2, (int){N});
    give_double(k);
}

static void uneven_groups(void) { run_on(queue, twice(out, in), mended ? N - 16 : N - 4, NULL); }

static void packed_value(void) {
    cl_kernel k = kernel("single", out, NULL);
    clSetKernelArg(k, 1, mended ? 32 : 20, host);
    run(k);
}

static void packed_structs(void) { run(kernel("many", out, holding(N * (mended ? 32 : 20), calloc(N, 32)))); }

static void packed_pixels(void) { run(kernel("green", out, holding(N * (mended ? 4 : 3), host))); }

static void float_for_int(void) {
    cl_kernel k = set(out, 1, N);
    if (!mended) SET(k, 2, (float){N});
    run(k);
}

static void int_for_float(void) {
    cl_kernel k = set(out, 5, N);
    if (!mended) SET(k, 1, (int){5});
    run(k);
}

static void int_array(void) {
    int numbers[N];
    for (int i = 0; i < N; i++) numbers[i] = i;
    run(twice(out, mended ? in : holding(SIZE, numbers)));
}

static void two_queues(void) {
    cl_event first = run_on(queue, twice(out, in), N, NULL);
    run_on(other, twice(holding(SIZE, host), out), N, mended ? first : NULL);
}

static void early_read(void) {
    cl_event done = run_on(queue, twice(out, in), N, NULL);
    for (cl_int status = CL_QUEUED; mended && status != CL_COMPLETE;)
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    clEnqueueReadBuffer(other, out, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);
}

static void out_of_order(void) {
    other = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    clEnqueueFillBuffer(other, in, &host[1], 4, 0, SIZE, 0, NULL, NULL);
    if (mended) clEnqueueBarrierWithWaitList(other, 0, NULL, NULL);
    run_on(other, twice(out, in), N, NULL);
}

// Only a run tells that the first launch stays in its half.
static void halves(void) {
    run_on(queue, set(in, 1, mended ? N / 2 : N / 2 + 1), N, NULL);
    run_on(other, twice_from(in, in, N / 2), N / 2, NULL);
}

static void reused_source(void) {
    cl_event sent;
    clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, SIZE, host, 0, NULL, &sent);
    if (mended) clWaitForEvents(1, &sent);
    host[7] = -1;
    run(twice(out, in));
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);
}

// The commands run in another order than they are given in, and pass data through the host's memory.
static void gated(void) {
    cl_mem b = empty(SIZE);
    cl_event go = clCreateUserEvent(context, NULL);
    run_on(queue, twice(out, b), N, go);
    clEnqueueReadBuffer(other, in, CL_FALSE, 0, SIZE, host + N, 0, NULL, NULL);
    clEnqueueWriteBuffer(other, b, CL_FALSE, 0, SIZE, host + N, 0, NULL, NULL);
    clFinish(other);
    clSetUserEventStatus(go, CL_COMPLETE);
}

static void shared_memory(void) {
    cl_kernel k = twice(NULL, in);
    clSetKernelArgSVMPointer(k, 0, (char *)clSVMAlloc(context, CL_MEM_READ_WRITE, mended ? 2 * SIZE : 2 * SIZE - 4, 0) + SIZE);
    run(k);
}

// The first launch reaches back from a pointer: to the start of its allocation, or past that. The second reads what it wrote.
static void before_pointer(void) {
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * SIZE, 0);
    program = build("kernel void back(global float *out, int by) { out[(int)get_global_id(0) - by] = 1; }\n"
                    "kernel void copy(global float *out, global float *in) { out[get_global_id(0)] = in[get_global_id(0)]; }", NULL);
    cl_kernel back = kernel("back", NULL, NULL), copy = kernel("copy", out, NULL);
    int by = mended ? N : N + 1;
    clSetKernelArgSVMPointer(back, 0, shared + SIZE), SET(back, 1, by);
    clSetKernelArgSVMPointer(copy, 1, shared);
    run(back);
    run(copy);
}

// Two stacks of one depth differ only in an outer caller.
static void good_caller(void) { run(twice(out, in)); }
static void bad_caller(void) { run(twice_from(out, in, !mended)); }
static void twin_callers(void) { good_caller(), good_caller(), bad_caller(); }

// The binary is kept in the working directory, for the next run.
static void cached_binary(void) {
    static unsigned char binary[1 << 24], *start = binary;
    size_t size;
    FILE *file = fopen("cached.bin", "rb");
    if (file) {
        size = fread(binary, 1, sizeof binary, file);
    } else {
        cl_program first = build("kernel void ones(global float *out) { out[get_global_id(0)] = 1; }", NULL);
        clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof start, &start, NULL);
        fwrite(binary, 1, size, fopen("cached.bin", "wb"));
    }
    program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&start, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    run(kernel("ones", empty(mended ? SIZE : SIZE - 4), NULL));
}

static void quoted_options(void) {
    program = build("kernel void k(global float *out) { if (get_global_id(0) == 0) out[('9' - DIGIT) * 16 + GAP] = 1; }", "-DDIGIT='1' -D \"GAP=(1 + 1)\"");
    run(kernel("k", mended ? out : empty(130 * sizeof(float)), NULL));
}

// A program that has kernels cannot be built again.
static void refused_rebuild(void) {
    program = build("kernel void k(global float *out) { out[get_global_id(0) + SHIFT] = 1; }", mended ? "-DSHIFT=0" : "-DSHIFT=1");
    cl_kernel k = kernel("k", empty(SIZE), NULL);
    if (!clBuildProgram(program, 0, NULL, mended ? "-DSHIFT=1" : "-DSHIFT=0", NULL, NULL)) exit(9);
    run(k);
}

static atomic_int called;

static void CL_CALLBACK launch_next(cl_event event, cl_int status, void *k) {
    run(k);
    called = 1;
}

static void from_callback(void) {
    cl_event go = clCreateUserEvent(context, NULL), first = run_on(queue, twice(out, in), N, go);
    clSetEventCallback(first, CL_COMPLETE, launch_next, twice(mended ? in : empty(SIZE - 4), out));
    clSetUserEventStatus(go, CL_COMPLETE);
    while (!called) usleep(1000);
}

static void endless(void) {
    program = build("kernel void wait(global volatile int *log, global const int *go) { while (!go[0]) log[get_global_id(0)] = 1; }", NULL);
    run(kernel("wait", out, holding(sizeof mended, &mended)));
}

static void crash(void) {
    run(twice(out, in));
    clFinish(queue);
    if (!mended) abort();
}

// PoCL 3.1 sends every work-item down the first one's branch after a barrier that a group may skip.
static void miscompiled(void) {
    program = build(
        "kernel void k(global int *out, int groups) {\n"
        "    local int counts[8];\n"
        "    int group = get_group_id(0), id = get_local_id(0);\n"
        "    if (group > 0 && group < groups) {\n"
        "        for (int i = id; i < 8; i += 16) counts[i] = 0;\n"
        "        barrier(CLK_LOCAL_MEM_FENCE);\n"
        "        atomic_inc(&counts[id % 8]);\n"
        "        barrier(CLK_LOCAL_MEM_FENCE);\n"
        "        for (int i = id; i < 8; i += 16) out[group * 8 + i] = counts[i];\n"
        "    } else if (group <= groups) {\n"
        "        for (int i = id; i < 8; i += 16) out[group * 8 + i] = 0;\n"
        "    }\n"
        "}", mended ? "-cl-opt-disable" : NULL);
    cl_kernel k = kernel("k", out, NULL);
    SET(k, 1, (int){3});
    run_on(queue, k, 64, NULL);
}

// Each launch must find what the host and the launches before it have left, in a buffer that is copied only in part.
static void large_buffer(void) {
    enum { LARGE = 1 << 22 };
    cl_mem b = holding(LARGE, calloc(LARGE, 1));
    run(set(b, 1, N));
    clEnqueueWriteBuffer(queue, b, CL_TRUE, 4, 4, &host[5], 0, NULL, NULL);
    run(twice(b, b));
    run(twice_from(b, b, LARGE / 4 - N + !mended));
}

// The source is joined from two files.
static void joined(void) {
    static char texts[2][4096];
    fread(texts[0], 1, 4095, fopen("first.cl", "r"));
    fread(texts[1], 1, 4095, fopen("second.cl", "r"));
    program = clCreateProgramWithSource(context, 2, (const char *[]){texts[0], texts[1]}, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    run(kernel("k", empty(2 * SIZE - 8), NULL));
}

int main(int argc, char **argv) {
    device = choose_device(), mended = argc > 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL), other = clCreateCommandQueue(context, device, 0, NULL);
    program = build(library, NULL);
    for (int i = 0; i < 4 * N; i++) host[i] = i;
    in = holding(SIZE, host), out = holding(SIZE, host);
#define CASE(name) if (!strcmp(argv[1], #name)) name();
    CASE(never_written) CASE(short_kernel) CASE(short_transfers) CASE(copied_hole) CASE(blank_image) CASE(same_image)
    CASE(image_over_buffer) CASE(still_mapped) CASE(long_write) CASE(stale_argument) CASE(missing_argument) CASE(uneven_groups)
    CASE(packed_value) CASE(packed_structs) CASE(packed_pixels) CASE(float_for_int) CASE(int_for_float) CASE(int_array)
    CASE(two_queues) CASE(early_read) CASE(out_of_order) CASE(halves) CASE(reused_source) CASE(gated) CASE(shared_memory)
    CASE(cached_binary) CASE(quoted_options) CASE(refused_rebuild) CASE(from_callback) CASE(endless) CASE(crash)
    CASE(miscompiled) CASE(large_buffer) CASE(joined) CASE(fills_read_only) CASE(before_pointer) CASE(twin_callers)
    return clFinish(queue) || clFinish(other);
}
