#include "model/cpu_model.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

#define MAX_REPEATS 6

static const char *skip_separators(const char *text)
{
	while (*text == '-' || *text == '_' || *text == ' ')
		text++;
	return text;
}

static bool same_name(const char *a, const char *b)
{
	for (;; a++, b++) {
		a = skip_separators(a);
		b = skip_separators(b);
		if (text_lower(*a) != text_lower(*b))
			return false;
		if (!*a)
			return true;
	}
}

bool cpu_model_has_name(const struct cpu_model *model, const char *name)
{
	for (const char *const *alias = model->aliases; *alias; alias++)
		if (same_name(*alias, name))
			return true;
	return same_name(model->name, name) ||
	       (model->libpfm[0] && same_name(model->libpfm[0], name));
}

/* Compiling a pattern costs more than reading its row, and most can be ruled out by their start. */
static bool start_can_match(const char *pattern, const char *id)
{
	size_t plain = strcspn(pattern, "\\^$.[(|?*+{");
	const char *bar = strchr(pattern, '|'), *open = strchr(pattern, '(');

	if (bar && (!open || bar < open || strchr(strchr(open, ')') ?: open, '|')))
		return true;
	if (plain && pattern[plain] && strchr("?*{", pattern[plain]))
		plain--;
	for (size_t i = 0; i < plain; i++)
		if (text_lower(pattern[i]) != text_lower(id[i]))
			return false;
	return true;
}

static bool pattern_matches(const char *pattern, const char *id, bool has_stepping)
{
	regmatch_t match;
	regex_t regex;
	bool found;

	if (!start_can_match(pattern, id) || regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE))
		return false;
	found = regexec(&regex, id, 1, &match, 0) == 0 && match.rm_so == 0 &&
		(!id[match.rm_eo] || (has_stepping && id + match.rm_eo == strrchr(id, '-')));
	regfree(&regex);
	return found;
}

static bool has_stepping(const char *cpuid)
{
	unsigned int dashes = 0;

	for (; *cpuid; cpuid++)
		dashes += *cpuid == '-';
	return dashes == 3;
}

bool cpu_model_has_cpuid(const struct cpu_model *model, const char *cpuid)
{
	char midr_text[24];
	uint64_t midr;

	if (text_equal(model->arch, "arm64") && number_parse_u64(cpuid, &midr)) {
		snprintf(midr_text, sizeof(midr_text), "0x%08" PRIx64,
			 midr & ~MIDR_VARIANT_AND_REVISION);
		cpuid = midr_text;
	}
	for (const char *const *pattern = model->cpuids; *pattern; pattern++)
		if (pattern_matches(*pattern, cpuid, has_stepping(cpuid)))
			return true;
	return false;
}

/* Long or nested repeats and back-references can take regcomp() and regexec() for ever. */
static bool is_cheap(const char *pattern)
{
	unsigned int n_repeats = 0;

	for (const char *at = pattern; *at; at++) {
		if (at[0] == '\\' && at[1] >= '1' && at[1] <= '9')
			return false;
		if (*at == '{' &&
		    (at == pattern || strchr(")}*+?", at[-1]) || strspn(at + 1, TEXT_DIGITS) > 2 ||
		     strspn(at + 1 + strspn(at + 1, TEXT_DIGITS), "," TEXT_DIGITS) > 3))
			return false;
		n_repeats += *at == '+' || *at == '{';
	}
	return n_repeats <= MAX_REPEATS;
}

bool cpu_model_is_pattern(const char *pattern)
{
	regex_t regex;

	if (strlen(pattern) > CPU_MODEL_MAX_PATTERN_BYTES || !is_cheap(pattern))
		return false;
	if (regcomp(&regex, pattern, REG_EXTENDED))
		return false;
	regfree(&regex);
	return true;
}

bool cpu_model_is_name(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.");

	return length && length <= CPU_MODEL_MAX_NAME_BYTES && !name[length] && name[0] != '.';
}

const struct cpu_pmu *cpu_model_pmu(const struct cpu_model *model, const char *name)
{
	const struct cpu_pmu *family = NULL;

	for (size_t i = 0; i < model->n_pmus; i++) {
		const char *rest = text_after(name, model->pmus[i].name);

		if (rest && !*rest)
			return &model->pmus[i];
		if (rest && rest[0] == '_' && rest[1] && !rest[1 + strspn(rest + 1, TEXT_DIGITS)])
			family = &model->pmus[i];
	}
	return family;
}

const struct cpu_model *cpu_model_find(const struct cpu_model *models, size_t n_models,
				       const char *name)
{
	for (size_t i = 0; i < n_models; i++)
		if (same_name(models[i].name, name))
			return &models[i];
	for (size_t i = 0; i < n_models; i++)
		if (cpu_model_has_name(&models[i], name))
			return &models[i];
	for (size_t i = 0; i < n_models; i++)
		if (cpu_model_has_cpuid(&models[i], name))
			return &models[i];
	return NULL;
}
