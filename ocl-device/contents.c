// SPDX-License-Identifier: MIT
/*
 * Which devices have a memory object's latest contents, and the migrations between them.
 *
 * PoCL plans a migration when a command is enqueued, but user events and wait lists can run
 * commands in another order. So in a context that has only Ferry's devices, the driver plans it
 * when the command starts. Every command that must come before it has started by then, so the
 * record here includes all the writes that it must see. A migration waits only for jobs that
 * have started, so it cannot be held up by a user event.
 *
 * The whole object moves, after all the writes to it that have started. So commands on two
 * devices that write different parts of it take turns, and neither loses the other's bytes.
 */

#include "contents.h"

#include <stdio.h>
#include <stdlib.h>

#include "interop.h"

/**
 * struct mover - Runs one device's migrations for a context, beside its commands.
 * @lock: Keeps each job together with its dependencies. It nests inside &contents.lock.
 * @prompt: The queue for those that wait for nothing, so that no kernel holds them up.
 * @waiting: The queue for the others. Each is NULL until it is first needed.
 */
struct mover {
	GMutex lock;
	struct accel_queue *prompt;
	struct accel_queue *waiting;
};

/**
 * struct replica - One place that can hold an object's contents.
 * @current: It has the latest contents, or will have once @arrival has signalled.
 * @arrival: The last migration to it, or NULL.
 */
struct replica {
	bool current;
	accel_event arrival;
};

/**
 * struct writer - The last command on one queue that writes to an object.
 * @queue: The queue.
 * @fence: The command's end.
 */
struct writer {
	const struct accel_queue *queue;
	accel_event fence;
};

/**
 * struct contents - Where a buffer's or an image's contents are.
 * @lock: Covers the rest. A command takes its objects' locks in the order of their ids.
 * @writers: A &struct writer for each queue that has written to it.
 * @write_mappings: The set of its mappings for writing, each from the start of its map to the start
 *	of its unmap.
 * @staging_bytes: Host memory between two devices, or NULL while only one has the object.
 *	PoCL's host copy would not do, because mappings point into it.
 * @staging: The state of @staging_bytes.
 * @host: That of PoCL's host copy, which has the initial contents.
 * @devices: That of each of the context's devices.
 */
struct contents {
	GMutex lock;
	GArray *writers;
	GHashTable *write_mappings;
	void *staging_bytes;
	struct replica staging;
	struct replica host;
	struct replica devices[];
};

static unsigned int index_of(cl_context context, cl_device_id device)
{
	unsigned int i = 0;

	while (context->devices[i] != device)
		i++;
	return i;
}

static pocl_mem_identifier *id_on(cl_mem mem, unsigned int device)
{
	return &mem->device_ptrs[mem->context->devices[device]->global_mem_id];
}

/* A memory object has no field for a driver, so this takes the first device's. */
static struct contents *contents_of(cl_mem mem)
{
	return id_on(mem, 0)->extra_ptr;
}

static bool is_pending(accel_event fence)
{
	return fence && accel_event_status(fence) == ACCEL_PENDING;
}

/* A migration that has failed must fail whatever would use its bytes. */
static int await_arrival(struct accel_queue *queue, const struct replica *replica)
{
	if (!replica->arrival || !accel_event_status(replica->arrival))
		return 0;
	return accel_queue_depend(queue, 1, &replica->arrival);
}

static int await_pending(struct accel_queue *queue, accel_event fence)
{
	return is_pending(fence) ? accel_queue_depend(queue, 1, &fence) : 0;
}

/*
 * A command that is cancelled leaves the object as it was, so its failure must not reach a
 * migration: every later command would inherit it. An empty job takes it instead.
 */
static int follow_pending(struct accel_queue *queue, accel_event fence)
{
	if (!is_pending(fence))
		return 0;
	return accel_queue_depend(queue, 1, &fence) ?: accel_async_marker(queue, NULL);
}

static void add_if_pending(GPtrArray *fences, accel_event fence)
{
	if (is_pending(fence))
		g_ptr_array_add(fences, fence);
}

/* The fences of all that is changing the object, or is reading the host memory behind it. */
static GPtrArray *find_pending(cl_mem mem)
{
	const struct contents *contents = contents_of(mem);
	GPtrArray *fences = g_ptr_array_new();

	add_if_pending(fences, contents->staging.arrival);
	add_if_pending(fences, contents->host.arrival);
	for (unsigned int i = 0; i < mem->context->num_devices; i++)
		add_if_pending(fences, contents->devices[i].arrival);
	for (unsigned int i = 0; i < contents->writers->len; i++)
		add_if_pending(fences, g_array_index(contents->writers, struct writer, i).fence);
	return fences;
}

enum direction {
	UPLOAD,
	DOWNLOAD,
};

