#include "base/nearest.h"

#include <stdio.h>

#include "base/text.h"

#define TOO_FAR UINT32_MAX

static char fold(char c)
{
	if (c == '_' || c == '.' || c == ':')
		return '-';
	return text_lower(c);
}

/* Insertions, deletions, changes and swaps of neighbours; TOO_FAR once past `limit`. */
static unsigned int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length,
				  unsigned int limit)
{
	unsigned int rows[3][NEAREST_NAME_SIZE];

	if (MAX(a_length, b_length) - MIN(a_length, b_length) > limit)
		return TOO_FAR;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = (unsigned int)j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i + 2) % 3];
		unsigned int *two_above = rows[(i + 1) % 3], least = (unsigned int)i;

		row[0] = least;
		for (size_t j = 1; j <= b_length; j++) {
			unsigned int cost = above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));

			cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				cost = MIN(cost, two_above[j - 2] + 1);
			row[j] = cost;
			least = MIN(least, cost);
		}
		if (least > limit)
			return TOO_FAR;
	}
	return rows[a_length % 3][b_length] <= limit ? rows[a_length % 3][b_length] : TOO_FAR;
}

static unsigned int distance_to(const char *wanted, const char *name)
{
	size_t length = strlen(wanted), name_length = strlen(name);
	unsigned int limit = (unsigned int)MIN(1 + length / 4, 5), distance;

	if (length >= NEAREST_NAME_SIZE || name_length >= NEAREST_NAME_SIZE)
		return TOO_FAR;
	distance = edit_distance(wanted, length, name, name_length, limit);

	/* A name that only goes on further ranks after all the real typos. */
	if (distance == TOO_FAR && length >= 3 && text_find_nocase(name, wanted))
		return limit + 1 + (unsigned int)(name_length - length);
	return distance;
}

bool nearest_is_typo(const char *typed, const char *name)
{
	size_t length = strlen(typed), name_length = strlen(name);

	return MAX(length, name_length) < NEAREST_NAME_SIZE &&
	       edit_distance(typed, length, name, name_length, name_length <= 8 ? 1 : 2) != TOO_FAR;
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	unsigned int distance = distance_to(nearest->wanted, name);
	size_t place = 0;

	if (distance == TOO_FAR)
		return;
	for (; place < nearest->count && nearest->best[place].distance <= distance; place++)
		if (text_equal_nocase(nearest->best[place].name, name))
			return;
	if (place == NEAREST_NAMES)
		return;
	nearest->count = MIN(nearest->count + 1, NEAREST_NAMES);
	for (size_t i = nearest->count - 1; i > place; i--)
		nearest->best[i] = nearest->best[i - 1];
	snprintf(nearest->best[place].name, NEAREST_NAME_SIZE, "%s", name);
	nearest->best[place].distance = distance;
}

bool nearest_hint(const struct nearest *nearest, struct pmuinfo_error *err)
{
	size_t count = nearest->count;

	/* Beside a near hit, a far one is noise. */
	while (count > 1 && nearest->best[count - 1].distance > nearest->best[0].distance * 2 + 1)
		count--;
	if (count == 1)
		error_hint(err, "did you mean '%s'?", nearest->best[0].name);
	else if (count == 2)
		error_hint(err, "did you mean '%s' or '%s'?", nearest->best[0].name,
			   nearest->best[1].name);
	else if (count == 3)
		error_hint(err, "did you mean '%s', '%s' or '%s'?", nearest->best[0].name,
			   nearest->best[1].name, nearest->best[2].name);
	return count > 0;
}
