package cl

import "os"

const libraryName = "/System/Library/Frameworks/OpenCL.framework/OpenCL"

func widen(*os.File) {}

func adviseHugePages([]byte) {}

func enlargeStacks() {}
