package capture

import "strings"

// A slot is a function's place in OpenCL's dispatch table.
type slot = word

const (
	getPlatformInfo            slot = 1
	getDeviceIDs               slot = 2
	getDeviceInfo              slot = 3
	releaseContext             slot = 7
	createQueue                slot = 9
	getQueueInfo               slot = 12
	createBuffer               slot = 14
	createImage2D              slot = 15
	createImage3D              slot = 16
	retainMemory               slot = 17
	releaseMemory              slot = 18
	getMemoryInfo              slot = 20
	getImageInfo               slot = 21
	getSamplerInfo             slot = 25
	createProgramWithSource    slot = 26
	createProgramWithBinary    slot = 27
	buildProgram               slot = 30
	getProgramInfo             slot = 32
	createKernel               slot = 34
	createKernels              slot = 35
	setKernelArg               slot = 38
	getKernelInfo              slot = 39
	getKernelGroupInfo         slot = 40
	waitForEvents              slot = 41
	finish                     slot = 47
	readBuffer                 slot = 48
	writeBuffer                slot = 49
	copyBuffer                 slot = 50
	readImage                  slot = 51
	writeImage                 slot = 52
	copyImage                  slot = 53
	copyImageToBuffer          slot = 54
	copyBufferToImage          slot = 55
	mapBuffer                  slot = 56
	mapImage                   slot = 57
	unmapMemory                slot = 58
	enqueueKernel              slot = 59
	enqueueNativeKernel        slot = 61
	enqueueMarker              slot = 62
	enqueueWait                slot = 63
	enqueueBarrier             slot = 64
	getExtension               slot = 65
	acquireGL                  slot = 72
	releaseGL                  slot = 73
	createSubBuffer            slot = 82
	createUserEvent            slot = 84
	setUserEvent               slot = 85
	readBufferRect             slot = 86
	writeBufferRect            slot = 87
	copyBufferRect             slot = 88
	createImage                slot = 96
	createProgramWithBuiltIns  slot = 97
	compileProgram             slot = 98
	linkProgram                slot = 99
	fillBuffer                 slot = 102
	fillImage                  slot = 103
	migrateMemory              slot = 104
	enqueueMarkerWithList      slot = 105
	enqueueBarrierWithList     slot = 106
	getPlatformExtension       slot = 107
	acquireEGL                 slot = 120
	releaseEGL                 slot = 121
	createQueueWithProperties  slot = 123
	allocateSVM                slot = 126
	freeSVM                    slot = 127
	enqueueFreeSVM             slot = 128
	copySVM                    slot = 129
	fillSVM                    slot = 130
	mapSVM                     slot = 131
	unmapSVM                   slot = 132
	setKernelArgSVM            slot = 134
	cloneKernel                slot = 137
	createProgramWithIL        slot = 138
	migrateSVM                 slot = 139
	createBufferWithProperties slot = 146
	createImageWithProperties  slot = 147

	eventComplete slot = 158 // the host has learned that an event is complete
	exiting       slot = 159
	slots         slot = 160
)

// A mode says when the layer reports a call. It always does so afterwards, and asks if the call failed.
type mode uint8

const (
	askBefore   mode = 1 << iota
	askAfter         // so that the thread can be used
	watchBefore      // as askBefore, while host memory is watched
	watchAfter
	revokes // a handle may mean something else now, so no grant holds
	withStack
	resets // what was said about launches that need not ask no longer holds
)

// A call is an OpenCL function that the layer reports. Its signature has a letter for each parameter:
//
//	w  a word                     q  the queue of a command
//	u  32 bits                    x  whether the command blocks
//	b  the same, of a command that reads host memory: the layer asks if it does not block
//	2  a pointer to two words     3  to three        d  to one for each of a launch's dimensions
//	L  a list of events, B a pointer to bytes; the parameter before gives their number
//	E  where the event goes       S  where the status goes
//
// A last R says that the function gives no status.
type call struct {
	name, signature string
	mode            mode
}

// index returns the parameter with one of some letters, or -1.
func (c call) index(letters string) int { return strings.IndexAny(c.signature, letters) }

const (
	command  = withStack | watchAfter
	renewal  = resets | revokes
	creation = withStack | renewal
)

