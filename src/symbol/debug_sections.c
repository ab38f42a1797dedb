#include "symbol/debug_sections.h"

#include <errno.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "base/text.h"
#include "host/io/index_folder.h"

/* Less than this inflates within a millisecond. */
#define MIN_COMPRESSED_BYTES (64 * KIB)

struct compressed {
	Elf_Scn *sections[SYMBOL_INDEX_MAX_PARTS];
	size_t count;
	uint64_t size_bytes;
	uint64_t key;
};

/* False unless the file has some, and they are worth keeping. */
static bool list_compressed(const struct elf_file *file, struct compressed *out)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names) != 0)
		return false;
	while (out->count < ARRAY_SIZE(out->sections) &&
	       (section = elf_nextscn(file->elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_COMPRESSED) ||
		    !text_after(text_or_empty(elf_strptr(file->elf, names, header.sh_name)),
				".debug_"))
			continue;
		out->sections[out->count++] = section;
		out->size_bytes = add_saturating(out->size_bytes, header.sh_size);
	}
	return out->size_bytes >= MIN_COMPRESSED_BYTES &&
	       out->size_bytes <= SYMBOL_INDEX_MAX_FILE_BYTES;
}

/* From the bytes themselves: dwz and objcopy change a debug file, and leave its build id. */
static bool take_key(const struct elf_file *file, struct compressed *compressed)
{
	uint8_t piece[32 * KIB];
	GElf_Shdr header;

	for (size_t i = 0; i < compressed->count; i++) {
		if (!gelf_getshdr(compressed->sections[i], &header))
			return false;
		for (uint64_t done = 0; done < header.sh_size; done += sizeof(piece)) {
			size_t size = (size_t)MIN(header.sh_size - done, sizeof(piece));

			if (pread(file->fd, piece, size, (off_t)(header.sh_offset + done)) !=
			    (ssize_t)size)
				return false;
			compressed->key =
				hash_u64(compressed->key + size) ^ index_hash(piece, size);
		}
	}
	return true;
}

/*
 * libelf is told that the section is empty, so that it reads nothing, and its descriptors are then
 * filled. Older versions of libdw ask for the translated one, and newer ones for the raw one.
 */
static void replace_content(Elf_Scn *section, struct cursor content)
{
	Elf_Data *raw, *translated;
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return;
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header.sh_size = 0;
	if (!gelf_update_shdr(section, &header))
		return;
	raw = elf_rawdata(section, NULL);
	translated = elf_getdata(section, NULL);
	if (!raw || !translated)
		return;
	raw->d_buf = translated->d_buf = (void *)content.data;
	raw->d_size = translated->d_size = content.size;
}

static bool recall(struct symbol_index *index, const struct compressed *compressed)
{
	if (!symbol_index_map(compressed->key, index) || index->n_parts != compressed->count)
		return false;
	for (size_t i = 0; i < index->n_parts; i++)
		replace_content(compressed->sections[i], index->parts[i]);
	return true;
}

/*
 * False if out of memory. libdw would pass over such a section in silence, and inlined code would
 * then count for its caller. A damaged section is left to libdw.
 */
static bool inflate_sections(const struct compressed *compressed, struct symbol_index *out)
{
	for (size_t i = 0; i < compressed->count; i++) {
		Elf_Scn *section = compressed->sections[i];
		Elf_Data *data;

		errno = 0;
		data = elf_compress(section, 0, 0) > 0 ? elf_rawdata(section, NULL) : NULL;
		if (data && data->d_buf)
			out->parts[out->n_parts++] = cursor_native(data->d_buf, data->d_size);
		else if (errno == ENOMEM)
			return false;
	}
	return true;
}

bool debug_sections_open(const struct elf_file *file, struct symbol_index *index, Dwarf **out)
{
	struct compressed compressed = { 0 };
	struct symbol_index inflated = { 0 };
	bool uses_index = list_compressed(file, &compressed) && symbol_index_is_on() &&
			  take_key(file, &compressed);

	if (!uses_index || !recall(index, &compressed)) {
		if (!inflate_sections(&compressed, &inflated))
			return false;
		if (uses_index && inflated.n_parts == compressed.count &&
		    !elf_file_was_rewritten(file))
			symbol_index_write(compressed.key, &inflated);
	}
	*out = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return true;
}
