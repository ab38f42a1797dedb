/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What leans on names which Valgrind does not publish. The linker's --wrap sends the core's
 * calls of NAME to __wrap_NAME, so a name that a later Valgrind drops fails the build.
 */
#include "simulate/tool/core.h"

#include "simulate/tool/optimize.h"

#define WRAP(type, name, ...)            \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)
#define UNUSED __attribute__((unused))

struct core_hooks core_hooks;

/* No file is needed from Valgrind's folder. A fixed name keeps the program's stack in place. */
#define NO_FOLDER "/nonexistent/pmuinfo"
#define MEMFD_CLOSE_ON_EXEC 1
#define ADVISE_HUGE_PAGES 14
#define AUXV_ENTRY_POINT 9
#define SELF_PATH "/proc/self/exe"

extern SysRes VG_(do_syscall)(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f,
			      UWord g, UWord h);
extern SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size);
extern Bool VG_(is_valid_tid)(ThreadId tid);
extern HChar *VG_(get_ThreadState)(ThreadId tid);
extern Int VG_(safe_fd)(Int fd);
extern Int VG_(check_executable)(Bool *is_setuid, const HChar *path, Bool allow_setuid);
extern void VG_(discard_translations)(Addr start, ULong size, const HChar *who);
extern UWord *VG_(client_auxv);
extern struct log_sink {
	Int fd;
} VG_(log_output_sink);

static HChar own_path[VKI_PATH_MAX];
static HChar program_path[VKI_PATH_MAX] = SELF_PATH;

Long core_syscall(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e)
{
	SysRes result;

	do
		result = VG_(do_syscall)(number, a, b, c, d, e, 0, 0, 0);
	while (sr_isError(result) && sr_Err(result) == VKI_EINTR);
	return sr_isError(result) ? -(Long)sr_Err(result) : (Long)sr_Res(result);
}

void *core_reserve(SizeT size)
{
	SysRes result = VG_(am_mmap_anon_float_valgrind)(size);

	if (sr_isError(result))
		VG_(tool_panic)("out of memory");
	return (void *)sr_Res(result);
}

Int core_hide_fd(Int fd)
{
	return VG_(safe_fd)(fd);
}

void core_set_log(Int fd)
{
	if (VG_(log_output_sink).fd >= 0)
		VG_(close)(VG_(log_output_sink).fd);
	VG_(log_output_sink).fd = fd;
}

void core_discard_translations(void)
{
	VG_(discard_translations)(0x1000, ~(ULong)0 - 0x1000, "pmuinfo");
}

/* The variable as the program was given it, or NULL if Valgrind made it up. */
static HChar *restore_variable(HChar *variable)
{
	static const HChar preload[] = "LD_PRELOAD=";
	const SizeT length = sizeof(preload) - 1;
	HChar *separator;

	if (VG_(strcmp)(variable, "VALGRIND_LIB=" NO_FOLDER) == 0)
		return NULL;
	if (VG_(strncmp)(variable, preload, length) != 0)
		return variable;
	separator = VG_(strchr)(variable, ':');
	return separator ? VG_(memmove)(separator + 1 - length, preload, length) : NULL;
}

void core_restore_environment(void)
{
	HChar **kept = VG_(client_envp);
	SizeT n_words = 0;

	for (HChar **variable = kept; *variable; variable++) {
		HChar *restored = restore_variable(*variable);

		if (restored)
			*kept++ = restored;
	}
	*kept++ = NULL;
	/* The auxiliary vector must follow the variables directly. */
	while (VG_(client_auxv)[n_words])
		n_words += 2;
	VG_(client_auxv) = VG_(memmove)(kept, VG_(client_auxv), (n_words + 2) * sizeof(UWord));
}

void core_find_program(void)
{
	for (const UWord *pair = VG_(client_auxv); pair[0]; pair += 2) {
		const NSegment *segment =
			pair[0] == AUXV_ENTRY_POINT ? VG_(am_find_nsegment)(pair[1]) : NULL;
		const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;

		if (path)
			VG_(strncpy)(program_path, path, sizeof(program_path) - 1);
	}
}

