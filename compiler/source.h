/* SPDX-License-Identifier: MIT */
/* Finds the line of the program's source that an instruction came from. */
#ifndef FERRY_SOURCE_H
#define FERRY_SOURCE_H

#include "unit.h"

/**
 * struct ferry_line - A line of source. Its strings last as long as its &struct ferry_sources.
 * @file: The name of the included file that holds it; empty for the program's own source.
 * @text: Its text without the white space round it; empty if the file cannot be read.
 * @number: Its number from 1, or 0 if that is unknown.
 */
struct ferry_line {
	const char *file;
	const char *text;
	unsigned int number;
};

/* The files that have been read so far. */
struct ferry_sources;

struct ferry_sources *ferry_sources_new(const struct ferry_unit *u);
void ferry_sources_free(struct ferry_sources *sources);

/* If @path was a temporary copy, the path of the one that its debug @flags name, to be freed. */
char *ferry_source_kept(const char *copy_prefix, const char *path, const char *flags);

/* @location is a DILocation, or NULL. */
struct ferry_line ferry_source_line(struct ferry_sources *sources, LLVMMetadataRef location);

#endif /* FERRY_SOURCE_H */
