// SPDX-License-Identifier: MIT
/* Generates each kernel's object file, and has the target's linker make an image of them. */
#include <glib/gstdio.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emit.h"

char *ferry_entry_symbol(unsigned int index)
{
	return g_strdup_printf("__ferry_entry_%u", index);
}

bool ferry_output_open(struct ferry_output *output, const char *directory, GError **error)
{
	g_autofree char *own = g_build_filename(directory, "ferry-link.XXXXXX", NULL);

	if (!g_mkdtemp(own)) {
		g_set_error(error, FERRY_COMPILER_ERROR, 0,
			    "error: cannot make a directory in %s: %s", directory,
			    g_strerror(errno));
		return false;
	}
	output->directory = g_steal_pointer(&own);
	output->objects = g_ptr_array_new_with_free_func(g_free);
	ferry_table_init(&output->table);
	return true;
}

void ferry_output_close(struct ferry_output *output)
{
	for (guint i = 0; i < output->objects->len; i++)
		g_remove(output->objects->pdata[i]);
	g_remove(output->directory);
	ferry_table_clear(&output->table);
	g_ptr_array_unref(output->objects);
	g_free(output->directory);
}

void ferry_output_add(struct ferry_output *output, struct ferry_unit *u, bool last)
{
	char *path = g_strdup_printf("%s/%u.o", output->directory, output->objects->len);
	LLVMMemoryBufferRef object;
	g_autoptr(GError) error = NULL;
	char *message;

	g_ptr_array_add(output->objects, path);
	ferry_table_add(&output->table, u);
	if (last)
		ferry_table_write(&output->table, u);

	/* By way of memory, because LLVM ends the program if it cannot write a file. */
	if (LLVMTargetMachineEmitToMemoryBuffer(u->machine, u->module, LLVMObjectFile, &message,
						&object)) {
		ferry_unit_fail(u, "%s", message);
		LLVMDisposeMessage(message);
	} else if (!g_file_set_contents_full(path, LLVMGetBufferStart(object),
					     (gssize)LLVMGetBufferSize(object),
					     G_FILE_SET_CONTENTS_NONE, 0600, &error)) {
		ferry_unit_fail(u, "%s", error->message);
	}
	LLVMDisposeMemoryBuffer(object);
}

/*
 * The exit status is no use: a program that ignores SIGCHLD never gets it. A failure leaves no
 * file.
 */
static bool run_linker(const struct ferry_output *output, const char *linker, const char *image,
		       GError **error)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autofree char *entry = ferry_entry_symbol(0);
	char *environment[] = { NULL };
	g_auto(GStrv) argv = NULL;
	pid_t child;
	int failure;

	g_strv_builder_add_many(words, linker, "-shared", "-Bsymbolic", "--eh-frame-hdr", "-z",
				"noexecstack", "-z", "now", "-e", entry, "-o", image, NULL);
	for (guint i = 0; i < output->objects->len; i++)
		g_strv_builder_add(words, output->objects->pdata[i]);
	argv = g_strv_builder_end(words);

	failure = posix_spawn(&child, linker, NULL, NULL, argv, environment);
	if (failure)
		g_set_error(error, FERRY_COMPILER_ERROR, 0, "error: cannot run %s: %s; install %s",
			    linker, g_strerror(failure),
			    strcmp(linker, FERRY_LINKER) ? "lld-16" : "binutils");
	else
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return !failure;
}

GBytes *ferry_output_link(struct ferry_output *output, const struct ferry_target *target,
			  GError **error)
{
	g_autofree char *image = g_build_filename(output->directory, "image", NULL);
	char *contents = NULL;
	gsize bytes = 0;

	if (run_linker(output, target->linker, image, error) &&
	    !g_file_get_contents(image, &contents, &bytes, NULL))
		g_set_error(error, FERRY_COMPILER_ERROR, 0, "error: %s could not link the image",
			    target->linker);
	g_remove(image);
	return contents ? g_bytes_new_take(contents, bytes) : NULL;
}