static Bool read_start(const HChar *path, UChar *start, Int size)
{
	Int fd = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);

	VG_(memset)(start, 0, size);
	if (fd < 0)
		return False;
	VG_(read)(fd, start, size);
	VG_(close)(fd);
	return True;
}

Bool core_can_run(const HChar *path)
{
	enum {
		ELF_CLASS = 4,
		ELF_MACHINE = 18
	};
	UChar ours[ELF_MACHINE + 1], theirs[ELF_MACHINE + 1];
	Bool is_setuid;

	VG_(check_executable)(&is_setuid, path, False);
	if (is_setuid || !read_start(path, theirs, sizeof(theirs)))
		return False;
	/* After a chroot or a change of user, the tool itself may be out of reach. */
	if (VG_(check_executable)(NULL, own_path, False) ||
	    !read_start(own_path, ours, sizeof(ours)))
		return False;
	return VG_(memcmp)(ours, theirs, ELF_CLASS) != 0 ||
	       (ours[ELF_CLASS] == theirs[ELF_CLASS] && ours[ELF_MACHINE] == theirs[ELF_MACHINE]);
}

/* The tool is its own launcher, so Valgrind need not be installed, and an exec is one step. */
WRAP(const HChar *, vgPlain_getenv, const HChar *name)
{
	if (VG_(strcmp)(name, "VALGRIND_LIB") == 0)
		return NO_FOLDER;
	if (VG_(strcmp)(name, "VALGRIND_LAUNCHER") != 0)
		return __real_vgPlain_getenv(name);
	VG_(readlink)(SELF_PATH, own_path, sizeof(own_path) - 1);
	return own_path;
}

WRAP(Bool, vgPlain_should_we_trace_this_child, const HChar *path, UNUSED const HChar **argv)
{
	return core_hooks.follows_exec(path);
}

static const HChar *resolve_self(const HChar *path)
{
	return VG_(strcmp)(path, SELF_PATH) == 0 ? program_path : path;
}

/* A program that runs itself again through /proc would otherwise get the tool. */
WRAP(SysRes, vgPlain_do_syscall, UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f,
     UWord g, UWord h)
{
	if (number == __NR_execve && (const HChar *)a == own_path) {
		const HChar **word = (const HChar **)b + 1;

		while (*word && **word == '-')
			word++;
		if (*word)
			*word = resolve_self(*word);
	} else if (number == __NR_execve) {
		a = (UWord)resolve_self((const HChar *)a);
	}
	return __real_vgPlain_do_syscall(number, a, b, c, d, e, f, g, h);
}

/* The core's stand-ins for files of /proc are kept in memory, where no full disk can cut them. */
WRAP(Int, vgPlain_mkstemp, const HChar *name, HChar *path)
{
	Long fd = core_syscall(__NR_memfd_create, (UWord)name, MEMFD_CLOSE_ON_EXEC, 0, 0, 0);

	*path = '\0';
	return fd < 0 ? -1 : core_hide_fd((Int)fd);
}

WRAP(Int, vgPlain_unlink, const HChar *path)
{
	return *path ? __real_vgPlain_unlink(path) : 0;
}

/*
 * The core clears every thread's record, 28 MiB in all, at its start and in a fork's child. There
 * it is told of only those that have been used. The others stay zero, which it takes for empty.
 */
static UInt n_used_records = 2;
/* A copy of record 0, which is no thread's but later holds the signals sent to the process. */
static void *cleared_record;

static SizeT record_bytes(void)
{
	return VG_(get_ThreadState)(1) - VG_(get_ThreadState)(0);
}

WRAP(ThreadId, vgPlain_scheduler_init_phase1, void)
{
	UInt n_records = VG_N_THREADS;
	ThreadId first;

	VG_N_THREADS = n_used_records;
	first = __real_vgPlain_scheduler_init_phase1();
	VG_N_THREADS = n_records;
	cleared_record =
		VG_(memcpy)(core_reserve(record_bytes()), VG_(get_ThreadState)(0), record_bytes());
	/* The core still reads every record's status, which would take a page fault for each. */
	core_syscall(__NR_madvise, VG_PGROUNDDN(VG_(get_ThreadState)(0)),
		     n_records * record_bytes(), ADVISE_HUGE_PAGES, 0, 0);
	return first;
}

