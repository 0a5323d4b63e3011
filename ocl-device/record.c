// SPDX-License-Identifier: MIT
/*
 * The calls that record commands, in both of their forms.
 *
 * Version 0.9.5 gave each of them a third parameter, a list of properties, and kept their names:
 *
 *	clCommandFillBufferKHR(buffer, queue, memory, pattern, ...)		before
 *	clCommandFillBufferKHR(buffer, queue, properties, memory, pattern, ...)	since
 *
 * A program does not say which headers it was built with, so each call finds out from its
 * arguments. All of those are integers or pointers, which Linux's calling conventions pass to a
 * variadic function just as to any other.
 */

#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "command_buffer.h"

/* One argument, of whichever type. */
union word {
	cl_mem mem;
	size_t size;
	const size_t *sizes;
	void *pointer;
};

/* The most that a command has of its own, which a rectangular copy does. */
#define MAX_WORDS 9

/**
 * struct call - The arguments that all of the calls have.
 * @buffer: The command buffer.
 * @queue: Must be NULL.
 * @form: What the arguments show of the program.
 * @properties: Must be NULL or empty.
 * @wait_count: The length of @wait_list.
 * @wait_list: The commands that come first.
 * @sync_point: Takes the command's number, unless it is NULL.
 * @mutable_handle: Must be NULL.
 * @objects: How many of @words, from the first, are memory objects.
 * @words: The arguments of a transfer that lie between @properties and @wait_count.
 */
struct call {
	struct ferry_command_buffer *buffer;
	cl_command_queue queue;
	enum ferry_form form;
	const cl_properties *properties;
	cl_uint wait_count;
	const cl_sync_point_khr *wait_list;
	cl_sync_point_khr *sync_point;
	void *mutable_handle;
	unsigned int objects;
	union word words[MAX_WORDS];
};

/* A bit for each form that a command of this process has been recorded in. */
static _Atomic unsigned int forms_seen;

/* Whether a word that may be a count or an offset is the address of some memory. */
static bool is_address(const void *word)
{
	uintptr_t page = getpagesize();

	/* This does nothing, but fails where nothing is mapped. */
	return (uintptr_t)word >= page &&
	       !msync((char *)word - (uintptr_t)word % page, 1, MS_ASYNC);
}

/* Each OpenCL object starts with the address of its platform's table of functions. */
static bool is_object(const struct ferry_command_buffer *buffer, cl_mem word)
{
	return !((uintptr_t)word % sizeof(void *)) && is_address(word) &&
	       word->dispatch == buffer->queue->dispatch;
}

static void read_last_arguments(struct call *call, va_list *args)
{
	call->wait_count = va_arg(*args, cl_uint);
	call->wait_list = va_arg(*args, const cl_sync_point_khr *);
	call->sync_point = va_arg(*args, cl_sync_point_khr *);
	call->mutable_handle = va_arg(*args, void *);
}

static cl_int check(const struct call *call)
{
	const struct ferry_command_buffer *buffer = call->buffer;

	if (call->queue)
		return CL_INVALID_COMMAND_QUEUE;
	/* An early call with NULL for its first object has been read as a current one. */
	for (unsigned int i = 0; i < call->objects; i++) {
		if (!is_object(buffer, call->words[i].mem))
			return CL_INVALID_MEM_OBJECT;
	}
	if (buffer->finalised)
		return CL_INVALID_OPERATION;
	if ((call->properties && *call->properties) || call->mutable_handle)
		return CL_INVALID_VALUE;
	if (!call->wait_count != !call->wait_list)
		return CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
	for (cl_uint i = 0; i < call->wait_count; i++) {
		if (!call->wait_list[i] || call->wait_list[i] > buffer->sync_points)
			return CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
	}
	return CL_SUCCESS;
}

/* If this succeeds, it leaves the command buffer locked until end(). */
static cl_int begin(const struct call *call)
{
	struct ferry_command_buffer *buffer = call->buffer;
	cl_int err;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;
	g_mutex_lock(&buffer->lock);
	err = check(call);
	if (call->form && err != CL_INVALID_MEM_OBJECT)
		buffer->form = call->form;
	buffer->error = CL_SUCCESS;
	if (err)
		g_mutex_unlock(&buffer->lock);
	return err;
}

