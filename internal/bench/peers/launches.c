// A program that does little but launch kernels: launches PATTERN LAUNCHES WORK_ITEMS BUFFER_MIB
// It runs on the device that $DEVICE_NAME names, or else on the first.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *source =
    "kernel void tick(global int *a) { a[get_global_id(0)]++; }\n"
    "kernel void advance(global int *a, int step, float time) {\n"
    "    int i = get_global_id(0);\n"
    "    a[i] = (a[i] + step + (int)(time * 8)) % 1000;\n"
    "}\n"
    "kernel void smooth(global const int *in, global int *out, int n) {\n"
    "    int i = get_global_id(0);\n"
    "    out[i] = (in[max(i - 1, 0)] + in[i] + in[min(i + 1, n - 1)] + i) % 1000;\n"
    "}\n"
    "kernel void sum(global const int *in, global int *out) {\n"
    "    local int part[64];\n"
    "    int lane = get_local_id(0);\n"
    "    part[lane] = in[get_global_id(0)];\n"
    "    for (int width = 32; width > 0; width /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (lane < width) part[lane] += part[lane + width];\n"
    "    }\n"
    "    if (lane == 0) out[get_group_id(0)] = part[0];\n"
    "}\n";

static void must(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(1);
}

#define SET(kernel, index, value) must(clSetKernelArg(kernel, index, sizeof value, &value))

static cl_command_queue queue;

static void launch(cl_kernel kernel, size_t items, size_t group) {
    must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group ? &group : NULL, 0, NULL, NULL));
}

static cl_device_id choose_device(const char *wanted) {
    cl_platform_id platforms[16];
    cl_device_id devices[16];
    cl_uint platform_count, count;
    char name[256];
    must(clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < 16; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count)) continue;
        for (cl_uint d = 0; d < count && d < 16; d++) {
            must(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
            if (!wanted || strstr(name, wanted)) return devices[d];
        }
    }
    must(CL_DEVICE_NOT_FOUND);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    const char *pattern = argv[1];
    int launches = atoi(argv[2]), items = atoi(argv[3]), first = 0;
    size_t size = ((size_t)atoi(argv[4]) << 20) + items * sizeof(int);

    cl_device_id device = choose_device(getenv("DEVICE_NAME"));
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    must(status);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    must(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel tick = clCreateKernel(program, "tick", NULL), advance = clCreateKernel(program, "advance", NULL);
    cl_kernel smooth = clCreateKernel(program, "smooth", NULL), sum = clCreateKernel(program, "sum", NULL);
    cl_mem a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, calloc(size, 1), NULL);
    cl_mem b = clCreateBuffer(context, 0, items * sizeof(int), NULL, NULL);
    SET(tick, 0, a), SET(advance, 0, a), SET(smooth, 2, items), SET(sum, 0, a), SET(sum, 1, b);

#define IS(name) (strcmp(pattern, name) == 0)
    for (int step = 0; step < launches; step++) {
        float time = step * 0.25f;
        if (IS("scalar") || (IS("turns") && step % 4 == 0)) {
            SET(advance, 1, step), SET(advance, 2, time);
            launch(advance, items, 0);
        } else if (IS("ping-pong") || (IS("turns") && step % 4 < 3)) {
            cl_mem in = IS("turns") == step % 2 ? a : b, out = in == a ? b : a;
            SET(smooth, 0, in), SET(smooth, 1, out);
            launch(smooth, items, 0);
        } else if (IS("turns")) {
            launch(sum, items, 64);
        } else if (IS("ranges")) {
            launch(tick, items - 64 * (step % (items / 64)), 64);
        } else {
            launch(tick, items, 0);
        }
        if (IS("finish")) must(clFinish(queue));
        if (IS("read")) must(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
    }
    must(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
    printf("%d\n", first);
    return 0;
}
