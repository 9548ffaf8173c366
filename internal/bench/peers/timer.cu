// Times the OpenCL C kernel KERNEL of kernel.inc in CUDA.
//
//     timer RUNS GROUPS_X,Y,Z LOCAL_X,Y,Z {buffer=BYTES | value=BYTES}...
//
// arguments.bin holds the arguments' bytes, one after another. Every run starts from them.
// It prints "took TIME" for each run, or "gave up" when one takes LIMIT_SECONDS.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <cuda_runtime.h>
#include <unistd.h>

static void launch(dim3 groups, dim3 local, void **arguments);

static void need(bool ok, const char *otherwise)
{
    if (!ok) {
        fprintf(stderr, "%s\n", otherwise);
        exit(2);
    }
}

static void check(cudaError_t status) { need(status == cudaSuccess, cudaGetErrorString(status)); }

static dim3 extent(const char *text)
{
    dim3 e;
    need(sscanf(text, "%u,%u,%u", &e.x, &e.y, &e.z) == 3, "expected X,Y,Z");
    return e;
}

// Killing a sanitizer would leave this program on the GPU, to disturb the next measurement, so it limits itself.
static void giveUp(int)
{
    const char text[] = "gave up\n";
    _exit(write(STDOUT_FILENO, text, sizeof text - 1) < 0);
}

struct Argument {
    std::vector<char> bytes;
    void *initial = nullptr, *buffer = nullptr; // on the device; null for a value
};

int main(int argc, char **argv)
{
    const int fixed = 4;
    const float patienceMs = 5000; // a sanitizer's slow runs need no repeating
    need(argc > fixed, "too few arguments");
    FILE *file = fopen("arguments.bin", "rb");
    need(file != nullptr, "cannot open arguments.bin");

    std::vector<Argument> arguments(argc - fixed);
    std::vector<void *> pointers;
    for (size_t i = 0; i < arguments.size(); i++) {
        Argument &a = arguments[i];
        char kind[8];
        size_t size;
        need(sscanf(argv[fixed + i], "%7[a-z]=%zu", kind, &size) == 2, "expected KIND=BYTES");
        a.bytes.resize(size);
        need(fread(a.bytes.data(), 1, size, file) == size, "arguments.bin is too short");
        if (strcmp(kind, "buffer") == 0) {
            check(cudaMalloc(&a.initial, size));
            check(cudaMalloc(&a.buffer, size));
            check(cudaMemcpy(a.initial, a.bytes.data(), size, cudaMemcpyHostToDevice));
        }
        pointers.push_back(a.buffer ? (void *)&a.buffer : (void *)a.bytes.data());
    }

    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    float spentMs = 0;
    signal(SIGALRM, giveUp);
    // Run 0 loads and patches the code, and is reported only if it is too slow to repeat.
    for (int run = 0; run <= atoi(argv[1]) && spentMs < patienceMs; run++) {
        alarm(LIMIT_SECONDS);
        for (Argument &a : arguments)
            if (a.buffer)
                check(cudaMemcpy(a.buffer, a.initial, a.bytes.size(), cudaMemcpyDeviceToDevice));
        check(cudaEventRecord(start));
        launch(extent(argv[2]), extent(argv[3]), pointers.data());
        check(cudaEventRecord(end));
        check(cudaDeviceSynchronize());
        float ms;
        check(cudaEventElapsedTime(&ms, start, end));
        spentMs += ms;
        if (run > 0 || spentMs >= patienceMs)
            printf("took %fms\n", ms);
    }
    return 0;
}

#include "opencl.cuh"

namespace user {
#include "kernel.inc"
}

static void launch(dim3 groups, dim3 local, void **arguments)
{
    check(cudaLaunchKernel((const void *)user::KERNEL, groups, local, arguments, 0, 0));
}
