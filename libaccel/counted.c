// SPDX-License-Identifier: MIT
#include "counted.h"

int counted_image_read(struct counted_image *counted, const struct image_file *file,
		       uint32_t kernels)
{
	struct extent note;
	size_t used = 0;

	if (!kernels || !image_file_find_note(file, FERRY_NOTE_COUNTS, &note))
		return 0;
	if (note.bytes > file->size)
		return bad_image("is cut short in its tables for chip time");
	counted->note = malloc(note.bytes + 1);
	counted->kernels = calloc(kernels, sizeof(*counted->kernels));
	if (!counted->note || !counted->kernels)
		return fail_no_memory();
	if (!image_file_read(file, note.offset, counted->note, note.bytes))
		return bad_image("is cut short in its tables for chip time");

	for (uint32_t i = 0; i < kernels; i++) {
		size_t bytes = timing_table_read(&counted->kernels[i].table,
						 (char *)counted->note + used, note.bytes - used);

		if (!bytes)
			return bad_image("has a table for chip time that is damaged, or too new");
		used += bytes;
	}
	return 0;
}

void counted_image_free(struct counted_image *counted)
{
	free(counted->kernels);
	free(counted->note);
}
