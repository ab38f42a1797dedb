// SPDX-License-Identifier: GPL-2.0-only
/*
 * A PMU in software, under Linux's own x86 driver. Each enabled counter advances with
 * time, at the rate of what it selects. ../../README.md has the rates.
 */
#include <linux/cpuhotplug.h>
#include <linux/kdebug.h>
#include <linux/moduleparam.h>
#include <linux/sched/clock.h>
#include <linux/uaccess.h>

#include <asm/apic.h>
#include <asm/irq_regs.h>
#include <asm/trapnr.h>

#include "perf_event.h"

#define GENERAL 10
#define FIXED 7
#define WIDTH 48
#define POLL_NS 500000
#define SLOTS 3
/* In 255ths, from the low byte: retiring, bad speculation, front end, back end, then level 2. */
#define METRICS 0x332214114c331a66ULL

/* From emupmu=VERSION,GENERAL,FIXED,METRICS,FIRST_ATOM,LEAF_23 on the command line. */
static struct {
	int given, version, general, fixed, metrics, first_atom, leaf_23;
} machine;

struct counter {
	u64 value, millionths, per_ms;
};

struct registers {
	struct counter counter[GENERAL + FIXED];
	u64 select[GENERAL], fixed_control, enable, overflow, offcore[2], latency, frontend;
	u64 pebs_enable, pebs_groups, updated_ns;
	/* The overflows since the last poll. Unlike `overflow`, the driver cannot clear it. */
	u64 pending;
	struct hrtimer poll;
};

static DEFINE_PER_CPU(struct registers, registers);

enum {
	CORE = 1,
	ATOM = 2,
	ZEN = 4
};

/* A code is event | umask << 8, with AMD's high event bits above. */
static const struct {
	u32 kinds, code, per_us;
} known[] = {
	{ CORE, 0x003c, 2500 },
	{ ATOM, 0x003c, 2000 },
	{ ZEN, 0x0076, 2500 }, /* cycles */
	{ CORE, 0x0200, 2500 },
	{ ATOM, 0x0200, 2000 },
	{ CORE | ATOM | ZEN, 0x00c0, 1250 },
	{ CORE | ATOM, 0x0100, 1250 }, /* instructions */
	{ CORE | ATOM, 0x0300, 1000 },
	{ CORE | ATOM, 0x013c, 1000 }, /* ref-cycles */
	{ ZEN, 0x10120, 1000 },
	{ CORE, 0x0400, 15000 },
	{ CORE, 0x01a4, 15000 }, /* slots */
	{ CORE, 0x00c4, 250 },
	{ ATOM, 0x00c4, 200 },
	{ ZEN, 0x00c2, 250 }, /* branches */
	{ CORE, 0x00c5, 5 },
	{ ATOM, 0x00c5, 8 },
	{ ZEN, 0x00c3, 5 }, /* ... missed */
	{ CORE, 0x4f2e, 20 },
	{ ATOM, 0x4f2e, 10 },
	{ ZEN, 0xff60, 20 }, /* cache references */
	{ CORE, 0x412e, 2 },
	{ ATOM, 0x412e, 3 },
	{ ZEN, 0x0964, 2 }, /* ... missed */
	/* Top-down without PERF_METRICS: Skylake, Gracemont, Skymont, Zen 4. */
	{ CORE, 0x02c2, 2000 },
	{ CORE, 0x010e, 2300 },
	{ CORE, 0x010d, 100 },
	{ CORE, 0x019c, 1000 },
	{ ATOM, 0x00c2, 3000 },
	{ ATOM, 0x0073, 500 },
	{ ATOM, 0x0071, 2500 },
	{ ATOM, 0x0074, 4000 },
	{ ATOM, 0x019c, 2500 },
	{ ATOM, 0x02c2, 3000 },
	{ ZEN, 0x00c1, 6000 },
	{ ZEN, 0x07aa, 6750 },
	{ ZEN, 0x101a0, 3000 },
	{ ZEN, 0x11ea0, 4500 },
	{ ZEN, 0x160a0, 750 },
};

