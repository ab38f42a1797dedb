#include "agent/binaries.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_NOTES_BYTES (4 * KIB)

/* The agent is built for little-endian 64-bit machines, as are the binaries that it can tell. */
static struct build_id read_build_id(int fd)
{
	struct build_id id = { 0 };
	Elf64_Ehdr header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
		return id;
	for (size_t i = 0; !id.size && i < header.e_phnum; i++) {
		uint8_t notes[MAX_NOTES_BYTES];
		Elf64_Phdr segment;
		ssize_t size;

		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(header.e_phoff + i * sizeof(segment))) != sizeof(segment))
			break;
		if (segment.p_type != PT_NOTE)
			continue;
		size = pread(fd, notes, MIN(segment.p_filesz, sizeof(notes)),
			     (off_t)segment.p_offset);
		id = build_id_from_notes(cursor_native(notes, (size_t)MAX(size, 0)));
	}
	return id;
}

/* Every 64-bit process has the same. */
static int open_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds an address. */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0 &&
	    write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) > 0)
		return fd;
	if (fd >= 0)
		close(fd);
	return -ENOENT;
}

/* -ESTALE if another file is there now. */
static int open_if_mapped(const char *path, const struct mapping *mapping)
{
	struct build_id id;
	struct stat info;
	int fd;

	/* Opening a device could have effects. */
	if (stat(path, &info))
		return -errno;
	if (!S_ISREG(info.st_mode))
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return -errno;
	id = read_build_id(fd);
	if (mapping->build_id.size && id.size ? build_id_equal(&id, &mapping->build_id)
					      : mapping_may_be_of(mapping, &info))
		return fd;
	close(fd);
	return -ESTALE;
}

/* It may be in another mount namespace, or be deleted while its process runs on. */
static int open_mapped(const struct mapping *mapping)
{
	char paths[3][PATH_MAX + 32];
	int fd;

	if (text_equal(mapping->path, "[vdso]") && mapping->start > UINT32_MAX)
		return open_vdso();
	if (mapping->path[0] != '/' || text_after(mapping->path, "//"))
		return -ENOENT;
	fd = open_if_mapped(mapping->path, mapping);
	if (fd >= 0 || (!mapping->inode && !mapping->build_id.size))
		return fd;
	snprintf(paths[0], sizeof(paths[0]), "/proc/%d/root%s", mapping->pid, mapping->path);
	snprintf(paths[1], sizeof(paths[1]), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
		 mapping->pid, mapping->start, mapping->start + mapping->size);
	snprintf(paths[2], sizeof(paths[2]), "/proc/%d/exe", mapping->pid);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int other = open_if_mapped(paths[i], mapping);

		if (other >= 0)
			return other;
	}
	return fd;
}

struct build_id binaries_build_id(const struct mapping *mapping)
{
	struct build_id id = { 0 };
	int fd = open_mapped(mapping);

	if (fd >= 0) {
		id = read_build_id(fd);
		close(fd);
	}
	return id;
}

int binaries_read(const struct mapping *mapping, uint64_t offset, size_t size, struct buffer *out)
{
	char *room = buffer_reserve(out, size);
	int fd = room ? open_mapped(mapping) : -ENOMEM, error;
	ssize_t n_read;

	if (fd < 0)
		return fd;
	n_read = pread(fd, room, size, (off_t)offset);
	error = n_read < 0 ? -errno : 0;
	if (n_read > 0)
		buffer_set_length(out, out->length + (size_t)n_read);
	close(fd);
	return error;
}
