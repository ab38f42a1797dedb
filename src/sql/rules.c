/* What the user's SQL may not do. */
#include "base/text.h"
#include "sql/database.h"

static bool is_ours(const char *name)
{
	for (const struct schema_table *table = schema_tables; name && table->name; table++)
		if (text_equal_nocase(table->name, name))
			return true;
	return false;
}

const char *rules_find_refusal(int action, const char *first, const char *second)
{
	static const char *const changes_ours = "the loaded tables cannot be changed";

	switch (action) {
	case SQLITE_ATTACH:
		return "SQL can reach no file";
	case SQLITE_FUNCTION:
		return text_equal_nocase(second, "load_extension") ? "SQL can load no extension"
								   : NULL;
	case SQLITE_PRAGMA:
		return text_equal_nocase(first, "table_info") ||
				       text_equal_nocase(first, "table_xinfo")
			       ? NULL
			       : "the only pragmas are table_info and table_xinfo";
	case SQLITE_TRANSACTION:
	case SQLITE_SAVEPOINT:
	case SQLITE_CREATE_TRIGGER:
	case SQLITE_CREATE_TEMP_TRIGGER:
	case SQLITE_CREATE_VTABLE:
		return "transactions, triggers and virtual tables are not allowed";
	case SQLITE_INSERT:
	case SQLITE_UPDATE:
	case SQLITE_DELETE:
	case SQLITE_DROP_TABLE:
	case SQLITE_DROP_VIEW:
	case SQLITE_CREATE_TEMP_TABLE:
	case SQLITE_CREATE_TEMP_VIEW:
		return is_ours(first) ? changes_ours : NULL;
	case SQLITE_ALTER_TABLE:
		/* Renamed, it could hide one of ours, and we are not told the new name. */
		if (text_equal_nocase(first, "temp"))
			return "a temporary table cannot be altered";
		return is_ours(second) ? changes_ours : NULL;
	default:
		return NULL;
	}
}