static int kind(void)
{
	if (boot_cpu_data.x86_vendor == X86_VENDOR_AMD)
		return ZEN;
	return machine.first_atom && raw_smp_processor_id() >= machine.first_atom ? ATOM : CORE;
}

u8 emupmu_core_type(void)
{
	return !machine.first_atom ? 0 : kind() == ATOM ? 0x20 : 0x40;
}

/* The value of an Intel event's second register. Both offcore slots get the first one's code. */
static u64 second_register(struct registers *r, u32 *code)
{
	bool second_offcore = kind() == ATOM ? *code == 0x02b7 : *code == 0x01bb || *code == 0x012b;

	if (second_offcore)
		*code = *code == 0x012b ? 0x012a : 0x01b7;
	if (*code == 0x01b7 || *code == 0x012a)
		return r->offcore[second_offcore];
	if (*code == 0x01cd || (*code == 0x05d0 && kind() == ATOM))
		return r->latency;
	return (*code & 0xff) == 0xc6 && kind() == CORE ? r->frontend : 0;
}

static u64 event_per_ms(struct registers *r, u64 select)
{
	u32 code = (select & 0xffff) | (select >> 32 & 0xfff) << 16;
	u32 threshold = select >> 24 & 0xff, edge = select >> 18 & 1, invert = select >> 23 & 1;
	u64 rate = kind() == ZEN ? 0 : second_register(r, &code) % 9973;

	rate += threshold * 100000 + edge * 1000 + invert * 2000;
	for (int i = 0; i < ARRAY_SIZE(known) && !rate; i++)
		if (known[i].code == code && known[i].kinds & kind())
			return known[i].per_us * 1000;
	return rate + code;
}

/* Four fifths of every event happen in user mode. */
static u64 in_modes(u64 rate, bool user, bool kernel)
{
	return rate * (4 * user + kernel) / 5;
}

static int enable_bit(int counter)
{
	return counter < GENERAL ? counter : 32 + counter - GENERAL;
}

static void set_rates(struct registers *r)
{
	static const u16 fixed_code[FIXED] = {
		0x0100, 0x0200, 0x0300, 0x0400, 0x73, 0x019c, 0x02c2
	};

	for (int i = 0; i < GENERAL; i++) {
		u64 s = r->select[i];
		bool guest_only = kind() == ZEN && (s >> 40 & 3) == 1;

		if (kind() == ZEN)
			s &= ~(3ULL << 40);
		else
			s &= ~(0xffULL << 32);
		r->counter[i].per_ms =
			s & BIT(22) && !guest_only
				? in_modes(event_per_ms(r, s), s & BIT(16), s & BIT(17))
				: 0;
	}
	for (int i = 0; i < FIXED; i++) {
		u64 bits = r->fixed_control >> 4 * i;

		r->counter[GENERAL + i].per_ms =
			bits & 3 ? in_modes(event_per_ms(r, fixed_code[i]), bits & 2, bits & 1) : 0;
	}
}

/* This CPU's registers, brought up to the present. Interrupts must be off. */
static struct registers *advance(void)
{
	struct registers *r = this_cpu_ptr(&registers);
	u64 now = sched_clock(), ns = now - r->updated_ns;
	u64 enable = machine.version < 2 ? ~0ULL : r->enable;

	r->updated_ns = now;
	for (int i = 0; enable && i < GENERAL + FIXED; i++) {
		struct counter *c = &r->counter[i];

		if (!c->per_ms || !(enable >> enable_bit(i) & 1))
			continue;
		c->millionths += ns * c->per_ms;
		c->value += c->millionths / 1000000;
		c->millionths %= 1000000;
		if (c->value >> WIDTH) {
			r->overflow |= BIT_ULL(enable_bit(i));
			r->pending |= BIT_ULL(enable_bit(i));
		}
		c->value &= BIT_ULL(WIDTH) - 1;
	}
	return r;
}

