#include "simulate/data/sharing.h"

#include "simulate/model/mix.h"

#define ALIVE UINT64_MAX
#define FIRST_SLOTS 1024
#define MAIN_BYTES_PERCENT 1
#define KEY_BYTES offsetof(struct line_use, base)

/* The use's slot, or a free one that has been given its hash. */
static struct use_slot *find_slot(const struct sharing *sharing, const struct line_use *use)
{
	uint64_t key = use->line + (use->instruction << 24) + use->born * 31 +
		       ((uint64_t)use->callers << 13) + ((uint64_t)use->period.thread << 44) +
		       ((uint64_t)use->period.number << 34);
	uint32_t hash = (uint32_t)mix_index(key ^ key >> 29, BIT(32));

	for (size_t i = (uint64_t)hash * sharing->n_slots >> 32;;
	     i = (i + 1) & (sharing->n_slots - 1)) {
		struct use_slot *slot = &sharing->slots[i];

		if (!slot->number)
			slot->hash = hash;
		if (!slot->number ||
		    (slot->hash == hash &&
		     memcmp(&sharing->uses.items[slot->number - 1], use, KEY_BYTES) == 0))
			return slot;
	}
}

static void forget_slots(struct sharing *sharing)
{
	free(sharing->slots);
	sharing->slots = NULL;
	sharing->n_slots = 0;
}

static bool make_slots(struct sharing *sharing)
{
	size_t n_slots = FIRST_SLOTS;

	forget_slots(sharing);
	while (n_slots < 3 * sharing->uses.count)
		n_slots *= 2;
	sharing->slots = calloc(n_slots, sizeof(*sharing->slots));
	if (!sharing->slots)
		return false;
	sharing->n_slots = n_slots;
	for (uint32_t i = 0; i < sharing->uses.count; i++)
		find_slot(sharing, &sharing->uses.items[i])->number = i + 1;
	return true;
}

static void watch_block(struct sharing *sharing, uint64_t born)
{
	sharing->failed |= !hashmap_put(&sharing->deaths, born, ALIVE);
}

uint32_t sharing_find(struct sharing *sharing, const struct line_use *use)
{
	if (sharing->uses.count < sharing->n_slots / 2 || make_slots(sharing)) {
		struct use_slot *slot = find_slot(sharing, use);

		if (!slot->number && array_append(&sharing->uses, *use)) {
			slot->number = (uint32_t)sharing->uses.count;
			if (use->base)
				watch_block(sharing, use->born);
		}
		if (slot->number)
			return slot->number;
	}
	sharing->failed = true;
	return 0;
}

void sharing_end_block(struct sharing *sharing, uint64_t born, uint64_t now)
{
	uint64_t *death = hashmap_find(&sharing->deaths, born);

	if (death)
		*death = now;
}

/* Moves the blocks' ends into their uses, and goes on watching only the blocks that have none. */
static void take_deaths(struct sharing *sharing)
{
	struct hashmap deaths = sharing->deaths;

	sharing->deaths = (struct hashmap){ 0 };
	array_for_each(use, &sharing->uses) {
		const uint64_t *death = use->base ? hashmap_find(&deaths, use->born) : NULL;

		if (death)
			use->last = *death;
		if (death && *death == ALIVE)
			watch_block(sharing, use->born);
	}
	hashmap_free(&deaths);
}

/* A hash of what the uses of one `struct user` have in common. */
static uint64_t user_of(const struct line_use *use)
{
	const uint64_t key[] = { use->line, use->born, use->writes,
				 (uint64_t)use->period.thread << 32 | use->period.number };

	return hash_bytes(key, sizeof(key));
}

static void note_partial(struct sharing *sharing, const struct line_use *use)
{
	sharing->failed |= !hashmap_put(&sharing->partial, use->instruction, true);
}

/* Drops the uses of each user that has few accesses in all. */
static void drop_rare(struct sharing *sharing, bool may_grow)
{
	struct hashmap totals = { 0 };
	size_t n_kept = 0;

	forget_slots(sharing);
	array_for_each(use, &sharing->uses) {
		uint64_t user = user_of(use), *total = hashmap_find(&totals, user);

		if (total)
			*total += use->count;
		else
			sharing->failed |= !hashmap_put(&totals, user, use->count);
	}
	array_for_each(use, &sharing->uses) {
		const uint64_t *total = hashmap_find(&totals, user_of(use));

		if (total && *total >= DATA_SHARING_MIN_ACCESSES)
			sharing->uses.items[n_kept++] = *use;
		else if (may_grow && !lineage_has_ended(&sharing->lineage, use->period))
			note_partial(sharing, use);
	}
	sharing->uses.count = n_kept;
	hashmap_free(&totals);
}

static void keep_at_least(struct sharing *sharing, uint64_t count)
{
	size_t n_kept = 0;

	array_for_each(use, &sharing->uses) {
		if (use->count >= count)
			sharing->uses.items[n_kept++] = *use;
		else
			note_partial(sharing, use);
	}
	sharing->uses.count = n_kept;
}

