// cldbg check -- scala -nc -cp /usr/share/java/jna.jar Host.scala smooth.cl
import com.sun.jna.{NativeLibrary, Pointer}
import scala.io.Source

object Host {
  private val cl = NativeLibrary.getInstance("OpenCL")
  private val AllDevices = 0xFFFFFFFFL
  private val WriteOnly = 2L
  private val CopyHostPtr = 32L

  private def boxed(args: Seq[Any]) = args.map(_.asInstanceOf[AnyRef]).toArray

  private def call(function: String, args: Any*): Unit = {
    val status = cl.getFunction(function).invokeInt(boxed(args))
    require(status == 0, s"$function: OpenCL error $status")
  }

  private def create(function: String, args: Any*): Pointer =
    cl.getFunction(function).invokePointer(boxed(args)).ensuring(_ != null, s"$function failed")

  def main(args: Array[String]): Unit = {
    val platform, device = new Array[Pointer](1)
    call("clGetPlatformIDs", 1, platform, null)
    call("clGetDeviceIDs", platform(0), AllDevices, 1, device, null)
    val context = create("clCreateContext", null, 1, device, null, null, null)
    val queue = create("clCreateCommandQueue", context, device(0), 0L, null)
    val program = create("clCreateProgramWithSource", context, 1, Array(Source.fromFile(args(0)).mkString), null, null)
    call("clBuildProgram", program, 1, device, "", null, null)

    def launch(name: String, values: Any*): Unit = {
      val kernel = create("clCreateKernel", program, name, null)
      values.zipWithIndex.foreach {
        case (buffer: Pointer, i) => call("clSetKernelArg", kernel, i, 8L, Array(buffer))
        case (number: Float, i)   => call("clSetKernelArg", kernel, i, 4L, Array(number))
        case (number: Int, i)     => call("clSetKernelArg", kernel, i, 4L, Array(number))
      }
      call("clEnqueueNDRangeKernel", queue, kernel, 1, null, Array(64L), Array(32L), 0, null, null)
    }

    val samples = Array.tabulate(60)(_.toFloat)
    val size = 4L * samples.length
    val in = create("clCreateBuffer", context, CopyHostPtr, size, samples, null)
    val out = create("clCreateBuffer", context, WriteOnly, size, null, null)
    launch("scale", in, 2f, samples.length)
    launch("smooth", in, out, samples.length)

    call("clEnqueueReadBuffer", queue, out, 1, 0L, size, samples, 0, null, null)
    println(s"out[10] = ${samples(10)}")
  }
}
