// Launches a kernel twice, with other sizes and down other arms.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char *source =
    "kernel void pick(global int *out, int arm) {\n"
    "    if (arm == 0)\n"
    "        out[get_global_id(0)] = 1;\n"
    "    else if (arm == 1)\n"
    "        out[get_global_id(0)] = 2;\n"
    "    else\n"
    "        out[get_global_id(0)] = 3;\n"
    "}\n";

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "pick", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, 64 * sizeof(cl_int), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    for (cl_int arm = 0; arm < 2; arm++) {
        size_t global = arm == 0 ? 64 : 32, local = 32;
        clSetKernelArg(kernel, 1, sizeof arm, &arm);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    }
    return clFinish(queue) != CL_SUCCESS;
}