void sharing_make_room(struct sharing *sharing)
{
	drop_rare(sharing, true);
	for (uint64_t count = 2; sharing->uses.count > SHARING_MAX_USES / 2; count *= 2)
		keep_at_least(sharing, count);
	take_deaths(sharing);
}

struct used_bytes {
	uint64_t all;
	uint64_t main; /* those that get at least MAIN_BYTES_PERCENT of a user's accesses */
};

/* The writes, or the reads, of one line of one object in one period. They have the same rivals. */
struct user {
	struct line_use *uses;
	size_t n_uses;
	struct period period;
	uint64_t born;
	uint64_t last;
	struct used_bytes bytes;
	struct used_bytes rival_bytes; /* of all the users that it conflicts with */
};

struct users {
	ARRAY_MEMBERS(struct user);
};

/* By line, and then by user, in the order of their objects' births. */
static int compare_uses(const void *a, const void *b)
{
	const struct line_use *x = a, *y = b;

	return COMPARE(x->line, y->line)			     ?: COMPARE(x->writes, y->writes)
	       ?: COMPARE(x->born, y->born)		     ?: COMPARE(x->period.thread, y->period.thread)
	       ?: COMPARE(x->period.number, y->period.number);
}

static bool add_use(struct users *users, struct line_use *use)
{
	struct user *user;

	if ((!users->count || compare_uses(users->items[users->count - 1].uses, use) != 0) &&
	    !array_append(users, (struct user){ use, .period = use->period, .born = use->born }))
		return false;
	user = &users->items[users->count - 1];
	user->n_uses++;
	user->last = MAX(user->last, use->last);
	user->bytes.all |= use->bytes;
	return true;
}

static void find_main_bytes(struct users *users)
{
	array_for_each(user, users) {
		uint64_t counts[64] = { 0 }, total = 0;

		for (const struct line_use *use = user->uses; use < user->uses + user->n_uses;
		     use++) {
			total += use->count;
			for (uint64_t left = use->bytes; left; left &= left - 1)
				counts[__builtin_ctzll(left)] += use->count;
		}
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			if (counts[i] * 100 >= total * MAIN_BYTES_PERCENT)
				user->bytes.main |= BIT(i);
	}
}

static bool adds_bytes(const struct user *user, const struct user *rival)
{
	return rival->bytes.all & ~user->rival_bytes.all ||
	       rival->bytes.main & ~user->rival_bytes.main;
}

static void add_rival(struct user *user, const struct user *rival)
{
	user->rival_bytes.all |= rival->bytes.all;
	user->rival_bytes.main |= rival->bytes.main;
}

/*
 * Pairs each elder with the others whose objects were born during the life of its own. Memory that
 * was freed and given out again is not the same data.
 */
static void find_rivals(const struct lineage *lineage, struct users *elders, struct users *others)
{
	size_t first = 0;

	array_for_each(elder, elders) {
		while (first < others->count && others->items[first].born < elder->born)
			first++;
		for (size_t i = first; i < others->count && others->items[i].born <= elder->last;
		     i++) {
			struct user *other = &others->items[i];

			if ((adds_bytes(elder, other) || adds_bytes(other, elder)) &&
			    lineage_may_overlap(lineage, elder->period, other->period)) {
				add_rival(elder, other);
				add_rival(other, elder);
			}
		}
	}
}

/* A rival's stray access to the user's main bytes must not make all their accesses true sharing. */
static uint64_t truly_shared_bytes(const struct user *user)
{
	return user->rival_bytes.main | (user->rival_bytes.all & ~user->bytes.main);
}

/* Also empties the list. */
static void take_shared(struct sharing *sharing, struct users *users)
{
	array_for_each(user, users) {
		for (size_t i = 0; user->rival_bytes.all && i < user->n_uses; i++) {
			struct line_use use = user->uses[i];

			use.is_true = use.bytes & truly_shared_bytes(user);
			use.is_partial = sharing_is_partial(sharing, use.instruction);
			sharing->failed |= !array_append(&sharing->shared, use);
		}
	}
	users->count = 0;
}

void sharing_conclude(struct sharing *sharing)
{
	struct users writers = { 0 }, readers = { 0 };

	drop_rare(sharing, false);
	take_deaths(sharing);
	array_sort(&sharing->uses, compare_uses);
	for (size_t i = 0; i < sharing->uses.count; i++) {
		struct line_use *use = &sharing->uses.items[i];

		sharing->failed |= !add_use(use->writes ? &writers : &readers, use);
		if (i + 1 < sharing->uses.count && use[1].line == use->line)
			continue;
		find_main_bytes(&writers);
		find_main_bytes(&readers);
		find_rivals(&sharing->lineage, &writers, &writers);
		find_rivals(&sharing->lineage, &writers, &readers);
		find_rivals(&sharing->lineage, &readers, &writers);
		take_shared(sharing, &writers);
		take_shared(sharing, &readers);
	}
	sharing->uses.count = 0;
	array_free(&writers);
	array_free(&readers);
}

void sharing_free(struct sharing *sharing)
{
	lineage_free(&sharing->lineage);
	array_free(&sharing->uses);
	array_free(&sharing->shared);
	hashmap_free(&sharing->deaths);
	hashmap_free(&sharing->partial);
	forget_slots(sharing);
}
