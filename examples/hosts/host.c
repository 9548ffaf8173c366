// cc host.c -o host-c -lOpenCL && cldbg check -- ./host-c smooth.cl
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 60 };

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

int main(int argc, char **argv) {
    const char *source = read_source(argc > 1 ? argv[1] : "smooth.cl");
    cl_platform_id platform;
    cl_device_id device;
    cl_int status, n = N;
    check(clGetPlatformIDs(1, &platform, NULL), "platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build");

    float samples[N], gain = 2;
    for (int i = 0; i < N; i++) samples[i] = i;
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof samples, samples, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof samples, NULL, NULL);
    size_t global = 64, local = 32;

    cl_kernel scale = clCreateKernel(program, "scale", NULL);
    clSetKernelArg(scale, 0, sizeof in, &in);
    clSetKernelArg(scale, 1, sizeof gain, &gain);
    clSetKernelArg(scale, 2, sizeof n, &n);
    check(clEnqueueNDRangeKernel(queue, scale, 1, NULL, &global, &local, 0, NULL, NULL), "scale");

    cl_kernel smooth = clCreateKernel(program, "smooth", NULL);
    clSetKernelArg(smooth, 0, sizeof in, &in);
    clSetKernelArg(smooth, 1, sizeof out, &out);
    clSetKernelArg(smooth, 2, sizeof n, &n);
    check(clEnqueueNDRangeKernel(queue, smooth, 1, NULL, &global, &local, 0, NULL, NULL), "smooth");

    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL), "read");
    printf("out[10] = %.1f\n", samples[10]);
    return 0;
}