/* @err is what the enqueueing on the recorder has returned. */
static cl_int end(const struct call *call, cl_int err)
{
	struct ferry_command_buffer *buffer = call->buffer;

	err = err ?: buffer->error;
	for (unsigned int i = 0; !err && i < call->objects; i++) {
		POCL_RETAIN_OBJECT(call->words[i].mem);
		g_ptr_array_add(buffer->named, call->words[i].mem);
	}
	if (!err && call->form)
		forms_seen |= 1U << call->form;
	buffer->sync_points += !err;
	if (!err && call->sync_point)
		*call->sync_point = buffer->sync_points;
	g_mutex_unlock(&buffer->lock);
	return err;
}

/**
 * struct transfer - A kind of copy or fill.
 * @objects: How many memory objects its own arguments start with.
 * @words: How many of those arguments there are.
 * @enqueue: Enqueues it, with them.
 */
struct transfer {
	unsigned int objects;
	unsigned int words;
	cl_int (*enqueue)(cl_command_queue queue, const union word *w);
};

/*
 * In the current form, the third argument of a copy or fill of shared virtual memory is mostly
 * NULL. If not, the fifth is a source and the sixth a size, where the early form has a size and
 * mostly 0.
 */
static bool is_early_svm(const void *third, va_list *args)
{
	void *fifth, *sixth;
	va_list ahead;

	va_copy(ahead, *args);
	(void)va_arg(ahead, void *);
	fifth = va_arg(ahead, void *);
	sixth = va_arg(ahead, void *);
	va_end(ahead);
	return third && (!is_address(fifth) || !sixth);
}

/* The third argument is a memory object only in the early form. */
static cl_int record_transfer(const struct transfer *kind, struct ferry_command_buffer *buffer,
			      cl_command_queue queue, va_list *args)
{
	struct call call = { .buffer = buffer,
			     .queue = queue,
			     .form = FERRY_FORM_CURRENT,
			     .objects = kind->objects };
	void *third = va_arg(*args, void *);
	unsigned int count = 0;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;
	if (kind->objects ? is_object(buffer, third) : is_early_svm(third, args)) {
		call.form = FERRY_FORM_EARLY;
		call.words[count++].mem = third;
	} else {
		call.properties = third;
	}
	while (count < kind->words)
		call.words[count++].pointer = va_arg(*args, void *);
	read_last_arguments(&call, args);
	return begin(&call) ?: end(&call, kind->enqueue(buffer->recorder, call.words));
}

