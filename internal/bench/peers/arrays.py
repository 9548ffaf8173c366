# PyOpenCL's arithmetic, reductions and scans, 50 times over.
import numpy
import pyopencl
import pyopencl.array as array
import pyopencl.clmath as clmath

queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))
random = numpy.random.RandomState(1)
x, y = (array.to_device(queue, random.rand(100_000).astype(numpy.float32)) for _ in range(2))
counts = array.to_device(queue, random.randint(0, 9, 100_000).astype(numpy.int32))
for _ in range(50):
    x = clmath.sqrt(x * 0.5 + y)
    counts += 1
    result = array.dot(x, y).get(), array.max(x).get(), array.cumsum(counts)[-1].get()
print(result)
