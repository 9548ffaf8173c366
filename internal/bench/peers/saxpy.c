// Runs saxpy.cl, built for gdb, on PoCL: saxpy WORK_ITEMS. It runs twice and times the second launch,
// by which the kernel is compiled and gdb has read its symbols.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static cl_int status;

static void check(const char *call)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, status);
        exit(2);
    }
}

#define MAKE(type, name, call) type name = call; check(#call)
#define DO(call) status = call; check(#call)

static cl_platform_id pocl(void)
{
    enum { most = 16 };
    cl_platform_id platforms[most];
    cl_uint count;
    DO(clGetPlatformIDs(most, platforms, &count));
    for (cl_uint i = 0; i < count && i < most; i++) {
        char name[256];
        DO(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (strstr(name, "Portable Computing Language"))
            return platforms[i];
    }
    fprintf(stderr, "PoCL is not installed\n");
    exit(2);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    cl_int n = atoi(argv[1]);
    size_t global = n, local = 256, size = global * sizeof(float);
    float a = 3, *zeros = calloc(1, size);
    const char *source = "#include \"saxpy.cl\"\n"; // so that gdb knows the file by its name

    cl_device_id device;
    DO(clGetDeviceIDs(pocl(), CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    MAKE(cl_context, context, clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    MAKE(cl_command_queue, queue, clCreateCommandQueue(context, device, 0, &status));
    MAKE(cl_program, program, clCreateProgramWithSource(context, 1, &source, NULL, &status));
    DO(clBuildProgram(program, 1, &device, "-I . -g -cl-opt-disable", NULL, NULL));
    MAKE(cl_kernel, kernel, clCreateKernel(program, "saxpy", &status));
    for (cl_uint i = 0; i < 2; i++) {
        MAKE(cl_mem, buffer, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, &status));
        DO(clSetKernelArg(kernel, i, sizeof buffer, &buffer));
    }
    DO(clSetKernelArg(kernel, 2, sizeof a, &a));
    DO(clSetKernelArg(kernel, 3, sizeof n, &n));

    double start = 0;
    for (int run = 0; run < 2; run++) {
        start = seconds();
        DO(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
        DO(clFinish(queue));
    }
    printf("took %fs\n", seconds() - start);
    return 0;
}