/* Define the entry point NAME, which records what clEnqueueCALL would do with these arguments. */
#define TRANSFER(name, call, objects, words, ...)                                            \
	static cl_int enqueue_##name(cl_command_queue queue, const union word *w)            \
	{                                                                                    \
		return queue->dispatch->clEnqueue##call(queue, __VA_ARGS__, 0, NULL, NULL);  \
	}                                                                                    \
	static cl_int name(struct ferry_command_buffer *buffer, cl_command_queue queue, ...) \
	{                                                                                    \
		static const struct transfer kind = { objects, words, enqueue_##name };      \
		va_list args;                                                                \
		cl_int err;                                                                  \
                                                                                             \
		va_start(args, queue);                                                       \
		err = record_transfer(&kind, buffer, queue, &args);                          \
		va_end(args);                                                                \
		return err;                                                                  \
	}

TRANSFER(copy_buffer, CopyBuffer, 2, 5, w[0].mem, w[1].mem, w[2].size, w[3].size, w[4].size)
TRANSFER(copy_rect, CopyBufferRect, 2, 9, w[0].mem, w[1].mem, w[2].sizes, w[3].sizes, w[4].sizes,
	 w[5].size, w[6].size, w[7].size, w[8].size)
TRANSFER(copy_to_image, CopyBufferToImage, 2, 5, w[0].mem, w[1].mem, w[2].size, w[3].sizes,
	 w[4].sizes)
TRANSFER(copy_image, CopyImage, 2, 5, w[0].mem, w[1].mem, w[2].sizes, w[3].sizes, w[4].sizes)
TRANSFER(copy_from_image, CopyImageToBuffer, 2, 5, w[0].mem, w[1].mem, w[2].sizes, w[3].sizes,
	 w[4].size)
TRANSFER(fill_buffer, FillBuffer, 1, 5, w[0].mem, w[1].pointer, w[2].size, w[3].size, w[4].size)
TRANSFER(fill_image, FillImage, 1, 4, w[0].mem, w[1].pointer, w[2].sizes, w[3].sizes)
TRANSFER(copy_svm, SVMMemcpy, 0, 3, CL_FALSE, w[0].pointer, w[1].pointer, w[2].size)
TRANSFER(fill_svm, SVMMemFill, 0, 4, w[0].pointer, w[1].pointer, w[2].size, w[3].size)

/* Both forms are the same. */
static cl_int launch(struct ferry_command_buffer *buffer, cl_command_queue queue,
		     const cl_properties *properties, cl_kernel kernel, cl_uint dimensions,
		     const size_t *offset, const size_t *global_size, const size_t *local_size,
		     cl_uint wait_count, const cl_sync_point_khr *wait_list,
		     cl_sync_point_khr *sync_point, void *mutable_handle)
{
	const struct call call = {
		.buffer = buffer,
		.queue = queue,
		.properties = properties,
		.wait_count = wait_count,
		.wait_list = wait_list,
		.sync_point = sync_point,
		.mutable_handle = mutable_handle,
	};
	cl_int err = begin(&call);

	if (err)
		return err;
	if (!IS_CL_OBJECT_VALID(kernel))
		return end(&call, CL_INVALID_KERNEL);
	return end(&call, kernel->dispatch->clEnqueueNDRangeKernel(buffer->recorder, kernel,
								   dimensions, offset, global_size,
								   local_size, 0, NULL, NULL));
}

/*
 * A barrier's third and fourth arguments are a count and a list in the early form, and a list and
 * a count in the current one. If both are 0, the form is that of the buffer's other commands.
 */
static enum ferry_form barrier_form(struct ferry_command_buffer *buffer, void *third, void *fourth)
{
	enum ferry_form form;

	if (is_address(fourth) || ((cl_uint)(uintptr_t)third && !is_address(third)))
		return FERRY_FORM_EARLY;
	if (is_address(third) || (cl_uint)(uintptr_t)fourth)
		return FERRY_FORM_CURRENT;
	g_mutex_lock(&buffer->lock);
	form = buffer->form;
	g_mutex_unlock(&buffer->lock);
	return form;
}

/*
 * A barrier with no wait list may leave the form unknown. Its last arguments are then one of:
 *
 *	sync_point, NULL		early
 *	NULL, sync_point, NULL		current
 *
 * So a correct call of either form is understood. Its last argument is checked only if the program
 * has shown the current form and no other, since an early call leaves any value in that place.
 */
static void read_bare_barrier(struct call *call, va_list *args)
{
	void *fifth = va_arg(*args, void *), *sixth = va_arg(*args, void *);

	call->sync_point = fifth ?: sixth;
	if (fifth)
		call->mutable_handle = sixth;
	else if (forms_seen == 1U << FERRY_FORM_CURRENT)
		call->mutable_handle = va_arg(*args, void *);
}

/* The steps run in order, so a barrier is only a sync point. */
static cl_int barrier(struct ferry_command_buffer *buffer, cl_command_queue queue, void *third,
		      void *fourth, ...)
{
	struct call call = { .buffer = buffer, .queue = queue };
	va_list args;

	if (!ferry_command_buffer_is_valid(buffer))
		return CL_INVALID_COMMAND_BUFFER_KHR;

	call.form = barrier_form(buffer, third, fourth);
	va_start(args, fourth);
	if (call.form == FERRY_FORM_UNKNOWN) {
		read_bare_barrier(&call, &args);
	} else {
		bool early = call.form == FERRY_FORM_EARLY;

		call.properties = early ? NULL : third;
		call.wait_count = (uintptr_t)(early ? third : fourth);
		call.wait_list = early ? fourth : va_arg(args, void *);
		call.sync_point = va_arg(args, cl_sync_point_khr *);
		call.mutable_handle = va_arg(args, void *);
	}
	va_end(args);
	return begin(&call) ?: end(&call, CL_SUCCESS);
}

const struct ferry_function ferry_record_functions[] = {
	{ "clCommandBarrierWithWaitListKHR", barrier },
	{ "clCommandCopyBufferKHR", copy_buffer },
	{ "clCommandCopyBufferRectKHR", copy_rect },
	{ "clCommandCopyBufferToImageKHR", copy_to_image },
	{ "clCommandCopyImageKHR", copy_image },
	{ "clCommandCopyImageToBufferKHR", copy_from_image },
	{ "clCommandFillBufferKHR", fill_buffer },
	{ "clCommandFillImageKHR", fill_image },
	{ "clCommandNDRangeKernelKHR", launch },
	{ "clCommandSVMMemcpyKHR", copy_svm },
	{ "clCommandSVMMemFillKHR", fill_svm },
	{ 0 },
};
