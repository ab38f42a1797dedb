#include "engine/fit.h"

#include <string.h>

/* One bit for each counter: the general ones, then 8 fixed ones, then the 8 topdown shares. */
#define FIXED(n) BIT(FIT_MAX_GENERAL + (n))
#define TOPDOWN(n) BIT(FIT_MAX_GENERAL + 8 + (n))
#define ALL_GENERAL (BIT(FIT_MAX_GENERAL) - 1)

enum {
	INTEL_INSTRUCTIONS,
	INTEL_CYCLES,
	INTEL_REF_CYCLES,
	INTEL_SLOTS
};
enum {
	ARM_CYCLES
};

/* Intel's cores have at least three fixed counters, Arm's one or two, and AMD's none. */
static bool is_intel(const struct pmu *pmu)
{
	return pmu->kind == PMU_CORE && pmu->n_fixed_counters > INTEL_REF_CYCLES;
}

bool fit_has_cycle_counter(const struct pmu *pmu)
{
	return pmu->kind == PMU_CORE && pmu->n_fixed_counters > 0;
}

static uint64_t cycle_counter(const struct pmu *pmu)
{
	if (!fit_has_cycle_counter(pmu))
		return 0;
	return is_intel(pmu) ? FIXED(INTEL_CYCLES) : FIXED(ARM_CYCLES);
}

static bool is_raw(const struct event *event)
{
	return event->attr.type >= PERF_TYPE_RAW && event->pmu->kind == PMU_CORE;
}

/* AMD has real events with these codes. The name serves for a CPU that the catalog lacks. */
static bool may_be_topdown(const struct event *event)
{
	return is_raw(event) && (is_intel(event->pmu) || strstr(event->name, "topdown-") ||
				 strstr(event->name, "slots"));
}

bool fit_is_slots(const struct event *event)
{
	return event->attr.config == FIT_SLOTS_CONFIG && may_be_topdown(event);
}

bool fit_is_topdown(const struct event *event)
{
	return (event->attr.config & ~UINT64_C(0x700)) == 0x8000 && may_be_topdown(event);
}

/* The upper half of a generic event's config names a core type. */
static bool is_generic(const struct event *event, uint32_t id)
{
	return event->attr.type == PERF_TYPE_HARDWARE && (uint32_t)event->attr.config == id;
}

static bool is_code(const struct event *event, uint64_t code)
{
	return is_raw(event) && event->attr.config == code;
}

/* The kernel puts these on fixed counters however they are spelled. */
static uint64_t architectural_choices(const struct event *event, uint64_t general)
{
	bool intel = is_intel(event->pmu);

	if (is_generic(event, PERF_COUNT_HW_CPU_CYCLES) || is_code(event, intel ? 0x3c : 0x11))
		return general | cycle_counter(event->pmu);
	if (intel && (is_generic(event, PERF_COUNT_HW_INSTRUCTIONS) || is_code(event, 0xc0)))
		return general | FIXED(INTEL_INSTRUCTIONS);
	if (intel && (is_generic(event, PERF_COUNT_HW_REF_CPU_CYCLES) || is_code(event, 0x300)))
		return FIXED(INTEL_REF_CYCLES);
	return general;
}

static uint64_t general_counters(const struct fit *fit)
{
	return BIT(fit->n_counters) - 1;
}

static uint64_t choices_of(const struct fit *fit, const struct event *event)
{
	const struct event_constraint *constraint = &event->constraint;
	uint64_t general = general_counters(fit);
	uint64_t fixed = (uint64_t)(constraint->fixed_mask & 0xff) << FIT_MAX_GENERAL;

	if (constraint->fixed_only)
		return fixed;
	if (constraint->general_mask)
		general &= constraint->general_mask;
	return fixed ? general | fixed : architectural_choices(event, general);
}

struct fit fit_on(const struct pmu *pmu, unsigned int n_general_counters)
{
	return (struct fit){ .pmu = pmu, .n_counters = MIN(n_general_counters, FIT_MAX_GENERAL) };
}

static void add_choices(struct fit *fit, uint64_t choices)
{
	fit->usable |= choices;
	if (fit->n_events < FIT_MAX_EVENTS)
		fit->choices[fit->n_events++] = choices;
	else
		fit->overflowed = true;
}

void fit_add(struct fit *fit, const struct event *event)
{
	if (fit_is_slots(event)) {
		add_choices(fit, FIXED(INTEL_SLOTS));
	} else if (fit_is_topdown(event)) {
		add_choices(fit, TOPDOWN((event->attr.config >> 8) & 7));
	} else {
		add_choices(fit, choices_of(fit, event));
		fit->has_alone |= event->constraint.alone;
	}
}

void fit_add_watchdog(struct fit *fit)
{
	add_choices(fit, general_counters(fit) | cycle_counter(fit->pmu));
}

struct matching {
	const struct fit *fit;
	uint64_t allowed;
	uint64_t taken;
	uint64_t visited;
	uint8_t holder[64];
};

/* Finds the event a counter, moving others aside if need be. It goes at most 64 deep. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool seat(struct matching *matching, unsigned int event)
{
	uint64_t choices = matching->fit->choices[event] & matching->allowed;

	while ((choices &= ~matching->visited)) {
		uint64_t vacant = choices & ~matching->taken;
		int counter = __builtin_ctzll(vacant ? vacant : choices);

		matching->visited |= BIT(counter);
		if (vacant || seat(matching, matching->holder[counter])) {
			matching->taken |= BIT(counter);
			matching->holder[counter] = (uint8_t)event;
			return true;
		}
	}
	return false;
}

/* The size of a maximum bipartite matching of events to the allowed counters. */
static unsigned int most_seated(const struct fit *fit, uint64_t allowed)
{
	struct matching matching = { .fit = fit, .allowed = allowed };
	unsigned int n = 0;

	for (unsigned int event = 0; event < fit->n_events; event++) {
		matching.visited = 0;
		n += seat(&matching, event);
	}
	return n;
}

unsigned int fit_general_needed(const struct fit *fit)
{
	return fit->n_events - most_seated(fit, ~ALL_GENERAL);
}

bool fit_holds(const struct fit *fit)
{
	if (fit->overflowed || (unsigned int)__builtin_popcountll(fit->usable) < fit->n_events)
		return false;
	if (most_seated(fit, UINT64_MAX) < fit->n_events)
		return false;
	return !fit->has_alone || fit_general_needed(fit) <= 1;
}
