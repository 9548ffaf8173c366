package command

import (
	"slices"

	"github.com/cldbg/cldbg/session"
)

// table returns every command, in the order of the manual.
func table() []command {
	return slices.Concat(
		inGroup("Move", moveCommands()),
		inGroup("Stop", stopCommands()),
		inGroup("Focus", focusCommands()),
		inGroup("Look", lookCommands()),
		inGroup("Explain", explainCommands()),
		inGroup("Change", changeCommands()),
		inGroup("Session", sessionCommands()),
	)
}

// inGroup puts the commands in a group of the manual, apart from subcommands that name their own.
func inGroup(group string, commands []command) []command {
	for i := range commands {
		if commands[i].group == "" {
			commands[i].group = group
		}
		inGroup(group, commands[i].subs)
	}
	return commands
}

// doc describes a command by its name, arguments, summary and aliases.
func doc(name, args, summary string, aliases ...string) Doc {
	return Doc{Name: name, Args: args, Summary: summary, Aliases: aliases}
}

func (d Doc) detail(text string) Doc {
	d.Detail = text
	return d
}

func moveCommands() []command {
	motion := func(d Doc, m session.Motion, direction session.Direction) command {
		return command{Doc: d, repeat: repeatWhole, run: func(c *call) error { return move(c, m, direction) }}
	}
	return []command{
		{Doc: doc("run", "", "Go to the first stop of the launch, or of the program.", "r").detail(
			"Stops are breakpoints, markers and findings. Assignments made in the debugger are forgotten."),
			run: runLaunch},
		{Doc: doc("start", "", "Go to the first statement of the first work-item.", "starti"), run: startLaunch},
		motion(doc("continue", "[N]", "Go to the next stop.", "c", "fg").detail(
			"That is this work-item's next stop, or else the first in the next work-item that has one.\n"+
				"In a program it goes on into later launches.\n"+
				"At a breakpoint, N passes over its next N-1 hits, as in GDB; elsewhere it goes to the Nth stop."),
			session.Continue, session.Forward),
		motion(doc("next", "[N]", "Run to the next line, passing over calls.", "n").detail(
			"Stepping stays in one work-item, and passes barriers."), session.Next, session.Forward),
		motion(doc("step", "[N]", "Run to the next line, entering calls.", "s"), session.Step, session.Forward),
		motion(doc("stepi", "[N]", "Run one statement, loop test or loop increment.", "si"), session.StepOne, session.Forward),
		{Doc: doc("record", "[full|stop]", "Do nothing; every run is recorded."), run: func(*call) error { return nil }, group: unlisted},
		motion(doc("finish", "[N]", "Run until the selected function returns, and print its result.", "fin"),
			session.Finish, session.Forward),
		{Doc: doc("until", "[LOCATION]", "Run to a later line, leaving a loop; or to LOCATION.", "u"),
			run: until, repeat: repeatWhole, complete: completeLocation},
		{Doc: doc("advance", "LOCATION", "Run to LOCATION, or until the function returns."),
			run: advance, needs: "a location", repeat: repeatWhole, complete: completeLocation},
		motion(doc("reverse-continue", "[N]", "Go back to the previous stop.", "rc"), session.Continue, session.Backward),
		motion(doc("reverse-next", "[N]", "Go back one line, passing over calls.", "rn"), session.Next, session.Backward),
		motion(doc("reverse-step", "[N]", "Go back one line, entering calls.", "rs"), session.Step, session.Backward),
		motion(doc("reverse-stepi", "[N]", "Go back one statement, loop test or loop increment.", "rsi"),
			session.StepOne, session.Backward),
		motion(doc("reverse-finish", "[N]", "Go back to where the selected function was called.", "rf"),
			session.Finish, session.Backward),
		{Doc: doc("goto", "STEP|begin|end|#N", "Go to a step of this work-item, or follow a link.").detail(
			"`goto #2` goes to the line numbered #2 by the latest `why`, `history` or `compare`."),
			run: goTo, needs: "a step, begin, end, or a link such as #1", complete: completeWords("begin", "end")},
	}
}

