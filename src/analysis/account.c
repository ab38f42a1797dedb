#include "analysis/account.h"

#include "base/text.h"
#include "model/note.h"

void account_add(struct account *account, const struct reading *reading)
{
	struct tally tally = reading_scale(reading);

	tally_add(&account->tally, &tally);
	account->used = true;
	account->opened |= count_status_has_value(reading->status) || reading->enabled_ns;
}

void account_add_note(struct account *account, const char *note)
{
	for (size_t i = 0; note && i < ACCOUNT_MAX_NOTES; i++) {
		if (!account->notes[i])
			account->notes[i] = note;
		if (account->notes[i] == note || text_equal(account->notes[i], note))
			return;
	}
}

void account_fill(const struct account *account, const struct event *event, struct arena *arena,
		  struct count *row)
{
	enum count_status common_status = row->status;
	const char *note = NULL;

	count_set_tally(row, &account->tally, event->scale);
	row->has_reading = row->has_times = account->opened;
	row->unit = event->unit;
	row->hint = account->hint;

	for (size_t i = 0; i < ACCOUNT_MAX_NOTES; i++)
		note = note_join(arena, note, account->notes[i]);
	if (!note && account->tally.n_missing)
		note = "its group did not get the counters in this span of time";
	if (count_status_has_value(row->status)) {
		row->status = count_status_worst(row->status, common_status);
		note = note_join(arena, note, row->note);
	}
	row->note = note;
}