static bool in_bank(u32 msr, u32 first, u32 step, u32 count, u32 *index)
{
	*index = (msr - first) / step;
	return msr >= first && (msr - first) % step == 0 && *index < count;
}

static u64 *counter_at(struct registers *r, u32 msr)
{
	u32 i;

	if (in_bank(msr, 0xc1, 1, 8, &i) || in_bank(msr, 0x4c1, 1, GENERAL, &i) ||
	    in_bank(msr, 0x1900, 4, GENERAL, &i) || in_bank(msr, 0xc0010201, 2, 6, &i))
		return &r->counter[i].value;
	if (in_bank(msr, 0x309, 1, FIXED, &i) || in_bank(msr, 0x1980, 4, FIXED, &i))
		return &r->counter[GENERAL + i].value;
	return NULL;
}

static u64 *control_at(struct registers *r, u32 msr)
{
	u32 i;

	if (in_bank(msr, 0x186, 1, GENERAL, &i) || in_bank(msr, 0x1901, 4, GENERAL, &i) ||
	    in_bank(msr, 0xc0010200, 2, 6, &i))
		return &r->select[i];
	switch (msr) {
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return &r->fixed_control;
	case MSR_CORE_PERF_GLOBAL_CTRL:
	case MSR_AMD64_PERF_CNTR_GLOBAL_CTL:
		return &r->enable;
	case MSR_CORE_PERF_GLOBAL_STATUS:
	case MSR_AMD64_PERF_CNTR_GLOBAL_STATUS:
		return &r->overflow;
	case MSR_OFFCORE_RSP_0:
	case MSR_OFFCORE_RSP_1:
		return &r->offcore[msr - MSR_OFFCORE_RSP_0];
	case MSR_PEBS_LD_LAT_THRESHOLD:
		return &r->latency;
	case MSR_PEBS_FRONTEND:
		return &r->frontend;
	case MSR_IA32_PEBS_ENABLE:
		return &r->pebs_enable;
	case MSR_PEBS_DATA_CFG:
		return &r->pebs_groups;
	}
	return NULL;
}

static u64 capabilities(void)
{
	union perf_capabilities caps = { .full_width_write = 1, .pebs_trap = 1 };

	caps.pebs_baseline = machine.version >= 5;
	caps.pebs_format = machine.version >= 5 ? 4 : 3;
	/* A hybrid without leaf 0x23 reports only what both of its core types have. */
	caps.perf_metrics =
		machine.metrics && kind() == CORE && (!machine.first_atom || machine.leaf_23);
	return caps.capabilities;
}

u64 emupmu_read(u32 msr)
{
	guard(irqsave)();
	struct registers *r = advance();
	u64 *reg = counter_at(r, msr) ?: control_at(r, msr);

	if (msr == MSR_IA32_PERF_CAPABILITIES)
		return capabilities();
	return reg ? *reg : emupmu_package_read(msr);
}

int emupmu_write(u32 msr, u64 value)
{
	guard(irqsave)();
	struct registers *r = advance();
	u64 *reg;

	if (msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL || msr == MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR) {
		r->overflow &= ~value;
	} else if ((reg = counter_at(r, msr))) {
		*reg = value & (BIT_ULL(WIDTH) - 1);
	} else if ((reg = control_at(r, msr)) && *reg != value) {
		*reg = value;
		if (reg != &r->enable)
			set_rates(r);
	} else {
		emupmu_package_write(msr, value);
	}
	return 0;
}

u64 emupmu_rdpmc(u32 index)
{
	guard(irqsave)();
	struct registers *r = advance();

	if (kind() == ZEN && index >= machine.general)
		return emupmu_package_rdpmc(index);
	if (index & BIT(29))
		return r->counter[GENERAL + SLOTS].value ? METRICS : 0;
	return r->counter[index & BIT(30) ? GENERAL + (u8)index % FIXED : index % GENERAL].value;
}

