// SPDX-License-Identifier: MIT
/*
 * cl_khr_semaphore, and its sync_files.
 *
 * A binary semaphore holds the signal that nothing has waited for yet: a command, or an imported
 * fence. A wait takes that signal when it is enqueued, and depends on it like any other command.
 * An export takes it too. So the device keeps the order, and the host never waits.
 *
 * A signal replaces the earlier ones only once it has started. Until then it may be held behind the
 * very wait that is to take one of those, as when two threads' queues take turns.
 */

#include "semaphore_properties.h"
#include "semaphore_signal.h"

#include "pocl_util.h"

/**
 * struct wait - A command that waits for semaphores.
 * @task: The command.
 * @count: The length of @imported.
 * @imported: The fences from outside that it waits for.
 */
struct wait {
	struct ferry_task task;
	size_t count;
	accel_event imported[];
};

/**
 * struct _cl_semaphore_khr - A semaphore.
 * @kind: Points at semaphore_kind, which tells it from the other kinds of handle.
 * @references: The program's. Atomic.
 * @context: Its context, retained.
 * @properties: As the program gave them.
 * @is: What they say.
 * @lock: Covers the rest.
 * @signals: Those that nothing has taken, oldest first.
 * @early_waits: A user event for each wait that was enqueued before its signal, oldest first.
 */
struct _cl_semaphore_khr {
	const char *kind;
	int references;
	cl_context context;
	cl_semaphore_properties_khr *properties;
	struct ferry_semaphore_description is;
	GMutex lock;
	GQueue signals;
	GQueue early_waits;
};

static const char semaphore_kind[] = "semaphore";

static bool is_semaphore(cl_semaphore_khr semaphore)
{
	return semaphore && semaphore->kind == semaphore_kind;
}

static struct ferry_context *context_of(cl_semaphore_khr semaphore)
{
	return ferry_context_of(semaphore->context, semaphore->is.device);
}

static void put_signals(GQueue *signals)
{
	while (signals->length)
		ferry_signal_put(g_queue_pop_head(signals));
}

/* Move the signals that a later one has replaced to @replaced. The semaphore is locked. */
static void find_replaced(cl_semaphore_khr semaphore, GQueue *replaced)
{
	GQueue *signals = &semaphore->signals;

	while (signals->length > 1 && ferry_signal_is_settled(signals->head->next->data))
		g_queue_push_tail(replaced, g_queue_pop_head(signals));
}

/* Leave the semaphore only @signal, which is taken over or NULL. Returns its newest until now. */
static struct ferry_signal *exchange_signal(cl_semaphore_khr semaphore, struct ferry_signal *signal)
{
	struct ferry_signal *newest;
	GQueue old;

	g_mutex_lock(&semaphore->lock);
	old = semaphore->signals;
	g_queue_init(&semaphore->signals);
	if (signal)
		g_queue_push_tail(&semaphore->signals, signal);
	g_mutex_unlock(&semaphore->lock);

	newest = g_queue_pop_tail(&old);
	put_signals(&old);
	return newest;
}

static void CL_CALLBACK end_early_wait(cl_event signal, cl_int status, void *data)
{
	cl_event gate = data;

	gate->dispatch->clSetUserEventStatus(gate, status);
	gate->dispatch->clReleaseEvent(gate);
}

static void abandon_early_waits(cl_semaphore_khr semaphore)
{
	GQueue gates;

	g_mutex_lock(&semaphore->lock);
	gates = semaphore->early_waits;
	g_queue_init(&semaphore->early_waits);
	g_mutex_unlock(&semaphore->lock);

	if (gates.length)
		ferry_context_report(
			context_of(semaphore),
			"a command waits for a semaphore that is released or imported again before it was signalled");
	while (gates.length)
		end_early_wait(NULL, CL_INVALID_SEMAPHORE_KHR, g_queue_pop_head(&gates));
}

