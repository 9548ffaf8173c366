# cldbg check -- /usr/bin/python3 host.py smooth.cl
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(sys.argv[1]).read_text()).build()

samples = np.arange(60, dtype=np.float32)
n = np.int32(samples.size)
source = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=samples)
out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, samples.nbytes)

program.scale(queue, (64,), (32,), source, np.float32(2), n)
program.smooth(queue, (64,), (32,), source, out, n)

cl.enqueue_copy(queue, samples, out)
print(f"out[10] = {samples[10]:.1f}")
