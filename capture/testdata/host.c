// A host program with one scenario for each test, chosen by its argument.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define OK(call) do { cl_int s = (call); if (s) { fprintf(stderr, "line %d: error %d\n", __LINE__, s); exit(1); } } while (0)
#define SET(kernel, i, value) OK(clSetKernelArg(kernel, i, sizeof(value), &(value)))

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static int repeats;
static const size_t one = 1;
static const char *common = "kernel void inc(global int *a) { a[0]++; }\n"
                            "kernel void wild(global int *a) { a[1L << 44] = 1; }\n";

static cl_program from(const char *source) { return clCreateProgramWithSource(context, 1, &source, NULL, NULL); }

static cl_program built(cl_program program, const char *options) {
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static cl_mem holding(int value) { return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, &value, NULL); }

static cl_kernel kernel_on(cl_program program, const char *name, cl_mem buffer) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    SET(kernel, 0, buffer);
    return kernel;
}

static void run(cl_kernel kernel) { OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL)); }

static void show(cl_mem buffer) {
    int value;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL));
    printf("%d\n", value);
}

static void run_and_show(cl_program program, const char *name) {
    cl_mem buffer = holding(1);
    run(kernel_on(program, name, buffer));
    show(buffer);
}

static void arguments(void) {
    cl_kernel k = clCreateKernel(built(from(
        "kernel void k(global int *a, global int *b, global int *far, global int *far2, long n, local int *t,\n"
        "              global int *null, read_only image2d_t image, sampler_t s, global int *mapped) {\n"
        "    mapped[1] = a[0] + b[0] + far[0] + n + read_imagei(image, s, (int2)(1, 0)).x; }"), NULL), "k", NULL);
    int pool[4096], pixels[2][8] = {{1, 2, 3, 4, 5, 6, 7, 8}, {9, 10, 11, 12, 13, 14, 15, 16}};
    for (int i = 0; i < 4096; i++) pool[i] = i;
    cl_mem parent = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, sizeof pool, pool, NULL);
    cl_buffer_region regions[] = {{1024, 2048}, {2048, 2048}, {8192, 8}};
    for (int i = 0; i < 3; i++) {
        cl_mem part = clCreateSubBuffer(parent, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &regions[i], NULL);
        SET(k, i, part);
        SET(k, 3, part);
    }
    cl_long n = 1000;
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_SIGNED_INT32},
        &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2}, pixels, NULL);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    cl_mem mapped = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 8, NULL, NULL);
    int *view = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, 8, 0, NULL, NULL, NULL);
    view[0] = 77, view[1] = 0;
    OK(clEnqueueUnmapMemObject(queue, mapped, view, 0, NULL, NULL));
    SET(k, 4, n);
    OK(clSetKernelArg(k, 5, 48, NULL));
    OK(clSetKernelArg(k, 6, sizeof(cl_mem), NULL));
    SET(k, 7, image);
    SET(k, 8, sampler);
    SET(k, 9, mapped);
    OK(clEnqueueNDRangeKernel(queue, clCloneKernel(k, NULL), 2, (size_t[]){5, 6}, (size_t[]){1, 1}, NULL, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, mapped, CL_TRUE, 4, 4, pool, 0, NULL, NULL));
    printf("%d\n", pool[0]);
}

// The launch waits for a write on another queue, which waits for an event that this thread completes later.
static void events(void) {
    cl_command_queue other = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem buffer = holding(0);
    cl_kernel inc = kernel_on(built(from(common), ""), "inc", buffer);
    cl_event go = clCreateUserEvent(context, NULL), written, first, second;
    int value = 40;
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &value, 1, &go, &written));
    OK(clEnqueueNDRangeKernel(other, inc, 1, NULL, &one, &one, 1, &written, &first));
    OK(clEnqueueTask(other, inc, 1, &first, &second));
    OK(clSetUserEventStatus(go, CL_COMPLETE));
    OK(clWaitForEvents(1, &second));
    show(buffer);
}

static void *count(void *program) {
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel inc = kernel_on(program, "inc", holding(0));
    for (int i = 0; i < 10; i++) OK(clEnqueueTask(own, inc, 0, NULL, NULL));
    OK(clFinish(own));
    return NULL;
}