void emupmu_cpuid(u32 leaf, u32 subleaf, u32 *a, u32 *b, u32 *c, u32 *d)
{
	bool v6 = machine.version >= 6;

	*a = *b = *c = *d = 0;
	if (leaf == 0xa) {
		*a = machine.version | machine.general << 8 | WIDTH << 16 | 8 << 24;
		*c = BIT(machine.fixed) - 1;
		*d = machine.fixed | WIDTH << 5 | (machine.version >= 5) << 15;
	} else if (leaf == 0x23 && !subleaf) {
		*a = 3;
		*b = v6 ? 3 : 0;
	} else if (leaf == 0x23) {
		*a = kind() == CORE && v6 ? 0x3ff : 0xff;
		*b = kind() == CORE ? 0xf : v6 ? 0x77 : 0x7;
	} else if (leaf == 0x80000022) {
		/* The data fabric has 16 counters, and each of two memory controllers has 4. */
		*b = machine.general | 16 << 10 | 8 << 16;
		*c = 3;
	}
}

static u64 *put_words(u64 *to, const u64 *words, size_t size)
{
	return memcpy(to, words, size) + size;
}

#define PUT(to, ...) put_words(to, (u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }))
#define HIGH_REGISTERS(g) g->r8, g->r9, g->r10, g->r11, g->r12, g->r13, g->r14, g->r15

/* A record of format 3 or 4, with no vector registers or branches. Its data address is r15. */
static void write_pebs(struct registers *r, int counter, struct pt_regs *g)
{
	struct debug_store *ds = this_cpu_read(cpu_hw_events.ds);
	u64 *first = (u64 *)ds->pebs_index, *at = first, bit = BIT_ULL(enable_bit(counter));

	if (machine.version < 5) {
		at = PUT(at, g->flags, g->ip, g->ax, g->bx, g->cx, g->dx, g->si, g->di, g->bp,
			 g->sp, HIGH_REGISTERS(g), bit, g->r15, 0, 0, g->ip, 0, rdtsc());
	} else {
		at = PUT(at, r->pebs_groups & 3, g->ip, bit, rdtsc());
		if (r->pebs_groups & 1)
			at = PUT(at, g->r15, 0, 0, 0);
		if (r->pebs_groups & 2)
			at = PUT(at, g->flags, g->ip, g->ax, g->cx, g->dx, g->bx, g->sp, g->bp,
				 g->si, g->di, HIGH_REGISTERS(g));
		*first |= (u64)(at - first) * 8 << 48;
	}
	ds->pebs_index = (u64)at;
	r->counter[counter].value =
		ds->pebs_event_reset[counter < GENERAL ? counter : counter - GENERAL + 8];
	r->overflow &= ~bit;
	if (ds->pebs_index >= ds->pebs_interrupt_threshold)
		r->overflow |= BIT_ULL(GLOBAL_STATUS_BUFFER_OVF_BIT);
}

/* A counter that overflows while the handler runs is left for the next poll. */
static void deliver_overflows(struct registers *r, struct pt_regs *regs)
{
	for (int i = 0; i < GENERAL + FIXED; i++)
		if ((r->pending & r->pebs_enable) >> enable_bit(i) & 1)
			write_pebs(r, i, regs);
	r->pending = 0;
	if (r->overflow)
		x86_pmu.handle_irq(regs);
	r->overflow &= r->pending;
}

/* Stands in for the overflow NMI, up to POLL_NS late. */
static enum hrtimer_restart poll(struct hrtimer *timer)
{
	struct registers *r = advance();
	struct pt_regs *regs = get_irq_regs();

	if (regs)
		deliver_overflows(r, regs);
	hrtimer_forward_now(timer, POLL_NS);
	return HRTIMER_RESTART;
}

