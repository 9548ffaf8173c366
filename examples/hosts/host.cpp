// c++ host.cpp -o host-cpp -lOpenCL && cldbg check -- ./host-cpp smooth.cl
#define CL_HPP_CL_1_2_DEFAULT_BUILD // else it asks for OpenCL C 2.0, which not every device has
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <cstdio>
#include <fstream>
#include <numeric>

int main(int argc, char **argv) {
    std::ifstream file(argc > 1 ? argv[1] : "smooth.cl");
    cl::Program program(std::string(std::istreambuf_iterator<char>(file), {}), true);

    const int n = 60;
    std::vector<float> samples(n);
    std::iota(samples.begin(), samples.end(), 0.0f);
    cl::Buffer in(samples.begin(), samples.end(), false);
    cl::Buffer out(CL_MEM_WRITE_ONLY, n * sizeof(float));

    cl::EnqueueArgs range(cl::NDRange(64), cl::NDRange(32));
    cl::KernelFunctor<cl::Buffer, float, int>(program, "scale")(range, in, 2.0f, n);
    cl::KernelFunctor<cl::Buffer, cl::Buffer, int>(program, "smooth")(range, in, out, n);

    cl::copy(out, samples.begin(), samples.end());
    std::printf("out[10] = %.1f\n", samples[10]);
}