static void threads(void) {
    cl_program program = built(from(common), "");
    pthread_t thread[4];
    for (int i = 0; i < 4; i++) pthread_create(&thread[i], NULL, count, program);
    for (int i = 0; i < 4; i++) pthread_join(thread[i], NULL);
}

static void many(void) {
    cl_mem buffer = holding(0);
    cl_kernel inc = kernel_on(built(from(common), ""), "inc", buffer);
    for (int i = 0; i < repeats; i++) {
        SET(inc, 0, buffer);
        run(inc);
        OK(clFinish(queue));
    }
    show(buffer);
}

// All the launches wait behind one event, with few files to spare.
static void gated(void) {
    cl_mem buffer = holding(0);
    cl_kernel inc = kernel_on(built(from(common), ""), "inc", buffer);
    run(inc);
    OK(clFinish(queue));
    OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}));
    cl_event go = clCreateUserEvent(context, NULL);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &go, NULL));
    for (int i = 0; i < 99; i++) run(inc);
    OK(clSetUserEventStatus(go, CL_COMPLETE));
    show(buffer);
}

static void varied(void) {
    cl_kernel k = clCreateKernel(built(from("kernel void add(global int *a, int n, int w) {\n"
        "    int i = get_global_id(0); if (i < n) for (int j = 0; j < w; j++) a[i * w + j] += j; }"), ""), "add", NULL);
    for (int n = 1; n <= repeats; n++) {
        int w = 1 + n % 7;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * n * w, calloc(n * w, 4), NULL);
        SET(k, 0, buffer);
        SET(k, 1, n);
        SET(k, 2, w);
        OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){(n + 7) / 8 * 8}, &(size_t){8}, 0, NULL, NULL));
    }
}

// Prints the nanoseconds of a launch in pairs of blocks: straight to the driver, and through the loader and its layers.
static void paired(void) {
    enum { BLOCK = 100 };
    cl_mem buffer = holding(0);
    cl_kernel inc = kernel_on(built(from(common), ""), "inc", buffer);
    cl_icd_dispatch loader = {.clSetKernelArg = clSetKernelArg, .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel, .clFinish = clFinish};
    cl_icd_dispatch *ways[] = {*(cl_icd_dispatch **)queue, &loader};
    for (int pair = 0; pair < repeats; pair++) {
        double nanoseconds[2];
        for (int turn = 0; turn < 2; turn++) {
            int way = (pair + turn) % 2;
            struct timespec start, end;
            clock_gettime(CLOCK_MONOTONIC, &start);
            for (int i = 0; i < BLOCK; i++) {
                OK(ways[way]->clSetKernelArg(inc, 0, sizeof buffer, &buffer));
                OK(ways[way]->clEnqueueNDRangeKernel(queue, inc, 1, NULL, &one, &one, 0, NULL, NULL));
                OK(ways[way]->clFinish(queue));
            }
            clock_gettime(CLOCK_MONOTONIC, &end);
            nanoseconds[way] = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / BLOCK;
        }
        printf("%f %f\n", nanoseconds[0], nanoseconds[1]);
    }
}

static void pixels(void) {
    int values[4] = {5, 6, 7, 8};
    cl_mem backing = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL), buffer = holding(0);
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_SIGNED_INT32},
        &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1, .buffer = backing}, NULL, NULL);
    cl_kernel k = kernel_on(built(from("kernel void k(global int *a, read_only image1d_buffer_t p) { a[0] = read_imagei(p, 0).y; }"), ""), "k", buffer);
    SET(k, 1, image);
    run(k);
    show(buffer);
}

static cl_program compiled(const char *source, const char *options) {
    cl_program part = from(source), header = from("#pragma once\ntypedef struct { int x; } box;\nint grow(box);\n");
    OK(clCompileProgram(part, 0, NULL, options, 1, &header, (const char *[]){"box.h"}, NULL, NULL));
    return part;
}

static cl_program linked(const char *options, cl_uint n, cl_program *parts) {
    return clLinkProgram(context, 0, NULL, options, n, parts, NULL, NULL, NULL);
}

