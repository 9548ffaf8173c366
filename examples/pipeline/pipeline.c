// Three launches and a copy, of which one result is infinite.
// cc -g pipeline.c -o /tmp/pipeline -lOpenCL && cldbg -- /tmp/pipeline
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64 };

static void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s: OpenCL error %d\n", what, status);
    exit(1);
}

static const char *read_source(const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file || fread(text, 1, sizeof text - 1, file) == 0) {
        perror(path);
        exit(1);
    }
    fclose(file);
    return text;
}

static cl_kernel bind(cl_program program, const char *name, cl_mem first, size_t size, const void *second) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, name);
    check(clSetKernelArg(kernel, 0, sizeof first, &first), name);
    check(clSetKernelArg(kernel, 1, size, second), name);
    return kernel;
}

int main(void) {
    const char *source = read_source("pipeline.cl");
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build");

    float data[N], mean = 37;
    size_t global = N;
    for (int i = 0; i < N; i++) data[i] = i;
    cl_mem level = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
    cl_mem gain = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
    cl_mem kept = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof data, NULL, NULL);
    cl_kernel centre = bind(program, "centre", level, sizeof mean, &mean);
    cl_kernel invert = bind(program, "invert", level, sizeof gain, &gain);
    cl_kernel amplify = bind(program, "amplify", kept, sizeof out, &out);

    check(clEnqueueWriteBuffer(queue, level, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL), "write");
    check(clEnqueueNDRangeKernel(queue, centre, 1, NULL, &global, NULL, 0, NULL, NULL), "centre");
    check(clEnqueueNDRangeKernel(queue, invert, 1, NULL, &global, NULL, 0, NULL, NULL), "invert");
    check(clEnqueueCopyBuffer(queue, gain, kept, 0, 0, sizeof data, 0, NULL, NULL), "copy");
    check(clEnqueueNDRangeKernel(queue, amplify, 1, NULL, &global, NULL, 0, NULL, NULL), "amplify");
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL), "read");
    printf("out[36] = %g, out[37] = %g\n", data[36], data[37]);
    return 0;
}