func stopCommands() []command {
	return []command{
		{Doc: doc("break", "[LOCATION] [thread X[,Y,Z]] [if EXPR]", "Set a breakpoint.", "b").detail(
			"LOCATION is LINE, FILE:LINE, FUNCTION, +N or -N; the default is the current line.\n" +
				"Any line of a statement stands for its start.\n" +
				"In a program it may be in any kernel, and it holds in every launch.\n" +
				"A condition runs on the device for every work-item at once, and the matches are counted:\n" +
				"`break 20 if sum > 1e6`."),
			run: func(c *call) error { return setBreak(c, false) }, complete: completeLocation},
		{Doc: doc("tbreak", "[LOCATION] [if EXPR]", "Set a breakpoint that is deleted when it is hit."),
			run: func(c *call) error { return setBreak(c, true) }, complete: completeLocation},
		{Doc: doc("watch", "[-l] EXPR [if EXPR]", "Stop where a value changes, going in either direction.").detail(
			"A watchpoint stays in one work-item. One that names a helper's variables is deleted when that call is left.\n" +
				"`watch -l *p` watches the memory that p points to now, for as long as that exists."),
			run: watch, needs: "expression to compute", complete: completeExpr},
		{Doc: doc("condition", "N [EXPR]", "Set breakpoint N's condition, or remove it."),
			run: setCondition, needs: "breakpoint number", complete: completeExpr},
		{Doc: doc("ignore", "N COUNT", "Pass over the next COUNT hits of breakpoint N."),
			run: ignore, needs: "a breakpoint number"},
		{Doc: doc("commands", "[N...]", "Give commands to run when a breakpoint is hit; by default, the latest.").detail(
			"Type one a line, and then `end`; Ctrl-C gives up. `silent` as the first keeps the stop from being printed,\n" +
				"and a move such as `continue` ends the list."), run: recordCommands},
		{Doc: doc("delete", "[N...]", "Delete breakpoints, markers or watchpoints; by default, all.", "d").detail(
			"Numbers may be ranges, as in `delete 2-4`."), run: deleteBreaks},
		{Doc: doc("clear", "[LOCATION]", "Delete the breakpoints on a line or in a function; by default, on this line."),
			run: clearBreaks, complete: completeLocation},
		{Doc: doc("disable", "[display] [N...]", "Switch breakpoints or displays off; by default, all.", "dis"),
			run: func(c *call) error { return enable(c, false) }},
		{Doc: doc("enable", "[display|once|delete] [N...]", "Switch breakpoints or displays on; by default, all.", "en").detail(
			"With `once` the next hit disables a breakpoint again, and with `delete` it deletes it."),
			run: func(c *call) error { return enable(c, true) }},
	}
}

func focusCommands() []command {
	return []command{
		{Doc: doc("work-item", "[X[,Y,Z]|+|-]", "Go to the same place in another work-item, by global id.", "wi", "thread", "t").detail(
			"A place is a statement with its call path and the iteration of each enclosing loop.\n" +
				"A work-item that never gets there stops at the branch where it went elsewhere.\n" +
				"`wi +` and `wi -` go to the neighbours, `wi +8` further, and `wi` alone says where you are."),
			run: workItem, repeat: repeatWhole},
		{Doc: doc("group", "[X[,Y,Z]]", "Go to the same place and local id in another work-group."), run: workGroup},
		{Doc: doc("launch", "[N|+|-]", "Go to the start of a program's launch N, or of the next or the previous one.").detail(
			"`info launches` lists them. `launch` alone says where you are."), run: goToLaunch, repeat: repeatWhole},
	}
}

