// Programs of several launches, for the debugger: stages CASE [ROUNDS]
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 64 };

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static float ramp[N];

static cl_mem buffer(size_t count, float *contents) {
    return clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, count * sizeof(float), contents, NULL);
}

static void launch(const char *name, cl_mem out, cl_mem in) {
    size_t global = N;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clSetKernelArg(kernel, 1, sizeof in, &in);
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL) != CL_SUCCESS) exit(1);
    clReleaseKernel(kernel);
}

// Launch 3 divides by zero, and the rounds after it pass the result on.
static void infinity(int rounds) {
    cl_mem a = buffer(N, ramp), b = buffer(N, NULL);
    launch("raise", b, a);
    launch("lower", a, b);
    launch("invert", b, a);
    for (int round = 0; round < rounds; round++) launch("raise", round % 2 ? b : a, round % 2 ? a : b);
}

// Each of the first elements of launch 3's input comes another way.
static void routes(void) {
    float seven = 7, nine = 9;
    cl_mem in = buffer(N, ramp), whole = buffer(512, NULL), mixed = buffer(N, NULL);
    cl_buffer_region upper = {1024, sizeof ramp};
    launch("raise", clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &upper, NULL), in);
    clEnqueueFillBuffer(queue, mixed, &seven, sizeof seven, 0, sizeof ramp, 0, NULL, NULL);
    launch("evens", mixed, in);
    size_t from[] = {8, 33, 0}, to[] = {0, 4, 0}, column[] = {4, 2, 1}; // elements 10 and 18 of the sub-buffer, to 4 and 5
    clEnqueueCopyBufferRect(queue, whole, mixed, from, to, column, 32, 0, 4, 0, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, mixed, CL_TRUE, 12, sizeof nine, &nine, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, mixed, CL_TRUE, 42, 2, &nine, 0, NULL, NULL);
    float *mapped = clEnqueueMapBuffer(queue, mixed, CL_TRUE, CL_MAP_WRITE, 24, 12, 0, NULL, NULL, NULL);
    mapped[0] = 11;
    clEnqueueUnmapMemObject(queue, mixed, mapped, 0, NULL, NULL);
    launch("raise", in, mixed);
}

static void images(void) {
    cl_image_format format = {CL_R, CL_FLOAT};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem painted = clCreateImage(context, 0, &format, &shape, NULL, NULL), copy = clCreateImage(context, 0, &format, &shape, NULL, NULL);
    cl_mem a = buffer(N, ramp), b = buffer(N, NULL);
    size_t origin[] = {0, 0, 0}, all[] = {8, 8, 1}, corner[] = {2, 3, 0}, patch[] = {2, 2, 1};
    launch("paint", painted, a);
    clEnqueueCopyBufferToImage(queue, a, copy, 0, origin, all, 0, NULL, NULL);
    clEnqueueCopyImage(queue, painted, copy, corner, origin, patch, 0, NULL, NULL);
    clEnqueueCopyImageToBuffer(queue, copy, b, origin, all, 0, 0, NULL, NULL);
    launch("raise", a, b);
    launch("sample", b, copy);
}

static void faults(void) {
    cl_mem a = buffer(N, ramp), b = buffer(N, NULL);
    launch("raise", b, a);
    launch("overrun", a, b);
    launch("overrun", b, a);
    clEnqueueWriteBuffer(queue, a, CL_TRUE, 4, sizeof ramp, ramp, 0, NULL, NULL); // past the end
    launch("raise", a, b);
}

int main(int argc, char **argv) {
    static char text[1 << 12];
    const char *source = text;
    FILE *file = fopen("stages.cl", "rb");
    if (argc < 2 || !file || !fread(text, 1, sizeof text - 1, file)) return 2;
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;
    for (int i = 0; i < N; i++) ramp[i] = i;

    if (!strcmp(argv[1], "infinity")) infinity(argc > 2 ? atoi(argv[2]) : 4);
    if (!strcmp(argv[1], "routes")) routes();
    if (!strcmp(argv[1], "images")) images();
    if (!strcmp(argv[1], "faults")) faults();
    puts("all launched");
    return clFinish(queue) != CL_SUCCESS;
}
