#include "format/systemview/event.h"

#include "base/text.h"

#define LONG_TEXT 0xff
#define MAX_WIDTH 99

#define FIELDS(...) ((const struct sysview_field[]){ __VA_ARGS__, { 0 } })
#define SYSTEM(name, json_name, ...)                                      \
	{                                                                 \
		name, SYSVIEW_KIND_SYSTEM, FIELDS(__VA_ARGS__), json_name \
	}

/* The names are those that ESP-IDF's tools print, and that its viewers expect. */
static const struct sysview_layout system_layouts[SYSVIEW_FIRST_OS_ID] = {
	SYSTEM("svNop", "SYS_NOP", { 0 }),
	SYSTEM("svOverflow", "SYS_OVERFLOW", { "drop_cnt" }),
	SYSTEM("svIsrEnter", "SYS_ISR_ENTER", { "irq_num" }),
	SYSTEM("svIsrExit", "SYS_ISR_EXIT", { 0 }),
	SYSTEM("svTaskStartExec", "SYS_TASK_START_EXEC", { "tid" }),
	SYSTEM("svTaskStopExec", "SYS_TASK_STOP_EXEC", { 0 }),
	SYSTEM("svTaskStartReady", "SYS_TASK_START_READY", { "tid" }),
	SYSTEM("svTaskStopReady", "SYS_TASK_STOP_READY", { "tid" }, { "cause" }),
	SYSTEM("svTaskCreate", "SYS_TASK_CREATE", { "tid" }),
	SYSTEM("svTaskInfo", "SYS_TASK_INFO", { "tid" }, { "prio" }, { "name", SYSVIEW_TEXT }),
	SYSTEM("svTraceStart", "SYS_TRACE_START", { 0 }),
	SYSTEM("svTraceStop", "SYS_TRACE_STOP", { 0 }),
	SYSTEM("svSysTimeCycles", "SYS_SYSTIME_CYCLES", { "cycles" }),
	SYSTEM("svSysTimeUs", "SYS_SYSTIME_US", { "time", SYSVIEW_U64 }),
	SYSTEM("svSysDesc", "SYS_SYSDESC", { "desc", SYSVIEW_TEXT }),
	SYSTEM("svUserStart", "SYS_USER_START", { "user_id" }),
	SYSTEM("svUserStop", "SYS_USER_STOP", { "user_id" }),
	SYSTEM("svIdle", "SYS_IDLE", { 0 }),
	SYSTEM("svExitIsrToScheduler", "SYS_ISR_TO_SCHEDULER", { 0 }),
	SYSTEM("svTimerEnter", "SYS_TIMER_ENTER", { "tim_id" }),
	SYSTEM("svTimerExit", "SYS_TIMER_EXIT", { 0 }),
	SYSTEM("svStackInfo", "SYS_STACK_INFO", { "tid" }, { "base" }, { "sz" }, { "unused" }),
	SYSTEM("svModuleDesc", "SYS_MODULEDESC", { "mod_id" }, { "evt_off" },
	       { "desc", SYSVIEW_TEXT }),
	SYSTEM("svDataSample", "SYS_DATA_SAMPLE", { "sample_id" }, { "value" }),
	SYSTEM("svInit", "SYS_INIT", { "sys_freq" }, { "cpu_freq" }, { "ram_base" },
	       { "id_shift" }),
	SYSTEM("svNameResource", "SYS_NAME_RESOURCE", { "res_id" }, { "name", SYSVIEW_TEXT }),
	{ "svPrint", SYSVIEW_KIND_LOG,
	  FIELDS({ "msg", SYSVIEW_TEXT }, { "lvl" }, { "unused" },
		 { "args", SYSVIEW_OPTIONAL_LIST }),
	  "SYS_PRINT_FORMATTED" },
	SYSTEM("svNumModules", "SYS_NUMMODULES", { "mod_cnt" }),
	SYSTEM("svEndCall", NULL, { "evt_id" }, { "result", SYSVIEW_OPTIONAL_LIST }),
	SYSTEM("svTaskTerminate", NULL, { "tid" }),
	{ "SysViewEvent", SYSVIEW_KIND_UNKNOWN, FIELDS({ 0 }) },
	SYSTEM("svExtended", NULL, { "sub_id" }),
};

const struct sysview_layout *sysview_system_layout(uint32_t id)
{
	return &system_layouts[id];
}

static struct cursor take_text(struct cursor *payload)
{
	size_t size = cursor_u8(payload);

	if (size == LONG_TEXT)
		size = __builtin_bswap16(cursor_u16(payload));
	return cursor_split(payload, size);
}

static struct cursor take_list(struct cursor *payload)
{
	struct cursor start = *payload;

	while (cursor_left(payload))
		sysview_u32(payload);
	return cursor_split(&start, cursor_left(&start));
}

bool sysview_next_param(struct sysview_params *params, struct sysview_param *out)
{
	const struct sysview_field *field = params->field;
	struct cursor *payload = &params->payload;

	if (!field->name || (field->coding == SYSVIEW_OPTIONAL_LIST && !cursor_left(payload)))
		return false;
	out->field = params->field++;
	if (field->coding == SYSVIEW_U32 || field->coding == SYSVIEW_U64)
		out->number = sysview_u32(payload);
	else
		out->bytes =
			field->coding == SYSVIEW_TEXT ? take_text(payload) : take_list(payload);
	if (field->coding == SYSVIEW_U64)
		out->number |= (uint64_t)sysview_u32(payload) << 32;
	return !payload->failed;
}

void sysview_add_name(struct buffer *out, const struct sysview_event *event)
{
	if (event->layout->name)
		buffer_add_text(out, event->layout->name);
	else
		buffer_printf(out, "os_event_%u", event->id);
}

/* Fills in the conversion that starts at a '%', and returns what follows; NULL if it is none. */
static const char *add_conversion(struct buffer *out, const char *text, const char *end,
				  struct cursor *args)
{
	bool zeros = ++text < end && *text == '0';
	int width = 0;
	uint32_t value;

	for (; text < end && text_is_digit(*text); text++)
		width = MIN(width * 10 + (*text - '0'), MAX_WIDTH);
	if (text < end && *text == 'l')
		text++;
	if (text == end || !*text || !strchr("%cdiuxXp", *text))
		return NULL;
	if (*text != '%' && !cursor_left(args))
		return NULL;
	value = *text == '%' ? '%' : sysview_u32(args);
	if (*text == '%' || *text == 'c')
		buffer_add_char(out, (char)value);
	else if (*text == 'd' || *text == 'i')
		buffer_printf(out, zeros ? "%0*d" : "%*d", width, (int32_t)value);
	else if (*text == 'u')
		buffer_printf(out, zeros ? "%0*u" : "%*u", width, value);
	else if (*text == 'X')
		buffer_printf(out, zeros ? "%0*X" : "%*X", width, value);
	else
		buffer_printf(out, zeros ? "%0*x" : "%*x", width, value);
	return text + 1;
}

void sysview_add_message(struct buffer *out, const struct sysview_event *event)
{
	const char *text = sysview_text(event), *end = text + event->text_size;
	struct cursor args = sysview_list(event);

	/* Without arguments, the sender has formatted it. */
	if (!cursor_left(&args)) {
		buffer_add(out, text, event->text_size);
		return;
	}
	while (text < end) {
		const char *next = *text == '%' ? add_conversion(out, text, end, &args) : NULL;

		if (!next)
			buffer_add_char(out, *text);
		text = next ? next : text + 1;
	}
}
