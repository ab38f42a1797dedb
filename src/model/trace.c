#include "model/trace.h"

#include <math.h>

#include "base/number.h"

struct slice_arg slice_arg_of_json(const char *key, const char *text, bool is_string)
{
	struct slice_arg arg = { .key = key };

	if (!is_string && (*text == 't' || *text == 'f' || *text == 'n')) {
		arg.type = *text == 'n' ? ARG_NULL : ARG_BOOL;
		arg.integer = *text == 't';
	} else if (!is_string && number_parse_i64(text, &arg.integer)) {
		arg.type = ARG_INT;
	} else if (!is_string && number_parse_u64(text, &arg.natural)) {
		arg.type = ARG_UINT;
	} else if (!is_string && number_parse_real(text, &arg.real)) {
		arg.type = ARG_REAL;
	} else {
		arg.type = ARG_TEXT;
		arg.text = text;
	}
	return arg;
}

bool counter_value_of_arg(const struct slice_arg *arg, struct counter_value *value)
{
	value->is_real = true;
	switch (arg->type) {
	case ARG_INT:
		value->is_real = false;
		value->whole = arg->integer;
		return true;
	case ARG_UINT:
		value->real = (double)arg->natural;
		return true;
	case ARG_REAL:
		value->real = arg->real;
		return isfinite(arg->real);
	case ARG_TEXT:
		return number_parse_real(arg->text, &value->real);
	default:
		return false;
	}
}

const char *log_level_name(enum log_level level)
{
	static const char *const names[] = {
		[LOG_LEVEL_INFO] = "info",
		[LOG_LEVEL_WARNING] = "warning",
		[LOG_LEVEL_ERROR] = "error",
	};

	return names[level];
}
