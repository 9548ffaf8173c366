// What the host programs share.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_device_id choose_device(void) {
    cl_platform_id platforms[8];
    cl_device_id device;
    cl_uint count = 0;
    const char *wanted = getenv("CLDBG_DEVICE");
    cl_device_type types[] = {wanted && !strcmp(wanted, "cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    clGetPlatformIDs(8, platforms, &count);
    for (int t = 0; t < 2; t++)
        for (cl_uint i = 0; i < count && i < 8; i++)
            if (!clGetDeviceIDs(platforms[i], types[t], 1, &device, NULL)) return device;
    exit(9);
}
