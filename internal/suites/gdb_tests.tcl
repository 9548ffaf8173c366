# Lists the assertions of one gdb.opencl script, a line each: the command, a tab,
# and the pattern that its output must match. Everything else in GDB's harness does nothing.
set srcdir {}
set subdir {}
set objdir {}
set gdb_prompt {}

proc unknown {args} { return {} }
proc skip_opencl_tests {} { return 0 }

# A device with OpenCL 1.2, with double and without half.
proc get_integer_valueof {name default} {
    dict get {opencl_version 120 have_cl_khr_fp64 1 have_cl_khr_fp16 0} $name
}

# The two commands left out only start the host program.
proc gdb_test {command {pattern {}} args} {
    if {$command ni {{} {tbreak testkernel}}} {
        puts "$command\t[string map {\r {} \n {\n}} $pattern]"
    }
}
proc gdb_test_no_output {command args} { gdb_test $command {} }

source [lindex $argv 0]