WRAP(void, vgPlain_do_atfork_child, ThreadId tid)
{
	UInt n_records = VG_N_THREADS;

	VG_N_THREADS = n_used_records;
	__real_vgPlain_do_atfork_child(tid);
	VG_N_THREADS = n_records;
}

/* The core takes the first empty record. */
WRAP(ThreadId, vgPlain_alloc_ThreadState, void)
{
	ThreadId tid = 1;

	while (VG_(is_valid_tid)(tid))
		tid++;
	if (tid == n_used_records && tid < VG_N_THREADS) {
		HChar *record = VG_(get_ThreadState)(0) + tid * record_bytes();

		/* A record starts with its number, as VG_(get_ThreadState) asserts. */
		*(ThreadId *)VG_(memcpy)(record, cleared_record, record_bytes()) = tid;
		n_used_records++;
	}
	return __real_vgPlain_alloc_ThreadState();
}

/* Reading debug information is most of Valgrind's start, and it gives up on some of DWARF 5. */
WRAP(ULong, vgPlain_di_notify_mmap, void)
{
	return 0;
}

/* The core says this only on standard error, where pmuinfo does not see why the process ended. */
WRAP(void, vgModuleLocal_am_barf_toolow, const HChar *limit)
{
	VG_(printf)("%s is too low\n", limit);
	VG_(exit)(1);
}

/* Out of memory, the core first lists its state, and early in a process it crashes doing so. */
WRAP(void, vgPlain_am_show_nsegments, Int level, const HChar *reason)
{
	if (VG_(strcmp)(reason, "out_of_memory") == 0) {
		VG_(printf)("out of memory\n");
		VG_(exit)(1);
	}
	__real_vgPlain_am_show_nsegments(level, reason);
}

/* VEX checks its own work several times for each block. */
WRAP(void, sanityCheckIRSB, void)
{
}

/* Whether a register must be up to date at each access. */
typedef Bool precision_fn(Int first_offset, Int last_offset, VexRegisterUpdates updates);

/*
 * A tool normally sees a block once it is optimised. By then a load whose value is not used is
 * gone, and so are prefetches and branches that VEX could decide. VEX took its copy of the
 * settings at the start, so the precision of registers is put in here.
 */
WRAP(IRSB *, do_iropt_BB, IRSB *block, optimize_helper_fn *expand_helper,
     precision_fn *needs_precision, VexRegisterUpdates updates, Addr address, VexArch arch)
{
	block = core_hooks.instrument(block);
	updates = VG_(clo_vex_control).iropt_register_updates_default;
	if (updates == VexRegUpdSpAtMemAccess && optimize_is_integer_block(block))
		return optimize_integer_block(block, expand_helper);
	return __real_do_iropt_BB(block, expand_helper, needs_precision, updates, address, arch);
}

/* That leaves nothing for the usual step, which VEX would follow with more optimising. */
WRAP(VexTranslateResult, LibVEX_Translate, VexTranslateArgs *args)
{
	args->instrument1 = NULL;
	return __real_LibVEX_Translate(args);
}

static Bool is_any_register(UNUSED Int first_offset, UNUSED Int last_offset,
			    UNUSED VexRegisterUpdates updates)
{
	return True;
}

/*
 * VEX moves a load to where its value is used, past updates of most registers even when they are
 * to be precise. If it then faults and the program goes on, those updates would be made twice.
 */
WRAP(Addr, ado_treebuild_BB, IRSB *block, precision_fn *needs_precision, VexRegisterUpdates updates)
{
	Bool keeps_registers =
		VG_(clo_vex_control).iropt_register_updates_default != VexRegUpdSpAtMemAccess;

	return __real_ado_treebuild_BB(block, keeps_registers ? is_any_register : needs_precision,
				       updates);
}