static cl_semaphore_khr create(cl_context context, const cl_semaphore_properties_khr *properties,
			       cl_int *errcode_ret)
{
	struct ferry_semaphore_description is = { 0 };
	struct ferry_signal *signal = NULL;
	cl_semaphore_khr semaphore;
	cl_int err = ferry_semaphore_describe(context, properties, &is);

	if (!err && is.imports)
		err = ferry_signal_import(ferry_context_of(context, is.device), is.fd,
					  CL_INVALID_PROPERTY, &signal);
	if (errcode_ret)
		*errcode_ret = err;
	if (err)
		return NULL;

	semaphore = g_new(struct _cl_semaphore_khr, 1);
	*semaphore = (struct _cl_semaphore_khr){
		.kind = semaphore_kind,
		.references = 1,
		.context = context,
		.properties = g_memdup2(properties, is.length * sizeof(*properties)),
		.is = is,
	};
	g_mutex_init(&semaphore->lock);
	exchange_signal(semaphore, signal);
	context->dispatch->clRetainContext(context);
	return semaphore;
}

static cl_int retain(cl_semaphore_khr semaphore)
{
	if (!is_semaphore(semaphore))
		return CL_INVALID_SEMAPHORE_KHR;
	g_atomic_int_inc(&semaphore->references);
	return CL_SUCCESS;
}

static cl_int release(cl_semaphore_khr semaphore)
{
	if (!is_semaphore(semaphore))
		return CL_INVALID_SEMAPHORE_KHR;
	if (!g_atomic_int_dec_and_test(&semaphore->references))
		return CL_SUCCESS;

	abandon_early_waits(semaphore);
	put_signals(&semaphore->signals);
	semaphore->context->dispatch->clReleaseContext(semaphore->context);
	g_mutex_clear(&semaphore->lock);
	g_free(semaphore->properties);
	g_free(semaphore);
	return CL_SUCCESS;
}

static cl_int check_command(const struct ferry_request *request, cl_uint count,
			    const cl_semaphore_khr *semaphores)
{
	if (!IS_CL_OBJECT_VALID(request->queue))
		return CL_INVALID_COMMAND_QUEUE;
	if (!count || !semaphores)
		return CL_INVALID_VALUE;
	for (cl_uint i = 0; i < count; i++) {
		if (!is_semaphore(semaphores[i]))
			return CL_INVALID_SEMAPHORE_KHR;
		if (semaphores[i]->is.device != request->queue->device)
			return CL_INVALID_COMMAND_QUEUE;
		if (semaphores[i]->context != request->queue->context)
			return CL_INVALID_CONTEXT;
	}
	return ferry_request_check_strictly(request);
}

static void give_signal(cl_semaphore_khr semaphore, struct ferry_signal *signal)
{
	GQueue replaced = G_QUEUE_INIT;
	cl_event gate;
	cl_int err;

	g_mutex_lock(&semaphore->lock);
	gate = g_queue_pop_head(&semaphore->early_waits);
	if (!gate)
		g_queue_push_tail(&semaphore->signals, ferry_signal_hold(signal));
	find_replaced(semaphore, &replaced);
	g_mutex_unlock(&semaphore->lock);

	put_signals(&replaced);
	if (!gate)
		return;
	err = gate->dispatch->clSetEventCallback(signal->event, CL_COMPLETE, end_early_wait, gate);
	if (err)
		end_early_wait(NULL, err, gate);
}

static cl_int enqueue_signal(cl_command_queue queue, cl_uint count,
			     const cl_semaphore_khr *semaphores,
			     const cl_semaphore_payload_khr *payloads, cl_uint wait_count,
			     const cl_event *wait_list, cl_event *event)
{
	struct ferry_request request = { queue, CL_COMMAND_SEMAPHORE_SIGNAL_KHR, wait_count,
					 wait_list, NULL };
	cl_int err = check_command(&request, count, semaphores);
	struct ferry_signal *signal;

	if (err)
		return err;

	signal = ferry_signal_new();
	request.event = &signal->event;
	err = ferry_task_enqueue(&ferry_signal_hold(signal)->task, &request, 0, NULL);
	if (err)
		ferry_signal_put(signal);
	for (cl_uint i = 0; !err && i < count; i++)
		give_signal(semaphores[i], signal);
	if (!err && event) {
		queue->dispatch->clRetainEvent(signal->event);
		*event = signal->event;
	}
	ferry_signal_put(signal);
	return err;
}