func lookCommands() []command {
	return []command{
		{Doc: doc("print", "[/FMT] [EXPR]", "Print the value of an OpenCL C expression.", "p", "inspect", "call").detail(
			"Swizzles, casts, macros, built-ins such as `get_global_id(0)` and assignments all work.\n" +
				"`a[i]@8` gives eight elements, `f::v` a variable of a caller, and `$`, `$$` and `$3` earlier results.\n" +
				"FMT is x (hex), z (padded hex), o (octal), t (binary), d (signed), u (unsigned),\n" +
				"c (character) or f (float)."),
			run: printValue, slash: true, repeat: repeatWhole, complete: completeExpr},
		{Doc: doc("output", "[/FMT] EXPR", "Print a value alone, without numbering it."),
			run: outputValue, slash: true, needs: "expression to compute", complete: completeExpr},
		{Doc: doc("printf", "FORMAT, EXPR...", "Print values as OpenCL C's printf does."),
			run: printFormatted, needs: "format-control string and values to print", complete: completeExpr},
		{Doc: doc("display", "[/FMT] [EXPR]", "Print an expression at every stop."),
			run: addDisplay, slash: true, complete: completeExpr},
		{Doc: doc("undisplay", "[N...]", "Cancel displays; by default, all."), run: undisplay},
		{Doc: doc("x", "[/NFU] [ADDRESS]", "Examine memory.").detail(
			"N is a count, F a format letter and U a unit of b, h, w or g (1, 2, 4 or 8 bytes): `x/8fw &a[4]`."),
			run: examine, slash: true, repeat: repeatOnward, complete: completeExpr},
		{Doc: doc("whatis", "EXPR|TYPE", "Print the type of an expression."),
			run: func(c *call) error { return printType(c, c.session.Whatis) }, complete: completeExpr},
		{Doc: doc("ptype", "EXPR|TYPE", "Print a type in full, with its members."),
			run: func(c *call) error { return printType(c, c.session.Ptype) }, complete: completeExpr},
		{Doc: doc("across", "[-o FILE] EXPR", "Sum up a value at this place in every work-item.").detail(
			"It gives the count, the absentees, the minimum, the maximum, the NaNs and a histogram, of a number, a vector, an array or a struct.\n" +
				"`-o` also writes all the values, in the launch's shape, to a .npy or .png file. Work-items with no value are NaN there, or clear."),
			run: across, needs: "expression to compute", complete: completeExpr},
		{Doc: doc("backtrace", "[full] [N]", "Print the call stack; with `full`, its variables too.", "bt", "where").detail(
			"N keeps the innermost N frames, and -N the outermost."), run: backtrace, complete: completeWords("full")},
		{Doc: doc("frame", "[N|function NAME]", "Select and print a stack frame.", "f"), run: frameCommand},
		{Doc: doc("up", "[N]", "Select the caller's frame."), run: func(c *call) error { return climb(c, 1) }, repeat: repeatWhole},
		{Doc: doc("down", "[N]", "Select the callee's frame."), run: func(c *call) error { return climb(c, -1) }, repeat: repeatWhole},
		{Doc: doc("list", "[LOCATION|FIRST,LAST|-|.]", "Print source lines.", "l").detail(
			"Alone, it lists around the current line and then goes on. `-` goes back, and `.` starts again."),
			run: listSource, repeat: repeatOnward, complete: completeLocation},
		{Doc: doc("info", "TOPIC", "Print facts about the launch; `help info` lists the topics.", "i"),
			run: func(c *call) error { return helpOn(c, "info") }, subs: infoCommands()},
	}
}

func infoCommands() []command {
	return []command{
		{Doc: doc("info locals", "[TYPE]", "Print the local variables, or only those of a type.", "info l").detail(
			"`info locals float` also takes in vectors and arrays of float."), run: infoLocals, complete: completeExpr},
		{Doc: doc("info args", "", "Print the selected function's arguments."), run: infoArgs},
		{Doc: doc("info frame", "", "Say where the cursor is: work-item, step and function.", "info f", "info program"), run: infoFrame},
		{Doc: doc("info stack", "[full] [N]", "Print the call stack.", "info s"), run: backtrace},
		{Doc: doc("info display", "", "List the displays."), run: infoDisplay},
		{Doc: doc("info output", "", "Print what this work-item has printed so far."), run: infoOutput},
		{Doc: doc("info buffers", "", "List the buffers, images and local arrays."), run: infoBuffers},
		{Doc: doc("info profile", "[FUNCTION]", "Print the whole launch's counts, divergence and memory traffic in the selected function, or in another."),
			run: infoProfile, complete: completeLocation},
		{Doc: doc("info source", "", "List the source files.", "info sources"), run: infoSource},
		{Doc: doc("info line", "[LOCATION]", "Say which statement a location stands for."), run: infoLine, complete: completeLocation},
		{Doc: doc("info functions", "[REGEXP]", "List the functions, or those whose names match."), run: infoFunctions},
		{Doc: doc("info launch", "", "Print the launch as flags that can be pasted."), run: infoLaunch},
		{Doc: doc("info launches", "[N[-M]]", "List a program's launches and transfers, or those that lead up to launches N to M."),
			run: infoLaunches, group: "Focus"},
		{Doc: doc("info breakpoints", "[N...]", "List the breakpoints, markers and watchpoints.", "info b", "info watchpoints"),
			run: infoBreakpoints, group: "Stop"},
		{Doc: doc("info work-items", "", "List all work-items, merged by where they are.", "info wi", "info threads"),
			run: infoWorkItems, group: "Focus"},
		{Doc: doc("info expression", "", "Print the current statement with the value and type of each sub-expression.").detail(
			"Loads, stores and the results of calls are the device's. Arithmetic that is not stored is worked out from those, and marked `(host)`."),
			run: infoExpression, group: "Explain"},
		{Doc: doc("info findings", "", "List the failed asserts and the faults; in a program, those of every launch and of the host."), run: listFindings, group: "Explain"},
	}
}

