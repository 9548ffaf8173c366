// Package symbolic runs one group of a launch on the host, without its data, to prove that checks cannot fail.
// A survey leaves out the probes of what is proved, so a wrong proof hides a bug. In doubt, it proves nothing.
//
// # The model
//
// The group stands for all groups. Its ids, and whatever it reads from memory, are unknowns with bounds, of which each
// work-item has its own values. An integer or a pointer is a linear form in them. A work-item of the group is called a lane.
//
// The executor takes a path through the kernel: the lanes that may be there, the tests that led there, the variables,
// the bytes that are sure to be written, and the accesses since the last barrier. Where a test is open both arms are taken,
// and then joined. A short loop is unrolled. One round of a long loop stands for all, with what it changes unknown.
//
// Two accesses may race if no barrier lies between them, or they are made by two groups, and two work-items can give them
// the same byte. That is tried lane by lane, or solved as an equation.
//
// # What it assumes of the launch
//
//   - The sizes, offsets and arguments are those of the Shape. An argument that the Shape leaves out may have any value.
//   - All groups have the same size. Otherwise nothing is proved.
//   - Each buffer is memory of its own. The caller must not ask MayRace of one that two arguments share.
//   - Nobody changes a variable behind the kernel's back, as the debugger can.
//
// # What it assumes of the probes
//
// The proof is of the rewritten kernel, which goes on after a fault, even one that is allowed or not selected.
//
//   - Integers wrap, even signed ones, and a shift's count is masked. A division by 0 or -1 may give anything.
//   - A variable that was never set holds some value, and keeps it.
//   - An access outside the object that its pointer came from is refused, so it neither races nor writes.
//     A load may thus give anything, unless it is from bytes that never change and is sure to be made.
//   - If only part of a group comes to a barrier, the whole group is stopped there.
//   - A loop may run out of fuel, and end at any test. Those of which MustFinish holds must be given no limit.
//
// # What it does not follow
//
// It knows no floats, no values in memory, no integers beyond 40 bits, and no order that atomics or sub-groups make.
// Of a pointer that has passed through memory or an integer it knows only the targets that package analysis finds.
//
// It proves nothing of a kernel with a label, assembly, an asynchronous copy, code without probes, a case inside another
// statement, or operands whose order matters. Nor does it once its effort, which is bounded, has run out.
//
// The tests hold the proofs of random kernels against an interpreter. When the executor learns a construct, add it to those kernels.
package symbolic
