/* The format is the "Callgrind Format Specification" of Valgrind's manual. */
#include "simulate/dump.h"

#include "base/hashmap.h"
#include "base/text.h"

static const char *const cost_names[N_COSTS] = {
	"Ir", "Dr", "Dw", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw", "Bc", "Bcm", "Bi", "Bim",
};

/* Each kind of name has its own numbers. */
enum name_kind {
	NAME_OBJECT,
	NAME_FILE,
	NAME_FUNCTION,
	N_NAME_KINDS,
};

struct walk {
	const struct dump *dump;
	struct hashmap names[N_NAME_KINDS]; /* to offsets in the body */
	struct dump_line place;
	const char *function_file; /* place.file differs from it in inlined code */
	struct costs sum;
};

static bool take_number(const char **text, uint64_t *out)
{
	const char *digit = *text + strspn(*text, " ");

	if (!text_is_digit(*digit))
		return false;
	for (*out = 0; text_is_digit(*digit); digit++)
		if (mul_overflows(*out, 10, out) || add_overflows(*out, *digit - '0', out))
			return false;
	*text = digit;
	return true;
}

/* Zeros at the end of a line are left out. */
static bool parse_costs(const struct dump *dump, const char *text, struct costs *out)
{
	*out = (struct costs){ 0 };
	for (size_t i = 0; i < N_COSTS; i++)
		if (!take_number(&text, &out->of[dump->columns[i]]))
			break;
	text += strspn(text, " ");
	return *text == '\n' || *text == '\0';
}

static bool parse_columns(const char *text, struct dump *dump)
{
	uint64_t seen = 0;

	for (size_t column = 0; column < N_COSTS; column++) {
		size_t length, cost = 0;

		text += strspn(text, " ");
		length = strcspn(text, " \n");
		while (cost < N_COSTS && (strncmp(text, cost_names[cost], length) != 0 ||
					  cost_names[cost][length] != '\0'))
			cost++;
		dump->columns[column] = cost;
		seen |= BIT(cost);
		text += length;
	}
	return seen == BIT(N_COSTS) - 1;
}

/* The last, since the command line that heads the file can hold any text. */
static char *after_last(char *text, const char *key)
{
	char *found = NULL;

	while ((text = strstr(text, key))) {
		text += strlen(key);
		found = text;
	}
	return found;
}

static enum dump_cause parse_cause(const char *trigger)
{
	const char *function = text_after(trigger, "--dump-before=");

	if (!function)
		return text_after(trigger, "Program termination") ? DUMP_AT_EXIT : DUMP_PERIODIC;
	return memmem(function, strcspn(function, "\n"), "exec", 4) ? DUMP_BEFORE_EXEC
								    : DUMP_BEFORE_FORK;
}

bool dump_parse(char *text, struct dump *out)
{
	char *head = after_last(text, "\ndesc: Timerange: Basic block ");
	const char *range = head, *trigger, *totals;

	if (!head || !take_number(&range, &out->first_block) ||
	    !(range = text_after(range, " - ")) || !take_number(&range, &out->last_block))
		return false;
	trigger = text_after(range, "\ndesc: Trigger: ");
	out->body = after_last(head, "\nevents:");
	totals = after_last(head, "\ntotals:");
	if (!trigger || !out->body || !totals || !strchr(totals, '\n'))
		return false;
	out->cause = parse_cause(trigger);
	return parse_columns(out->body, out) && parse_costs(out, totals, &out->totals);
}

/* "(7) name" defines a number, and "(7)" uses it. *out is NULL for an unknown name. */
static bool take_name(struct walk *walk, enum name_kind kind, const char *text, const char **out)
{
	const char *rest = text_after(text, "(");
	const uint64_t *offset;
	uint64_t number;

	if (rest && take_number(&rest, &number) && *rest == ')') {
		if (rest[1] == ' ' && !hashmap_put(&walk->names[kind], number,
						   (uint64_t)(rest + 2 - walk->dump->body)))
			return false;
		offset = hashmap_find(&walk->names[kind], number);
		text = offset ? walk->dump->body + *offset : NULL;
	}
	*out = text_equal(text, "???") ? NULL : text;
	return true;
}

/* False if out of memory. */
static bool take_setting(struct walk *walk, const char *line)
{
	const char *value, *callee;

	if ((value = text_after(line, "ob=")))
		return take_name(walk, NAME_OBJECT, value, &walk->place.object);
	if ((value = text_after(line, "fi=")) || (value = text_after(line, "fe=")))
		return take_name(walk, NAME_FILE, value, &walk->place.file);
	if ((value = text_after(line, "fl=")))
		return take_name(walk, NAME_FILE, value, &walk->function_file);
	if ((value = text_after(line, "fn="))) {
		walk->place.file = walk->function_file;
		return take_name(walk, NAME_FUNCTION, value, &walk->place.function);
	}
	/* Callees matter only for the numbers that they define. */
	if ((value = text_after(line, "cob=")))
		return take_name(walk, NAME_OBJECT, value, &callee);
	if ((value = text_after(line, "cfi=")) || (value = text_after(line, "cfl=")))
		return take_name(walk, NAME_FILE, value, &callee);
	if ((value = text_after(line, "cfn=")))
		return take_name(walk, NAME_FUNCTION, value, &callee);
	return true;
}

static bool take_costs(struct walk *walk, const char *line)
{
	if (!take_number(&line, &walk->place.line) ||
	    !parse_costs(walk->dump, line, &walk->place.costs))
		return false;
	for (size_t i = 0; i < N_COSTS; i++)
		walk->sum.of[i] += walk->place.costs.of[i];
	return true;
}

enum pmuinfo_status dump_walk(struct dump *dump, dump_line_fn *visit, void *context,
			      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct walk walk = { .dump = dump };
	char *rest = dump->body;

	for (const char *line; !status && (line = strsep(&rest, "\n"));) {
		if (text_after(line, "calls="))
			strsep(&rest, "\n"); /* the call's inclusive cost */
		else if (take_costs(&walk, line))
			visit(context, &walk.place);
		else if (!take_setting(&walk, line))
			status = error_no_memory(err);
	}
	for (size_t i = 0; i < N_NAME_KINDS; i++)
		hashmap_free(&walk.names[i]);
	if (!status && memcmp(&walk.sum, &dump->totals, sizeof(walk.sum)) != 0)
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "the lines of Valgrind's dump do not add up to its totals");
	return status;
}
