/*
 * Every cause: CAUSE(name, word, flags, sentence). Files hold the words, which never change, and
 * pmuinfo-counts(5) lists them. Programs with regions hold the numbers, so new rows go at the end.
 */
/* clang-format off */
CAUSE(UNKNOWN, NULL, CAUSE_HAS_VARIANTS, NULL) /* a word of a later release */
CAUSE(CAVEAT, "caveat", CAUSE_HAS_VARIANTS, NULL)
CAUSE(NOT_RECORDED, "not-recorded", CAUSE_IS_GAP, NULL)
CAUSE(ROUNDED, "rounded", CAUSE_HAS_VARIANTS, "the saved value was rounded")
CAUSE(ABSENT, "absent", 0, "it is not among these results")

/* The target. */
CAUSE(COMMAND_FAILED, "command-failed", CAUSE_IS_ENDING | CAUSE_IS_NEUTRAL, "the command failed")
CAUSE(CUT_SHORT, "cut-short", CAUSE_IS_ENDING | CAUSE_HAS_VARIANTS, "the command was cut short")
CAUSE(LEFT_RUNNING, "left-running", CAUSE_IS_GAP,
      "the command left processes running, and what they did afterwards is missing "
      "(--wait-children waits for them)")
CAUSE(LATE_PROCESS, "late-process", CAUSE_IS_GAP,
      "a process of the program started meanwhile, and what it did before it was found is missing")
CAUSE(LATE_THREADS, "late-threads", CAUSE_IS_GAP,
      "may miss threads that started while pmuinfo was attaching")
CAUSE(NO_PROCESS, "no-process", 0, "no process of the program has been found")
CAUSE(NOT_STARTED, "not-started", CAUSE_IS_GAP, "counting had not begun")

/* What an event covers. */
CAUSE(NO_KERNEL_MODE, "no-kernel-mode", 0,
      "user mode only: kernel mode needs kernel.perf_event_paranoid=1 or CAP_PERFMON")
CAUSE(BOTH_MODES, "both-modes", 0,
      "user and kernel time together: this clock cannot tell them apart")
CAUSE(KERNEL_ONLY, "kernel-only", CAUSE_IS_GAP,
      "user mode only, where the kernel's tracepoints never fire")
CAUSE(NOT_INHERITED, "not-inherited", CAUSE_IS_GAP,
      "leaves out new threads and children, which cannot inherit a probe")
CAUSE(INCLUDES_CHILDREN, "includes-children", CAUSE_HAS_VARIANTS,
      "includes any threads and processes that it started")
CAUSE(START_IN_PARENT, "start-in-parent", 0,
      "its first few milliseconds are in the row of its first ancestor")
CAUSE(WHOLE_SOCKET, "whole-socket", 0, "counts for a whole socket or device, not for single CPUs")
CAUSE(WHOLE_MACHINE, "whole-machine", 0, "counts for the whole machine, not just the target")

/* The counters. */
CAUSE(MULTIPLEXED, "multiplexed", CAUSE_IS_NEUTRAL, NULL)
CAUSE(TOO_SHORT, "too-short", CAUSE_IS_GAP,
      "multiplexed: the time was too short for its group to be scheduled (--passes avoids "
      "multiplexing)")
CAUSE(NEVER_SCHEDULED, "never-scheduled", CAUSE_IS_GAP,
      "its group did not get the counters in this span of time")
CAUSE(NO_FREE_COUNTER, "no-free-counter", CAUSE_IS_GAP, "it is pinned, and found no free counter")
CAUSE(CPU_OFFLINE, "cpu-offline", CAUSE_IS_GAP, "counting stopped early: its CPU went offline")
CAUSE(READ_FAILED, "read-failed", CAUSE_IS_GAP,
      "counting stopped early: the kernel would not read its group")
CAUSE(READ_LATE, "read-late", 0, "includes what could not be read before this span of time")
CAUSE(CLOCK_FAILED, "clock-failed", CAUSE_IS_GAP,
      "may miss time off the PMU: the clock that measures it failed")
CAUSE(UNSUPPORTED, "unsupported", CAUSE_HAS_VARIANTS | CAUSE_IS_GAP, NULL)
CAUSE(DENIED, "denied", CAUSE_HAS_VARIANTS | CAUSE_IS_GAP, NULL)
CAUSE(NO_RESOURCES, "no-resources", CAUSE_HAS_VARIANTS | CAUSE_IS_GAP, NULL)

/* Regions. */
CAUSE(ENDED_IN_REGION, "ended-in-region", CAUSE_IS_GAP,
      "the program ended inside this region, and that call is missing")