static int start_wait(struct ferry_cl_command *command, struct accel_queue *queue)
{
	const struct wait *wait = (struct wait *)command->task;

	return accel_queue_depend(queue, wait->count, wait->imported) ?:
		       accel_async_marker(queue, &command->fence);
}

static void free_wait(struct wait *wait)
{
	while (wait->count)
		accel_event_release(wait->imported[--wait->count]);
	g_free(wait);
}

static void halt(cl_command_queue queue)
{
	bool news;

	POCL_LOCK_OBJ(queue);
	news = !ferry_is_halted(queue);
	__atomic_store_n(&queue->error, FERRY_QUEUE_HALTED, __ATOMIC_RELAXED);
	POCL_UNLOCK_OBJ(queue);
	if (news)
		ferry_context_report(
			queue->data,
			"a wait for a semaphore has failed, so its queue runs no new command until clFinish() has returned that error");
}

static void end_wait(struct ferry_cl_command *command, cl_int status)
{
	if (status != CL_COMPLETE)
		halt(command->event->queue);
	free_wait((struct wait *)command->task);
}

/* Add what a semaphore's wait depends on to @wait, or else with a reference to @events. */
static cl_int take_signal(cl_semaphore_khr semaphore, struct wait *wait, GPtrArray *events)
{
	cl_context context = semaphore->context;
	GQueue replaced = G_QUEUE_INIT;
	struct ferry_signal *signal;
	cl_int err = CL_SUCCESS;
	cl_event event;

	g_mutex_lock(&semaphore->lock);
	find_replaced(semaphore, &replaced);
	signal = g_queue_pop_head(&semaphore->signals);
	event = signal ? signal->event : context->dispatch->clCreateUserEvent(context, &err);
	if (event) {
		context->dispatch->clRetainEvent(event);
		g_ptr_array_add(events, event);
	}
	if (event && !signal)
		g_queue_push_tail(&semaphore->early_waits, event);
	g_mutex_unlock(&semaphore->lock);

	if (signal && !event && signal->fence) {
		wait->imported[wait->count++] = accel_event_retain(signal->fence);
		wait->task.fallible = true;
	}
	ferry_signal_put(signal);
	put_signals(&replaced);
	return err;
}

static cl_int enqueue_wait(cl_command_queue queue, cl_uint count,
			   const cl_semaphore_khr *semaphores,
			   const cl_semaphore_payload_khr *payloads, cl_uint wait_count,
			   const cl_event *wait_list, cl_event *event)
{
	struct ferry_request request = { queue, CL_COMMAND_SEMAPHORE_WAIT_KHR, wait_count,
					 wait_list, event };
	cl_int err = check_command(&request, count, semaphores);
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	struct wait *wait;

	if (err)
		return err;

	wait = g_malloc0(sizeof(*wait) + count * sizeof(accel_event));
	wait->task = (struct ferry_task){ .start = start_wait, .end = end_wait };
	for (cl_uint i = 0; i < wait_count; i++)
		g_ptr_array_add(events, wait_list[i]);
	for (cl_uint i = 0; !err && i < count; i++)
		err = take_signal(semaphores[i], wait, events);

	request.wait_count = events->len;
	request.wait_list = (cl_event *)events->pdata;
	err = err ?: ferry_task_enqueue(&wait->task, &request, 0, NULL);
	if (err)
		free_wait(wait);
	for (cl_uint i = wait_count; i < events->len; i++)
		queue->dispatch->clReleaseEvent(events->pdata[i]);
	return err;
}

static bool is_signalled(cl_semaphore_khr semaphore)
{
	const struct ferry_signal *signal;
	bool signalled;

	g_mutex_lock(&semaphore->lock);
	signal = g_queue_peek_head(&semaphore->signals);
	signalled = signal && (signal->event ? ferry_event_status(signal->event) == CL_COMPLETE :
					       !accel_event_status(signal->fence));
	g_mutex_unlock(&semaphore->lock);
	return signalled;
}

