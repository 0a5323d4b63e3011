// SPDX-License-Identifier: MIT
#include "variables.h"

#define damaged(what) bad_image("has a damaged note of variables: %s; compile it again", what)

static uint64_t pointer_offset(const struct variables *variables, uint32_t index)
{
	uint32_t offset;

	memcpy(&offset, variables->pointers + index * sizeof(offset), sizeof(offset));
	return offset;
}

int variables_read(struct variables *variables, const struct image_file *file,
		   unsigned int pointer_bits)
{
	const struct ferry_variables *head = &variables->head;
	struct extent note;
	uint64_t bytes;

	*variables = (struct variables){};
	if (!image_file_find_note(file, FERRY_NOTE_VARIABLES, &note))
		return 0;
	if (!image_file_read(file, note.offset, &variables->head, sizeof(*head)))
		return damaged("it is cut short");
	bytes = sizeof(*head) + head->pointers * sizeof(uint32_t) + head->initial_bytes;
	if (bytes > note.bytes || bytes > file->size - note.offset)
		return damaged("it is cut short");
	if (!head->bytes || head->initial_bytes > head->bytes)
		return damaged("its sizes disagree");

	variables->pointers = file->data + note.offset + sizeof(*head);
	variables->initial = variables->pointers + head->pointers * sizeof(uint32_t);
	variables->pointer_bytes = pointer_bits / 8;
	for (uint32_t i = 0; i < head->pointers; i++) {
		if (pointer_offset(variables, i) + variables->pointer_bytes > head->initial_bytes)
			return damaged("a pointer lies outside it");
	}
	return 0;
}

/* The host and all cores are little-endian. */
void variables_fill(const struct variables *variables, uint64_t address, uint8_t *bytes)
{
	memcpy(bytes, variables->initial, variables->head.initial_bytes);
	for (uint32_t i = 0; i < variables->head.pointers; i++) {
		uint8_t *slot = bytes + pointer_offset(variables, i);
		uint64_t pointer = 0;

		memcpy(&pointer, slot, variables->pointer_bytes);
		pointer += address;
		memcpy(slot, &pointer, variables->pointer_bytes);
	}
}
