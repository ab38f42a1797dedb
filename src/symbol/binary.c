#include "symbol/binary.h"

#include "symbol/debug_sections.h"
#include "symbol/elf_symbols.h"

struct binary {
	struct elf_file *file;
	struct finder *finder;
	const char *root;
	const char *path;
	struct arena arena;

	bool sought_debug;
	struct elf_file *debug;
	bool loaded_symbols;
	struct symtab symbols;
	bool opened_dwarf;
	struct symbol_index inflated;
	Dwarf *dwarf;
	struct source *source;
	bool opened_eh_frame;
	Dwarf_CFI *eh_frame;
	bool listed_sections;
	ARRAY(struct elf_section) sections;
	struct variables *variables;
};

struct binary *binary_new(struct elf_file *file, struct finder *finder, const char *root,
			  const char *path)
{
	struct binary *binary = calloc(1, sizeof(*binary));

	if (!binary) {
		elf_file_free(file);
		return NULL;
	}
	binary->file = file;
	binary->finder = finder;
	binary->root = arena_strdup(&binary->arena, root);
	binary->path = arena_strdup(&binary->arena, path);
	if (binary_failed(binary)) {
		binary_free(binary);
		return NULL;
	}
	return binary;
}

void binary_free(struct binary *binary)
{
	if (!binary)
		return;
	variables_free(binary->variables);
	array_free(&binary->sections);
	dwarf_cfi_end(binary->eh_frame);
	source_free(binary->source);
	dwarf_end(binary->dwarf);
	symtab_free(&binary->symbols);
	elf_file_free(binary->debug);
	elf_file_free(binary->file);
	symbol_index_unmap(&binary->inflated);
	arena_free(&binary->arena);
	free(binary);
}

const struct elf_file *binary_file(const struct binary *binary)
{
	return binary->file;
}

bool binary_failed(const struct binary *binary)
{
	return binary->arena.failed || binary->finder->arena.failed;
}

/* The separate debug file if there is one, else the binary itself. */
static struct elf_file *fullest_file(struct binary *binary)
{
	if (!binary->sought_debug)
		binary->debug =
			finder_find_debug(binary->finder, binary->file, binary->root, binary->path);
	binary->sought_debug = true;
	return binary->debug ? binary->debug : binary->file;
}

static Dwarf *open_dwarf(struct binary *binary)
{
	if (!binary->opened_dwarf &&
	    !debug_sections_open(fullest_file(binary), &binary->inflated, &binary->dwarf))
		binary->arena.failed = true;
	binary->opened_dwarf = true;
	return binary->dwarf;
}

static const struct symtab *load_symbols(struct binary *binary)
{
	if (!binary->loaded_symbols &&
	    !elf_symbols_load(binary->file, fullest_file(binary), &binary->arena, &binary->symbols))
		binary->arena.failed = true;
	binary->loaded_symbols = true;
	return &binary->symbols;
}

static struct source *open_source(struct binary *binary)
{
	if (!binary->source && open_dwarf(binary) && !(binary->source = source_new(binary->dwarf)))
		binary->arena.failed = true;
	return binary->source;
}

void binary_describe(struct binary *binary, uint64_t address, bool use_dwarf,
		     struct source_lines *out)
{
	const struct symbol *symbol = symtab_find(load_symbols(binary), address);

	out->count = 0;
	if (use_dwarf && open_source(binary) && !source_find(binary->source, address, out))
		binary->arena.failed = true;
	source_lines_set_symbol(out, symbol ? symbol->name : NULL);
}

const struct cfi_rule *binary_find_rule(struct binary *binary, uint64_t address)
{
	const struct elf_file *fullest;
	const struct cfi_rule *rule;

	if (!binary->opened_eh_frame && elf_file_has_code(binary->file))
		binary->eh_frame = dwarf_getcfi_elf(binary->file->elf);
	binary->opened_eh_frame = true;
	rule = cfi_rule_at(binary->eh_frame, address, &binary->arena);
	if (rule)
		return rule;

	fullest = fullest_file(binary);
	if (!elf_file_section(fullest, ".debug_frame", NULL) &&
	    !elf_file_section(fullest, ".zdebug_frame", NULL))
		return NULL;
	return cfi_rule_at(dwarf_getcfi(open_dwarf(binary)), address, &binary->arena);
}

void binary_find_scopes(struct binary *binary, uint64_t address, struct source_scopes *out)
{
	out->count = 0;
	if (open_source(binary) && !source_find_scopes(binary->source, address, out))
		binary->arena.failed = true;
}

const struct elf_section *binary_find_section(struct binary *binary, uint64_t address)
{
	struct elf_section next;
	Elf_Scn *position = NULL;

	while (!binary->listed_sections && elf_file_next_section(binary->file, &position, &next))
		binary->arena.failed |= !array_append(&binary->sections, next);
	binary->listed_sections = true;
	array_for_each(section, &binary->sections)
		if (section->start <= address && address < section->end)
			return section;
	return NULL;
}

struct variable binary_find_variable(struct binary *binary, uint64_t address)
{
	if (!binary->variables)
		binary->variables = variables_new(binary->file, fullest_file(binary),
						  open_dwarf(binary), &binary->arena);
	return binary->variables ? variables_find(binary->variables, address)
				 : (struct variable){ 0 };
}
