// ViennaCL's conjugate gradients, on Poisson's equation over a square grid.
#define VIENNACL_WITH_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <cstdio>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/norm_2.hpp>

int main() {
    const unsigned side = 100, n = side * side;
    std::vector<std::map<unsigned, float>> rows(n);
    for (unsigned i = 0; i < n; i++) {
        rows[i][i] = 4;
        if (i % side) rows[i][i - 1] = rows[i - 1][i] = -1;
        if (i >= side) rows[i][i - side] = rows[i - side][i] = -1;
    }
    viennacl::compressed_matrix<float> matrix(n, n);
    viennacl::copy(rows, matrix);
    viennacl::vector<float> load = viennacl::scalar_vector<float>(n, 1);
    viennacl::linalg::cg_tag method(1e-5, 300);
    viennacl::vector<float> solution = viennacl::linalg::solve(matrix, load, method);
    std::printf("%u iterations, norm %g\n", method.iters(), float(viennacl::linalg::norm_2(solution)));
}
