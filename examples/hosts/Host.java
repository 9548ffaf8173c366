// cldbg check -- java -cp /usr/share/java/jna.jar Host.java smooth.cl
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.file.Files;
import java.nio.file.Path;

public class Host {
    static final NativeLibrary CL = NativeLibrary.getInstance("OpenCL");
    static final long ALL_DEVICES = 0xFFFFFFFFL, WRITE_ONLY = 2, COPY_HOST_PTR = 32;

    static void call(String function, Object... args) {
        int status = CL.getFunction(function).invokeInt(args);
        if (status != 0) throw new IllegalStateException(function + ": OpenCL error " + status);
    }

    static Pointer create(String function, Object... args) {
        Pointer object = CL.getFunction(function).invokePointer(args);
        if (object == null) throw new IllegalStateException(function + " failed");
        return object;
    }

    static void launch(Pointer queue, Pointer program, String name, Object... args) {
        Pointer kernel = create("clCreateKernel", program, name, null);
        for (int i = 0; i < args.length; i++)
            call("clSetKernelArg", kernel, i, args[i] instanceof Pointer[] ? 8L : 4L, args[i]);
        call("clEnqueueNDRangeKernel", queue, kernel, 1, null, new long[] {64}, new long[] {32}, 0, null, null);
    }

    public static void main(String[] args) throws Exception {
        Pointer[] platform = new Pointer[1], device = new Pointer[1];
        call("clGetPlatformIDs", 1, platform, null);
        call("clGetDeviceIDs", platform[0], ALL_DEVICES, 1, device, null);
        Pointer context = create("clCreateContext", null, 1, device, null, null, null);
        Pointer queue = create("clCreateCommandQueue", context, device[0], 0L, null);
        String[] source = {Files.readString(Path.of(args[0]))};
        Pointer program = create("clCreateProgramWithSource", context, 1, source, null, null);
        call("clBuildProgram", program, 1, device, "", null, null);

        float[] samples = new float[60];
        for (int i = 0; i < samples.length; i++) samples[i] = i;
        int[] n = {samples.length};
        long size = 4L * samples.length;
        Pointer[] in = {create("clCreateBuffer", context, COPY_HOST_PTR, size, samples, null)};
        Pointer[] out = {create("clCreateBuffer", context, WRITE_ONLY, size, null, null)};

        launch(queue, program, "scale", in, new float[] {2}, n);
        launch(queue, program, "smooth", in, out, n);

        call("clEnqueueReadBuffer", queue, out[0], 1, 0L, size, samples, 0, null, null);
        System.out.println("out[10] = " + samples[10]);
    }
}