static int cpu_came(unsigned int cpu)
{
	struct hrtimer *timer = &per_cpu(registers, cpu).poll;

	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer->function = poll;
	hrtimer_start(timer, POLL_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	hrtimer_cancel(&per_cpu(registers, cpu).poll);
	return 0;
}

static u64 asked_rate;

static long look_up_rate(void *configs)
{
	u64 config = ((u64 *)configs)[0], second = ((u64 *)configs)[1];
	struct registers r = { .offcore = { second, second },
			       .latency = second,
			       .frontend = second };

	asked_rate = event_per_ms(&r, config);
	return 0;
}

/* After "CONFIG CONFIG1 CPU" is written to this parameter, it reads as that event's rate. */
static int ask_rate(const char *text, const struct kernel_param *parameter)
{
	u64 configs[2];
	unsigned int cpu;

	if (sscanf(text, "%lli %lli %u", configs, configs + 1, &cpu) != 3 || cpu >= nr_cpu_ids)
		return -EINVAL;
	return work_on_cpu_safe(cpu, look_up_rate, configs);
}
module_param_call(rate, ask_rate, param_get_ullong, &asked_rate, 0644);

static unsigned int user_reads;
module_param(user_reads, uint, 0444);

/* QEMU raises #UD for an rdpmc that CR4.PCE allows, and #GP for one that it does not. */
static int user_rdpmc(struct notifier_block *block, unsigned long why, void *data)
{
	struct die_args *trap = data;
	struct pt_regs *regs = trap->regs;
	u16 opcode;
	u64 value;

	if (why != DIE_TRAP || trap->trapnr != X86_TRAP_UD || !user_mode(regs) ||
	    copy_from_user_nofault(&opcode, (void __user *)regs->ip, 2) || opcode != 0x330f)
		return NOTIFY_DONE;
	value = emupmu_rdpmc(regs->cx);
	regs->ax = (u32)value;
	regs->dx = value >> 32;
	regs->ip += 2;
	user_reads++;
	return NOTIFY_STOP;
}

static int __init start(void)
{
	static struct notifier_block block = { .notifier_call = user_rdpmc };

	if (machine.given) {
		register_die_notifier(&block);
		cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "emupmu", cpu_came, cpu_goes);
	}
	return 0;
}
late_initcall(start);

static int __init configure(char *text)
{
	get_options(text, sizeof(machine) / sizeof(int), &machine.given);
	/* QEMU's APIC timer runs at 1 GHz. Measuring that would take a third of the boot. */
	lapic_timer_period = NSEC_PER_SEC / HZ;
	setup_force_cpu_cap(X86_FEATURE_CONSTANT_TSC);
	setup_force_cpu_cap(X86_FEATURE_NONSTOP_TSC);
	if (kind() == ZEN) {
		setup_force_cpu_cap(X86_FEATURE_PERFCTR_CORE);
		setup_force_cpu_cap(X86_FEATURE_PERFCTR_NB);
		setup_force_cpu_cap(X86_FEATURE_RAPL);
		if (machine.version >= 2)
			setup_force_cpu_cap(X86_FEATURE_PERFMON_V2);
		return 0;
	}
	setup_force_cpu_cap(X86_FEATURE_ARCH_PERFMON);
	setup_force_cpu_cap(X86_FEATURE_PDCM);
	setup_force_cpu_cap(X86_FEATURE_DTES64);
	setup_force_cpu_cap(X86_FEATURE_PEBS);
	if (machine.first_atom)
		setup_force_cpu_cap(X86_FEATURE_HYBRID_CPU);
	if (machine.leaf_23)
		setup_force_cpu_cap(X86_FEATURE_ARCH_PERFMON_EXT);
	return 0;
}
early_param("emupmu", configure);

/* Some 6.12 releases do not link with NET but no INET. Only TCP would call this. */
void __weak __reqsk_free(void *request)
{
}