/* PoCL's macros need these names for the parameters. */
static cl_int get_info(cl_semaphore_khr semaphore, cl_semaphore_info_khr param_name,
		       size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	static const cl_external_semaphore_handle_type_khr handle = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR;

	if (!is_semaphore(semaphore))
		return CL_INVALID_SEMAPHORE_KHR;

	switch (param_name) {
	case CL_SEMAPHORE_CONTEXT_KHR:
		POCL_RETURN_GETINFO(cl_context, semaphore->context);
	case CL_SEMAPHORE_REFERENCE_COUNT_KHR:
		POCL_RETURN_GETINFO(cl_uint, g_atomic_int_get(&semaphore->references));
	case CL_SEMAPHORE_PROPERTIES_KHR:
		POCL_RETURN_GETINFO_ARRAY(cl_semaphore_properties_khr, semaphore->is.length,
					  semaphore->properties);
	case CL_SEMAPHORE_TYPE_KHR:
		POCL_RETURN_GETINFO(cl_semaphore_type_khr, CL_SEMAPHORE_TYPE_BINARY_KHR);
	case CL_SEMAPHORE_PAYLOAD_KHR:
		POCL_RETURN_GETINFO(cl_semaphore_payload_khr, is_signalled(semaphore));
	case CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR:
	case EARLY_DEVICE_LIST:
		POCL_RETURN_GETINFO(cl_device_id, semaphore->is.device);
	case CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR:
		POCL_RETURN_GETINFO_ARRAY(cl_external_semaphore_handle_type_khr,
					  semaphore->is.exportable, &handle);
	case CL_SEMAPHORE_EXPORTABLE_KHR:
		POCL_RETURN_GETINFO(cl_bool, semaphore->is.exportable);
	default:
		return CL_INVALID_VALUE;
	}
}

static cl_int get_handle(cl_semaphore_khr semaphore, cl_device_id device,
			 cl_external_semaphore_handle_type_khr type, size_t size, void *handle,
			 size_t *size_ret)
{
	struct ferry_signal *signal;
	cl_int err;

	if (!is_semaphore(semaphore))
		return CL_INVALID_SEMAPHORE_KHR;
	if (device != semaphore->is.device)
		return CL_INVALID_DEVICE;
	if (type != CL_SEMAPHORE_HANDLE_SYNC_FD_KHR || !semaphore->is.exportable ||
	    (handle && size < sizeof(int)))
		return CL_INVALID_VALUE;
	if (size_ret)
		*size_ret = sizeof(int);
	if (!handle)
		return CL_SUCCESS;

	signal = exchange_signal(semaphore, NULL);
	if (!signal) {
		ferry_context_report(
			context_of(semaphore),
			"cannot export a semaphore that has no signal; call clEnqueueSignalSemaphoresKHR() before each export");
		return CL_INVALID_OPERATION;
	}
	err = ferry_signal_export(context_of(semaphore), signal, handle);
	/* After a shortage of descriptors, the program can try again. */
	ferry_signal_put(err ? exchange_signal(semaphore, signal) : signal);
	return err;
}

static cl_int reimport(cl_semaphore_khr semaphore, cl_semaphore_reimport_properties_khr *properties,
		       int fd)
{
	struct ferry_signal *signal;
	cl_int err;

	if (!is_semaphore(semaphore) || !semaphore->is.imports)
		return CL_INVALID_SEMAPHORE_KHR;
	if (properties && *properties)
		return CL_INVALID_VALUE;
	err = ferry_signal_import(context_of(semaphore), fd, CL_INVALID_VALUE, &signal);
	if (err)
		return err;
	abandon_early_waits(semaphore);
	ferry_signal_put(exchange_signal(semaphore, signal));
	return CL_SUCCESS;
}

const struct ferry_function ferry_semaphore_functions[] = {
	{ "clCreateSemaphoreWithPropertiesKHR", create },
	{ "clRetainSemaphoreKHR", retain },
	{ "clReleaseSemaphoreKHR", release },
	{ "clEnqueueSignalSemaphoresKHR", enqueue_signal },
	{ "clEnqueueWaitSemaphoresKHR", enqueue_wait },
	{ "clGetSemaphoreInfoKHR", get_info },
	{ "clGetSemaphoreHandleForTypeKHR", get_handle },
	{ "clReImportSemaphoreSyncFdKHR", reimport },
	{ 0 },
};