/* Start a migration between a device and @bytes, which is the memory of @on_host. */
static int move(cl_mem mem, enum direction direction, unsigned int device, struct replica *on_host,
		void *bytes)
{
	struct ferry_context *context = ferry_context_of(mem->context,
							 mem->context->devices[device]);
	struct mover *mover = (struct mover *)mem->context->driver_migration_data + device;
	struct accel_place there = accel_at(ferry_memory_buffer(id_on(mem, device)), 0);
	struct replica *on_device = &contents_of(mem)->devices[device];
	struct replica *to = direction == UPLOAD ? on_device : on_host;
	g_autoptr(GPtrArray) pending = find_pending(mem);
	struct accel_queue **queue = pending->len ? &mover->waiting : &mover->prompt;
	accel_event arrival = NULL;
	int err = 0;

	g_mutex_lock(&mover->lock);
	if (!*queue)
		err = accel_queue_create(context->accel, queue);
	if (direction == UPLOAD) {
		err = err ?: await_arrival(*queue, on_host);
		err = err ?: await_pending(*queue, on_device->arrival);
		err = err   ?:
			      accel_async_copy(*queue, there, accel_host(bytes), mem->size,
					       &arrival);
	} else {
		err = err ?: await_arrival(*queue, on_device);
		for (unsigned int i = 0; !err && i < pending->len; i++)
			err = follow_pending(*queue, pending->pdata[i]);
		err = err   ?:
			      accel_async_copy(*queue, accel_host(bytes), there, mem->size,
					       &arrival);
	}
	g_mutex_unlock(&mover->lock);
	if (err)
		return err;

	accel_event_release(to->arrival);
	*to = (struct replica){ true, arrival };
	return 0;
}

/* A device that has the latest contents, or -1 if none has. */
static int find_holder(cl_mem mem)
{
	for (unsigned int i = 0; i < mem->context->num_devices; i++) {
		if (contents_of(mem)->devices[i].current)
			return i;
	}
	return -1;
}

static int bring_to_device(cl_mem mem, unsigned int device)
{
	struct contents *contents = contents_of(mem);
	int holder = find_holder(mem), err = 0;

	if (contents->devices[device].current)
		return 0;
	if (contents->host.current)
		return move(mem, UPLOAD, device, &contents->host, mem->mem_host_ptr);
	if (holder < 0) {
		/* It is new, and has no contents yet. */
		contents->devices[device].current = true;
		return 0;
	}

	if (!contents->staging.current)
		err = move(mem, DOWNLOAD, holder, &contents->staging, contents->staging_bytes);
	return err ?: move(mem, UPLOAD, device, &contents->staging, contents->staging_bytes);
}

/* Only a program's own memory shows this. What it is writing through a mapping must stay. */
static int bring_to_host(cl_mem mem)
{
	struct contents *contents = contents_of(mem);

	/* Shared virtual memory is the host's only while it is mapped. */
	if (!(mem->flags & CL_MEM_USE_HOST_PTR) || mem->mem_host_ptr_is_svm ||
	    contents->host.current || g_hash_table_size(contents->write_mappings))
		return 0;
	return move(mem, DOWNLOAD, find_holder(mem), &contents->host, mem->mem_host_ptr);
}

static bool is_map(const _cl_command_node *node)
{
	return node->type == CL_COMMAND_MAP_BUFFER || node->type == CL_COMMAND_MAP_IMAGE;
}

static int acquire(const struct ferry_access *access, cl_mem mem)
{
	const _cl_command_node *node = access->node;
	unsigned int device = index_of(mem->context, node->device);
	struct contents *contents = contents_of(mem);
	cl_mem_migration_flags flags = 0;
	int err;

	if (node->type == CL_COMMAND_MIGRATE_MEM_OBJECTS)
		flags = node->command.migrate.flags;
	if (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) {
		if (!(flags & CL_MIGRATE_MEM_OBJECT_HOST))
			contents->devices[device].current = true;
		return 0;
	}
	if (flags & CL_MIGRATE_MEM_OBJECT_HOST)
		return bring_to_host(mem) ?: await_arrival(access->queue, &contents->host);

	err = bring_to_device(mem, device);
	if (!err && is_map(node))
		err = await_pending(access->queue, contents->host.arrival);
	return err ?: await_arrival(access->queue, &contents->devices[device]);
}

int ferry_contents_begin(const struct ferry_access *access)
{
	cl_event event = access->node->sync.event.event;
	int err = 0;

	if (!event->context->driver_migration_data)
		return 0;

	/* PoCL has sorted them, and has put parents in the place of their parts. */
	for (size_t i = 0; i < event->num_buffers; i++) {
		g_mutex_lock(&contents_of(event->mem_objs[i])->lock);
		err = err ?: acquire(access, event->mem_objs[i]);
	}
	return err;
}

