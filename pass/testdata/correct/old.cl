// cldbg: --options -cl-std=CL1.1 --global 4 --local 4 --arg out[4]
__kernel void version(__global int *out)
{
    out[get_global_id(0)] = __OPENCL_C_VERSION__;
}