CAUSE(REGION_NOT_ENDED, "region-not-ended", CAUSE_IS_GAP,
      "a call had no end, and ran until an outer region or its thread ended")
CAUSE(REGION_IN_SOME_RUNS, "region-in-some-runs", CAUSE_IS_NEUTRAL,
      "only some runs entered this region")
CAUSE(REGION_IN_SOME_RANKS, "region-in-some-ranks", CAUSE_IS_NEUTRAL,
      "only some ranks have this region")

/* The simulator. */
CAUSE(SIMULATED, "simulated", 0, "simulated in user mode")
CAUSE(SIMULATED_CACHES, "simulated-caches", CAUSE_HAS_VARIANTS, NULL)
CAUSE(KERNEL_NOT_SIMULATED, "kernel-not-simulated", 0, "misses kernel mode, which is not simulated")
CAUSE(CODE_NOT_SIMULATED, "code-not-simulated", CAUSE_HAS_VARIANTS | CAUSE_IS_GAP,
      "misses code that was not simulated")

/* Runs and ranks. */
CAUSE(RUNS_MISSING, "runs-missing", CAUSE_IS_GAP, "the mean leaves out runs that had no value")
CAUSE(RANKS_MISSING, "ranks-missing", CAUSE_HAS_VARIANTS | CAUSE_IS_GAP, "some ranks are missing")
CAUSE(RANKS_DIFFER, "ranks-differ", 0, "some ranks simulated it, and others measured it")
CAUSE(RANK_MEANS, "rank-means", CAUSE_IS_NEUTRAL, "each rank's value is the mean of several runs")
CAUSE(LONGEST_RANK, "longest-rank", 0, "elapsed times do not add up, so this is the longest")
CAUSE(OTHER_RANK, "other-rank", 0, "another rank counts it for this host")
CAUSE(ONCE_PER_HOST, "once-per-host", 0,
      "one rank on each host counted it, for as long as that rank ran")

/* Metrics. */
CAUSE(DIVISION_BY_ZERO, "division-by-zero", 0, "a division by zero")
CAUSE(NOT_A_NUMBER, "not-a-number", 0, "the result is not a number")
CAUSE(EVENT_MISSING, "event-missing", 0, "there is no count of one of its events")
CAUSE(NO_FORMULA, "no-formula", 0, "its formula was not saved")
CAUSE(NOT_GROUPED, "not-grouped", 0,
      "its events did not share a group, so they cover different spans of time")
CAUSE(TYPICAL_LATENCY, "typical-latency", 0,
      "an estimate: it takes the vendor's typical retirement latency, which was not measured here")
CAUSE(UNEVEN_CORE_TYPES, "uneven-core-types", CAUSE_IS_GAP,
      "only some of its events were counted on a core type")
CAUSE(UNUSED_CORE_TYPE, "unused-core-type", 0, "the target never ran on this core type")

/* Saved results. */
CAUSE(AMBIGUOUS, "ambiguous", 0,
      "its row repeats, and the file has no column that tells a mean from its runs")
CAUSE(UNLIKE_RUNS, "unlike-runs", CAUSE_HAS_VARIANTS, "its runs were not obtained alike")

/* The target, continued. */
CAUSE(HIDDEN_TASKS, "hidden-tasks", CAUSE_IS_GAP,
      "misses part of the command's CPU time: the kernel stops counting at a program that gains "
      "privilege or is unreadable")
CAUSE(CPU_ONLINE, "cpu-online", CAUSE_IS_GAP,
      "misses a CPU that came online after the events were opened")

/* Metrics, continued. */
CAUSE(BRIEFLY_COUNTED, "briefly-counted", CAUSE_IS_NEUTRAL,
      "too uncertain for a verdict: one of its events was counted for less than a tenth of the "
      "time, or than 10 ms")

/* Functions. */
CAUSE(FUNCTION_STOPS, "function-stops", 0,
      "includes some of the cost of stopping the program at each call")
CAUSE(FUNCTION_INLINED, "function-inlined", CAUSE_IS_GAP,
      "misses the calls that the compiler inlined; mark the function noinline")
CAUSE(FUNCTION_NOT_CALLED, "function-not-called", 0, "the function was never called")

/* Another machine. */
CAUSE(CONNECTION_LOST, "connection-lost", CAUSE_IS_GAP,
      "the connection was lost, and this is what had been counted a moment before")

/* Runs, continued. */
CAUSE(INPUT_CONSUMED, "input-consumed", CAUSE_IS_GAP,
      "the command read from a pipe, so its runs did not get the same input (redirect standard "
      "input from a file)")
/* clang-format on */