static void note_write(const struct ferry_access *access, cl_mem mem, accel_event fence)
{
	struct writer writer = { access->queue, accel_event_retain(fence) };
	struct ferry_dma_buf *dma_buf = mem->property_data;
	struct contents *contents = contents_of(mem);

	if (dma_buf && access->node->type != CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR)
		dma_buf->changed = true;
	contents->host.current = false;
	contents->staging.current = false;
	for (unsigned int i = 0; i < mem->context->num_devices; i++)
		contents->devices[i].current = mem->context->devices[i] == access->node->device;

	for (unsigned int i = 0; i < contents->writers->len; i++) {
		struct writer *old = &g_array_index(contents->writers, struct writer, i);

		if (old->queue == writer.queue) {
			accel_event_release(old->fence);
			*old = writer;
			return;
		}
	}
	g_array_append_val(contents->writers, writer);
}

static void note_mapping(const _cl_command_node *node, struct contents *contents)
{
	if (is_map(node) && node->command.map.mapping->map_flags != CL_MAP_READ)
		g_hash_table_add(contents->write_mappings, node->command.map.mapping);
	else if (node->type == CL_COMMAND_UNMAP_MEM_OBJECT)
		g_hash_table_remove(contents->write_mappings, node->command.unmap.mapping);
}

void ferry_contents_end(const struct ferry_access *access, accel_event fence)
{
	cl_event event = access->node->sync.event.event;

	if (!event->context->driver_migration_data)
		return;

	for (size_t i = 0; fence && i < access->written_count; i++)
		note_write(access, access->written[i], fence);
	for (size_t i = 0; i < event->num_buffers; i++) {
		struct contents *contents = contents_of(event->mem_objs[i]);

		if (fence)
			note_mapping(access->node, contents);
		g_mutex_unlock(&contents->lock);
	}
}

bool ferry_contents_prepare(cl_mem mem)
{
	struct contents *contents;

	if (!mem->context->driver_migration_data)
		return true;

	/* A second device is about to have it. This takes no pages until a migration does. */
	contents = contents_of(mem);
	if (contents) {
		if (!contents->staging_bytes)
			contents->staging_bytes = malloc(mem->size);
		return contents->staging_bytes;
	}

	contents = g_malloc0(sizeof(*contents) +
			     mem->context->num_devices * sizeof(*contents->devices));
	g_mutex_init(&contents->lock);
	contents->writers = g_array_new(false, false, sizeof(struct writer));
	contents->write_mappings = g_hash_table_new(NULL, NULL);
	contents->host.current = mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
	id_on(mem, 0)->extra_ptr = contents;
	return true;
}

/* A migration outlives its command only if that failed to start. */
static void end_migration(struct replica *replica)
{
	if (is_pending(replica->arrival))
		accel_wait_all(1, &replica->arrival, ACCEL_FOREVER);
	accel_event_release(replica->arrival);
}

void ferry_contents_free(cl_mem mem)
{
	struct contents *contents = mem->context->driver_migration_data ? contents_of(mem) : NULL;

	if (!contents)
		return;

	end_migration(&contents->staging);
	end_migration(&contents->host);
	for (unsigned int i = 0; i < mem->context->num_devices; i++)
		end_migration(&contents->devices[i]);
	for (unsigned int i = 0; i < contents->writers->len; i++)
		accel_event_release(g_array_index(contents->writers, struct writer, i).fence);
	g_array_unref(contents->writers);
	g_hash_table_unref(contents->write_mappings);
	g_mutex_clear(&contents->lock);
	free(contents->staging_bytes);
	g_free(contents);
	id_on(mem, 0)->extra_ptr = NULL;
}

static void warn_of_mixed_context(void)
{
	static bool warned;

	if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		fputs("ferry: warning: a context has another driver's device too, so a command may see old data or wait for ever if an object's commands run in another order than they were enqueued.\n",
		      stderr);
}

/* With another driver's device in the context, migrations stay PoCL's. */
static int init_context(cl_device_id device, cl_context context)
{
	for (unsigned int i = 0; i < context->num_devices; i++) {
		if (context->devices[i]->ops != device->ops) {
			warn_of_mixed_context();
			return CL_SUCCESS;
		}
	}
	if (device == context->devices[0])
		context->driver_migration_data = g_new0(struct mover, context->num_devices);
	return CL_SUCCESS;
}

static int free_context(cl_device_id device, cl_context context)
{
	struct mover *movers = g_steal_pointer(&context->driver_migration_data);

	for (unsigned int i = 0; movers && i < context->num_devices; i++) {
		accel_queue_destroy(movers[i].prompt);
		accel_queue_destroy(movers[i].waiting);
	}
	g_free(movers);
	return CL_SUCCESS;
}

void ferry_contents_init_ops(struct pocl_device_ops *ops)
{
	ops->init_context = init_context;
	ops->free_context = free_context;
}