func explainCommands() []command {
	return []command{
		{Doc: doc("why", "[-final] [-all] [EXPR]", "Print the chain of stores that made a value.").detail(
			"It leads through assignments, calls, memory and images, into the work-item that stored it.\n" +
				"With no EXPR it explains what the current statement stores. `-final` explains an element of a buffer, or a pixel as `img[3,4]`, as the launch leaves it.\n" +
				"Earlier rounds of a loop are folded, and so are addresses and loop counters, which stand after `where`. `-all` follows those two as well.\n" +
				"`goto #N` follows a link."), run: why, complete: completeExpr},
		{Doc: doc("unfold", "#N", "Print the causes of a link that `why` has folded or had no room for."), run: unfold, needs: "a link's number"},
		{Doc: doc("writers", "[-all] LVALUE", "List every store to an element in the whole launch, with its work-item, line and value.", "who").detail(
			"It takes an element of a buffer, a pixel as `img[3,4]`, or local memory of the current group. `goto #N` goes to a store.\n" +
				"The count is exact. The list holds the first 16384 stores, and then the last of each work-item, up to 32768 in all. Without `-all` only its first and last 20 are printed."),
			run: listWriters, needs: "an element of a buffer", complete: completeExpr},
		{Doc: doc("history", "VARIABLE", "List every value that a variable takes in this work-item."),
			run: listChanges, needs: "a variable", complete: completeExpr},
		{Doc: doc("compare", "X[,Y,Z]", "Show where another work-item parts from this one."),
			run: compare, needs: "a work-item's global id"},
		{Doc: doc("finding", "N [X[,Y,Z]]", "Go to finding N, in its first work-item or in the given one."),
			run: visitFinding, needs: "a number from \"info findings\""},
	}
}

func changeCommands() []command {
	ignored := func(name string) command {
		return command{Doc: doc("set "+name, "VALUE", "Do nothing; it is accepted so that GDB scripts run."),
			run: func(*call) error { return nil }, group: unlisted}
	}
	return []command{
		{Doc: doc("set", "LVALUE = EXPR", "Assign, or change a setting; `help set` lists them."),
			run: assign, needs: "expression to compute", complete: completeExpr, subs: []command{
				{Doc: doc("set variable", "LVALUE = EXPR", "Assign to a variable or to memory.", "set var").detail(
					"The value shows at once. Moving on replays the launch with the change made at this point,\n" +
						"and `run` forgets it. All work-items that share the memory see the value from this place on."), run: assign, needs: "expression to compute", complete: completeExpr},
				{Doc: doc("set arg", "NAME=VALUE", "Change a kernel argument, written as for --arg, and keep the place."),
					run: setArg, needs: "NAME=VALUE", complete: completeExpr},
				{Doc: doc("set exec-direction", "forward|reverse", "Make `continue`, `next`, `step` and `finish` go that way."),
					run: setDirection, needs: "forward or reverse", complete: completeWords("forward", "reverse")},
				{Doc: doc("set listsize", "N", "Set how many lines `list` prints."), run: setListSize, needs: "a number of lines"},
				{Doc: doc("set print", "elements|repeats N|unlimited", "Set how much of an array is printed.").detail(
					"At most `elements` are shown, by default 200, and runs longer than `repeats`, by default 10, are folded.\n" +
						"GDB's `pretty` is accepted, and changes nothing."),
					run: setPrint, needs: "elements or repeats, and a number", complete: completeWords("elements", "repeats")},
				{Doc: doc("set language", "auto|opencl", "Accept the only language there is."),
					run: setLanguage, needs: "auto or opencl", group: unlisted},
				ignored("breakpoint"), ignored("style"), ignored("verbose"), ignored("confirm"), ignored("height"), ignored("pagination"), ignored("width"),
			}},
		{Doc: doc("show", "SETTING", "Print a setting: exec-direction, language or listsize."),
			run: showSetting, needs: "exec-direction, language or listsize", complete: completeWords("exec-direction", "language", "listsize")},
		{Doc: doc("reload", "", "Read the source again, keeping breakpoints, displays and focus."), run: reload},
		{Doc: doc("save", "FILE.cldbg", "Save the launch, the breakpoints and the cursor in one file."),
			run: save, needs: "file name", complete: completeFile},
	}
}

func sessionCommands() []command {
	return []command{
		{Doc: doc("help", "[COMMAND]", "List the commands, or explain one.", "h"),
			run: func(c *call) error { return helpOn(c, c.args) }, complete: completeCommand},
		{Doc: doc("source", "FILE", "Run the commands in a file, up to the first that fails."),
			run: sourceScript, needs: "file name", complete: completeFile},
		{Doc: doc("echo", "TEXT", "Print text, in which `\\n` is a newline."), run: echo},
		{Doc: doc("quit", "[CODE]", "Leave the debugger.", "q", "exit"), run: quit},
	}
}