var calls = [slots]call{
	releaseContext:            {"clReleaseContext", "w", askBefore | revokes},
	createQueue:               {"clCreateCommandQueue", "wwwS", askAfter | revokes},
	createQueueWithProperties: {"clCreateCommandQueueWithProperties", "wwwS", askAfter | revokes},
	getExtension:              {"clGetExtensionFunctionAddress", "wR", askAfter | withStack},
	getPlatformExtension:      {"clGetExtensionFunctionAddressForPlatform", "wwR", askAfter | withStack},

	createBuffer:               {"clCreateBuffer", "wwwwS", creation},
	createBufferWithProperties: {"clCreateBufferWithProperties", "wwwwwS", creation | askAfter},
	createSubBuffer:            {"clCreateSubBuffer", "wwu2S", renewal | askAfter},
	createImage:                {"clCreateImage", "wwwwwS", creation | askAfter},
	createImage2D:              {"clCreateImage2D", "wwwwwwwS", creation | askAfter},
	createImage3D:              {"clCreateImage3D", "wwwwwwwwwS", creation | askAfter},
	createImageWithProperties:  {"clCreateImageWithProperties", "wwwwwwS", creation | askAfter},
	retainMemory:               {"clRetainMemObject", "w", 0},
	releaseMemory:              {"clReleaseMemObject", "w", 0},
	allocateSVM:                {"clSVMAlloc", "wwwuR", creation},
	freeSVM:                    {"clSVMFree", "wwR", 0},

	createProgramWithSource:   {"clCreateProgramWithSource", "wuwwS", 0},
	createProgramWithBinary:   {"clCreateProgramWithBinary", "wuwwwwS", askAfter},
	createProgramWithIL:       {"clCreateProgramWithIL", "wwwS", 0},
	createProgramWithBuiltIns: {"clCreateProgramWithBuiltInKernels", "wuwwS", 0},
	buildProgram:              {"clBuildProgram", "wuwwww", askBefore | askAfter},
	compileProgram:            {"clCompileProgram", "wuwwuwwww", askBefore | askAfter},
	linkProgram:               {"clLinkProgram", "wuwwuwwwS", askAfter},
	getProgramInfo:            {"clGetProgramInfo", "wuwww", askAfter}, // only for its binaries

	createKernel:    {"clCreateKernel", "wwS", askAfter | renewal},
	createKernels:   {"clCreateKernelsInProgram", "wuww", askAfter | renewal},
	cloneKernel:     {"clCloneKernel", "wS", renewal},
	setKernelArg:    {"clSetKernelArg", "wuwB", withStack},
	setKernelArgSVM: {"clSetKernelArgSVMPointer", "wuw", withStack | revokes},
	enqueueKernel:   {"clEnqueueNDRangeKernel", "qwuddduLE", withStack | askBefore},

	readBuffer:        {"clEnqueueReadBuffer", "qwxwwwuLE", command | watchBefore},
	readBufferRect:    {"clEnqueueReadBufferRect", "qwx333wwwwwuLE", command | watchBefore},
	readImage:         {"clEnqueueReadImage", "qwx33wwwuLE", command | watchBefore},
	writeBuffer:       {"clEnqueueWriteBuffer", "qwbwwwuLE", command},
	writeBufferRect:   {"clEnqueueWriteBufferRect", "qwb333wwwwwuLE", command},
	writeImage:        {"clEnqueueWriteImage", "qwb33wwwuLE", command},
	copyBuffer:        {"clEnqueueCopyBuffer", "qwwwwwuLE", command},
	copyBufferRect:    {"clEnqueueCopyBufferRect", "qww333wwwwuLE", command},
	copyImage:         {"clEnqueueCopyImage", "qww333uLE", command},
	copyImageToBuffer: {"clEnqueueCopyImageToBuffer", "qww33wuLE", command},
	copyBufferToImage: {"clEnqueueCopyBufferToImage", "qwww33uLE", command},
	fillBuffer:        {"clEnqueueFillBuffer", "qwwwwwuLE", command},
	fillImage:         {"clEnqueueFillImage", "qww33uLE", command},
	mapBuffer:         {"clEnqueueMapBuffer", "qwxwwwuLES", command},
	mapImage:          {"clEnqueueMapImage", "qwxw33wwuLES", command},
	unmapMemory:       {"clEnqueueUnmapMemObject", "qwwuLE", command},
	copySVM:           {"clEnqueueSVMMemcpy", "qbwwwuLE", command | watchBefore},
	fillSVM:           {"clEnqueueSVMMemFill", "qwwwwuLE", command},
	mapSVM:            {"clEnqueueSVMMap", "qxwwwuLE", command},
	unmapSVM:          {"clEnqueueSVMUnmap", "qwuLE", command},

	enqueueNativeKernel:    {"clEnqueueNativeKernel", "qwwwuwwuLE", command | askAfter},
	enqueueFreeSVM:         {"clEnqueueSVMFree", "quwwwuLE", command},
	migrateMemory:          {"clEnqueueMigrateMemObjects", "quwwuLE", command},
	migrateSVM:             {"clEnqueueSVMMigrateMem", "quwwwuLE", command},
	acquireGL:              {"clEnqueueAcquireGLObjects", "quwuLE", command},
	releaseGL:              {"clEnqueueReleaseGLObjects", "quwuLE", command},
	acquireEGL:             {"clEnqueueAcquireEGLObjectsKHR", "quwuLE", command},
	releaseEGL:             {"clEnqueueReleaseEGLObjectsKHR", "quwuLE", command},
	enqueueMarker:          {"clEnqueueMarker", "qE", command},
	enqueueBarrier:         {"clEnqueueBarrier", "q", command},
	enqueueWait:            {"clEnqueueWaitForEvents", "quL", command},
	enqueueMarkerWithList:  {"clEnqueueMarkerWithWaitList", "quLE", command},
	enqueueBarrierWithList: {"clEnqueueBarrierWithWaitList", "quLE", command},

	createUserEvent: {"clCreateUserEvent", "wS", 0},
	setUserEvent:    {"clSetUserEventStatus", "wu", 0},
	waitForEvents:   {"clWaitForEvents", "uL", watchAfter},
	finish:          {"clFinish", "w", watchAfter},
}