// The second program's parts mean different things by STEP.
static void parts(void) {
    const char *user = "#include \"box.h\"\n#ifndef STEP\n#define STEP 100\n#endif\nkernel void k(global int *a) { a[0] = grow((box){a[0]}) + STEP; }";
    cl_program grow = compiled("#include \"box.h\"\nint grow(box b) { return b.x + STEP; }", "-D STEP=10");
    cl_program library = linked("-create-library", 1, &grow);
    run_and_show(linked(NULL, 2, (cl_program[]){library, compiled(user, "-D STEP=10")}), "k");
    run_and_show(linked(NULL, 2, (cl_program[]){library, compiled(user, "")}), "k");
}

// Only the second launch's source is beyond cldbg.
static void foreign(void) {
    run_and_show(built(from(common), ""), "inc");
    run_and_show(built(from("#ifdef __CLDBG__\n#error not here\n#endif\nkernel void k(global int *a) {}"), ""), "k");
}

static void headers(void) {
    OK(chdir(getenv("SCRATCH")));
    FILE *file = fopen("gone.h", "w");
    fputs("#define STEP (BASE + 1)\n", file);
    fclose(file);
    cl_program program = built(from("#include \"gone.h\"\nkernel void k(global int *a) { a[0] += STEP; }"), "-I . -D BASE=4");
    remove("gone.h");
    run_and_show(program, "k");

    cl_program part = from("#include \"given.h\"\nkernel void k(global int *a) { a[0] += STEP; }"), header = from("#define STEP 9\n");
    OK(clCompileProgram(part, 0, NULL, NULL, 1, &header, (const char *[]){"given.h"}, NULL, NULL));
    run_and_show(clLinkProgram(context, 0, NULL, NULL, 1, &part, NULL, NULL, NULL), "k");
}

static void asserts(void) {
    run_and_show(built(from("#include <assert.h>\nint f(int x) { assert_r0(x > 5); return x; }\n"
        "kernel void k(global int *a) { assert(a[0] == 0); a[0] = 20 + f(3); PRINT(\"\"); assert_r(0); a[0] = 0; }"), NULL), "k");
    run_and_show(built(from("void assert(global int *a) { a[0] = 30; }\nkernel void k(global int *a) { assert(a); }"), NULL), "k");
}

static void uncapturable(void) {
    cl_program program = built(from("kernel void inc(global int *a) { a[0] += 1; }\n"
                                    "typedef struct node { global struct node *next; } node;\n"
                                    "kernel void cut(global node *n) { n->next = 0; }"), "");
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    cl_icd_dispatch *driver = *(cl_icd_dispatch **)program; // as if an earlier run had taken the binary without cldbg
    OK(driver->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    run_and_show(built(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL), ""), "inc");

    cl_kernel inc = clCreateKernel(program, "inc", NULL);
    printf("%d\n", clEnqueueTask(queue, inc, 0, NULL, NULL));
    cl_kernel cut = clCreateKernel(program, "cut", NULL);
    OK(clSetKernelArgSVMPointer(cut, 0, clSVMAlloc(context, CL_MEM_READ_WRITE, 8, 0)));
    run(cut);
    printf("%d\n", clEnqueueNDRangeKernel(queue, kernel_on(program, "inc", holding(0)), 1, NULL, &one, &(size_t){1 << 20}, 0, NULL, NULL));
}

static void noise(void) {
    static int values[5000000];
    for (int i = 0; i < 5000000; i++) values[i] = rand();
    run(kernel_on(built(from(common), ""), "inc", clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof values, values, NULL)));
}

static void crash(void) { run_and_show(built(from(common), ""), "wild"); }

static void second(void) {
    cl_platform_id platform;
    cl_device_id both[2];
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, both, NULL));
    context = clCreateContext(NULL, 1, &both[1], NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, both[1], 0, NULL);
    run_and_show(built(from(common), NULL), "inc");
}

int main(int argc, char **argv) {
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    repeats = argc > 2 ? atoi(argv[2]) : 0;
#define SCENARIO(name) if (strcmp(argv[1], #name) == 0) name()
    SCENARIO(arguments);
    SCENARIO(events);
    SCENARIO(threads);
    SCENARIO(many);
    SCENARIO(gated);
    SCENARIO(varied);
    SCENARIO(paired);
    SCENARIO(pixels);
    SCENARIO(parts);
    SCENARIO(foreign);
    SCENARIO(headers);
    SCENARIO(asserts);
    SCENARIO(uncapturable);
    SCENARIO(noise);
    SCENARIO(crash);
    SCENARIO(second);
    return clFinish(queue);
}
