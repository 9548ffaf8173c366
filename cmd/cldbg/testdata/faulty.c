// A loader layer that makes the driver fail on demand: its compiler crashes on a source
// that calls rhadd, and it has no room for a buffer of 4 MB.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch next, ours;

static cl_int build(cl_program program, cl_uint n, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    size_t size = 0;
    next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    if (strstr(source, "rhadd")) abort();
    free(source);
    return next.clBuildProgram(program, n, devices, options, notify, data);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *bytes, cl_int *status) {
    if (size != 4000000) return next.clCreateBuffer(context, flags, size, bytes, status);
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *needed) {
    if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (needed) *needed = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint n, const cl_icd_dispatch *target, cl_uint *n_out, const cl_icd_dispatch **dispatch) {
    cl_uint known = sizeof next / sizeof(void *);
    *n_out = n < known ? n : known;
    memcpy(&next, target, *n_out * sizeof(void *));
    ours = next;
    ours.clBuildProgram = build;
    ours.clCreateBuffer = create_buffer;
    *dispatch = &ours;
    return CL_SUCCESS;
}
