// SPDX-License-Identifier: MIT
/* Callbacks that block or release things, what clFinish() waits for, and CL_RUNNING. */

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "fixture.h"

#include <CL/cl_ext.h>

#define USER_ERROR (-1234)
#define ROUNDS 100
#define PATIENCE_SECONDS 60

/* Long enough for another thread to get where it is going. */
#define GRACE_US 200000

struct heard {
	sem_t called;
	cl_int status;
};

static struct ocl ocl;
static cl_kernel affine;

/* The tests hold this while callbacks fall due. An error, and no hang, shows one on their thread. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void pass_lock(struct heard *heard, cl_int status)
{
	tap_require(!pthread_mutex_lock(&lock));
	pthread_mutex_unlock(&lock);
	heard->status = status;
	sem_post(&heard->called);
}

static void CL_CALLBACK event_changed(cl_event event, cl_int status, void *heard)
{
	pass_lock(heard, status);
}

static void CL_CALLBACK object_destroyed(cl_mem mem, void *heard)
{
	pass_lock(heard, CL_SUCCESS);
}

static void CL_CALLBACK error_reported(const char *text, const void *info, size_t size, void *heard)
{
	pass_lock(heard, CL_SUCCESS);
}

static void watch(cl_event event, cl_int status, struct heard *heard)
{
	sem_init(&heard->called, 0, 0);
	OCL_CHECK(clSetEventCallback(event, status, event_changed, heard));
}

static cl_int hear(struct heard *heard)
{
	sem_wait(&heard->called);
	return heard->status;
}

static void open_gate(cl_event gate)
{
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static cl_event marker(cl_command_queue queue, cl_event after)
{
	cl_event event;

	OCL_CHECK(clEnqueueMarkerWithWaitList(queue, 1, &after, &event));
	return event;
}

static void CL_CALLBACK count_slowly(cl_event event, cl_int status, void *count)
{
	usleep(1000);
	++*(atomic_int *)count;
}

/* This comes before any callback has blocked, as the driver waits less after each that does. */
static void test_awaited(void)
{
	cl_event gate = fixture_user_event(&ocl), next = fixture_user_event(&ocl);
	cl_event first = marker(ocl.queue, gate), second = marker(ocl.queue, next);
	static atomic_int count;

	OCL_CHECK(clSetEventCallback(gate, CL_COMPLETE, count_slowly, &count));
	OCL_CHECK(clSetEventCallback(first, CL_COMPLETE, count_slowly, &count));
	OCL_CHECK(clSetEventCallback(second, CL_COMPLETE, count_slowly, &count));
	open_gate(gate);
	OCL_CHECK(clWaitForEvents(1, &first));
	tap_eq(count, 2, "a callback that does not block has run when its event's wait returns");
	open_gate(next);
	OCL_CHECK(clFinish(ocl.queue));
	tap_eq(count, 3, "or clFinish");
	OCL_CHECK(clSetEventCallback(second, CL_COMPLETE, count_slowly, &count));
	tap_eq(count, 4, "or clSetEventCallback, if the event has ended");
}

static void test_awaited_by_a_read(void)
{
	cl_mem buffer = fixture_filled(&ocl, 1, 0);
	static atomic_int count;
	int missed = 0;

	for (int i = 1; i <= ROUNDS; i++) {
		cl_event gate = fixture_user_event(&ocl);

		OCL_CHECK(clSetEventCallback(marker(ocl.queue, gate), CL_COMPLETE, count_slowly,
					     &count));
		open_gate(gate);
		tap_require(fixture_holds(ocl.queue, buffer, 0));
		missed += count != i;
	}
	tap_eq(missed, 0, "or a blocking read of a later command");
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *statuses)
{
	*(int *)statuses = 10 * *(int *)statuses + status + 1;
}

static void test_order_of_statuses(void)
{
	int wrong = 0;

	for (int i = 0; i < ROUNDS; i++) {
		cl_event gate = fixture_user_event(&ocl), event = marker(ocl.queue, gate);
		static int seen[2];

		seen[0] = 0;
		seen[1] = 0;
		for (cl_int status = CL_COMPLETE; status <= CL_RUNNING; status++) {
			OCL_CHECK(clSetEventCallback(gate, status, note_status, &seen[0]));
			OCL_CHECK(clSetEventCallback(event, status, note_status, &seen[1]));
		}
		open_gate(gate);
		OCL_CHECK(clFinish(ocl.queue));
		wrong += seen[0] != 21 || seen[1] != 21;
	}
	tap_eq(wrong, 0,
	       "CL_RUNNING's callback comes before CL_COMPLETE's, whichever was set first");
}

static void CL_CALLBACK post_called(cl_event event, cl_int status, void *called)
{
	sem_post(called);
}

static void test_blocked(void)
{
	cl_mem buffer = fixture_filled(&ocl, 1, 1), doomed = fixture_filled(&ocl, 1, 1);
	cl_event gate = fixture_user_event(&ocl);
	cl_event event = fixture_affine(ocl.queue, affine, buffer, 2, 0, gate);
	struct heard user, running, complete, late, destroyed;
	struct timespec deadline;
	static sem_t unblocked;

	sem_init(&destroyed.called, 0, 0);
	OCL_CHECK(clSetMemObjectDestructorCallback(doomed, object_destroyed, &destroyed));
	OCL_CHECK(clEnqueueCopyBuffer(ocl.queue, buffer, doomed, 0, 0, 1, 0, NULL, NULL));
	OCL_CHECK(clReleaseMemObject(doomed));
	watch(gate, CL_COMPLETE, &user);
	watch(event, CL_RUNNING, &running);
	watch(event, CL_COMPLETE, &complete);

	pthread_mutex_lock(&lock);
	open_gate(gate);
	tap_ok(fixture_holds(ocl.queue, buffer, 2), "a read ends under a lock that callbacks take");
	tap_eq(clWaitForEvents(1, &event), CL_SUCCESS, "so does a wait for their own event");
	tap_eq(clFinish(ocl.queue), CL_SUCCESS, "and clFinish");
	watch(event, CL_COMPLETE, &late);
	sem_init(&unblocked, 0, 0);
	OCL_CHECK(clSetEventCallback(event, CL_COMPLETE, post_called, &unblocked));
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_SECONDS;
	tap_ok(!sem_timedwait(&unblocked, &deadline),
	       "a callback that needs no lock passes those that wait for it");
	pthread_mutex_unlock(&lock);

	tap_ok(hear(&running) == CL_RUNNING && hear(&complete) == CL_COMPLETE,
	       "the command's callbacks run afterwards");
	tap_eq(hear(&user), CL_COMPLETE, "as does the user event's");
	tap_eq(hear(&late), CL_COMPLETE, "one that was set on an ended event");
	tap_eq(hear(&destroyed), CL_SUCCESS, "and a buffer's destructor");
}

static void test_blocked_report(void)
{
	const size_t one = 1, too_much = 1 << 30;
	struct ocl own = ocl;
	struct heard reported;
	cl_kernel kernel;
	cl_mem buffer;

	sem_init(&reported.called, 0, 0);
	own.context = clCreateContext(NULL, 1, &own.device, error_reported, &reported, NULL);
	own.queue = ocl_queue(&own, 0);
	kernel = fixture_kernel(&own, "scratch");
	buffer = fixture_filled(&own, 1, 0);
	OCL_ARG(kernel, 0, buffer);
	OCL_CHECK(clSetKernelArg(kernel, 1, too_much, NULL));

	pthread_mutex_lock(&lock);
	tap_eq(clEnqueueNDRangeKernel(own.queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL),
	       CL_OUT_OF_RESOURCES, "a launch is refused under the lock of the context's callback");
	pthread_mutex_unlock(&lock);
	hear(&reported);
}

static void CL_CALLBACK context_destroyed(cl_context context, void *heard)
{
	/* Once for the start, and once for the end. */
	sem_post(&((struct heard *)heard)->called);
	pass_lock(heard, CL_SUCCESS);
}

static void test_blocked_context_destructor(void)
{
	struct heard destroyed;
	struct ocl own;
	cl_event gate;

	sem_init(&destroyed.called, 0, 0);
	ocl_open_device(&own, ocl.device);
	OCL_CHECK(clSetContextDestructorCallback(own.context, context_destroyed, &destroyed));
	gate = fixture_user_event(&own);
	/* So many that the last of them is the last to hold the context. */
	for (int i = 0; i < 200 * ROUNDS; i++)
		OCL_CHECK(clEnqueueMarkerWithWaitList(own.queue, !i, i ? NULL : &gate, NULL));
	OCL_CHECK(clReleaseCommandQueue(own.queue));
	OCL_CHECK(clReleaseContext(own.context));

	open_gate(gate);
	OCL_CHECK(clReleaseEvent(gate));
	pthread_mutex_lock(&lock);
	hear(&destroyed);
	gate = fixture_user_event(&ocl);
	marker(ocl.queue, gate);
	open_gate(gate);
	tap_eq(clFinish(ocl.queue), CL_SUCCESS,
	       "commands go on while another context's destructor is blocked");
	pthread_mutex_unlock(&lock);
	hear(&destroyed);
}

static void CL_CALLBACK release_event(cl_event event, cl_int status, void *called)
{
	OCL_CHECK(clReleaseEvent(event));
	sem_post(called);
}

static void test_release(void)
{
	cl_event gate, forgotten, both[2], held;
	static sem_t called;

	sem_init(&called, 0, 0);
	for (int i = 0; i < ROUNDS; i++) {
		gate = fixture_user_event(&ocl);
		OCL_CHECK(clSetEventCallback(marker(ocl.queue, gate), CL_COMPLETE, release_event,
					     &called));
		OCL_CHECK(clSetEventCallback(gate, CL_COMPLETE, release_event, &called));
		OCL_CHECK(clSetUserEventStatus(gate, i % 2 ? USER_ERROR : CL_COMPLETE));
		sem_wait(&called);
		sem_wait(&called);
	}
	tap_eq(clFinish(ocl.queue), CL_SUCCESS, "callbacks may release their own events");

	gate = both[0] = fixture_user_event(&ocl);
	forgotten = both[1] = fixture_user_event(&ocl);
	OCL_CHECK(clEnqueueMarkerWithWaitList(ocl_queue(&ocl, 0), 2, both, &held));
	OCL_CHECK(clReleaseEvent(forgotten));
	open_gate(gate);
	usleep(GRACE_US);
	tap_eq(fixture_status(held), CL_SUBMITTED,
	       "a user event that is released and never set goes on holding its command");
}

static void test_skipped_status(void)
{
	cl_event gate = fixture_user_event(&ocl), failing = fixture_user_event(&ocl);
	cl_event event = marker(ocl.queue, failing);
	struct heard user, command;

	watch(gate, CL_RUNNING, &user);
	open_gate(gate);
	tap_eq(hear(&user), CL_RUNNING, "a user event passes CL_RUNNING when it completes");
	watch(event, CL_RUNNING, &command);
	OCL_CHECK(clSetUserEventStatus(failing, USER_ERROR));
	tap_ok(hear(&command) < 0, "a command that never runs gives that callback its error");
}

static void *finish(void *queue)
{
	OCL_CHECK(clFinish(queue));
	return NULL;
}

static void test_finish(cl_command_queue_properties properties, const char *name)
{
	cl_event gates[] = { fixture_user_event(&ocl), fixture_user_event(&ocl) };
	cl_command_queue queue = ocl_queue(&ocl, properties);
	cl_event late = fixture_user_event(&ocl), last;
	pthread_t thread;

	marker(queue, gates[0]);
	marker(queue, gates[1]);
	tap_require(!pthread_create(&thread, NULL, finish, queue));
	/* Nothing shows that the thread is in clFinish, so give it plenty of time. */
	sleep(2);
	last = marker(queue, late);
	open_gate(gates[1]);
	usleep(GRACE_US);
	tap_ok(pthread_tryjoin_np(thread, NULL), "%s, clFinish waits for each earlier command",
	       name);
	open_gate(gates[0]);
	pthread_join(thread, NULL);
	tap_eq(fixture_status(last), CL_SUBMITTED, "and for no later one");
	open_gate(late);
	OCL_CHECK(clFinish(queue));
}

static cl_event launch_await(cl_command_queue queue, cl_mem flag)
{
	cl_kernel kernel = fixture_kernel(&ocl, "await");

	OCL_ARG(kernel, 0, flag);
	return fixture_launch(queue, kernel, 1, NULL);
}

static void raise_flag(cl_mem flag)
{
	const cl_int one = 1;

	OCL_CHECK(clEnqueueWriteBuffer(ocl_queue(&ocl, 0), flag, CL_TRUE, 0, sizeof(one), &one, 0,
				       NULL, NULL));
}

static void test_running(void)
{
	cl_mem flags[] = { fixture_filled(&ocl, 1, 0), fixture_filled(&ocl, 1, 0) };
	cl_event first, behind, beside;
	struct heard running;

	/* Both flags go to the device now, so that no kernel waits for that. */
	tap_require(fixture_holds(ocl.queue, flags[0], 0) && fixture_holds(ocl.queue, flags[1], 0));
	first = launch_await(ocl.queue, flags[0]);
	watch(first, CL_RUNNING, &running);
	hear(&running);
	tap_eq(fixture_status(first), CL_RUNNING, "a kernel reads CL_RUNNING while it runs");

	behind = marker(ocl.queue, first);
	beside = launch_await(ocl_queue(&ocl, 0), flags[1]);
	usleep(GRACE_US);
	tap_eq(fixture_status(behind), CL_SUBMITTED, "a command behind it does not");
	tap_eq(fixture_status(beside), CL_SUBMITTED, "nor a kernel that waits for the cores");

	raise_flag(flags[0]);
	while (fixture_status(beside) > CL_RUNNING)
		usleep(100);
	tap_eq(fixture_status(beside), CL_RUNNING, "until it has them");
	raise_flag(flags[1]);
	OCL_CHECK(clWaitForEvents(1, &beside));
}

static void test_running_by_priority(void)
{
	const cl_queue_properties low[] = { CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR, 0 };
	cl_mem flags[] = { fixture_filled(&ocl, 1, 0), fixture_filled(&ocl, 1, 0) };
	cl_event first, below, above;

	tap_require(fixture_holds(ocl.queue, flags[0], 0) && fixture_holds(ocl.queue, flags[1], 0));
	first = launch_await(ocl.queue, flags[0]);
	usleep(GRACE_US);
	below = launch_await(clCreateCommandQueueWithProperties(ocl.context, ocl.device, low, NULL),
			     flags[1]);
	above = launch_await(ocl_queue(&ocl, 0), flags[1]);
	usleep(GRACE_US);
	raise_flag(flags[0]);
	OCL_CHECK(clWaitForEvents(1, &first));
	while (fixture_status(above) > CL_RUNNING && fixture_status(below) > CL_RUNNING)
		usleep(100);
	tap_eq(fixture_status(below), CL_SUBMITTED, "of two that wait, the higher priority runs");
	raise_flag(flags[1]);
	OCL_CHECK(clWaitForEvents(1, &below));
}

int main(void)
{
	/* Freed memory is overwritten, so that a use of it shows. */
	mallopt(M_PERTURB, 0x5a);
	ocl_open(&ocl);
	affine = fixture_kernel(&ocl, "affine");

	test_awaited();
	test_awaited_by_a_read();
	test_order_of_statuses();
	test_blocked();
	test_blocked_report();
	test_blocked_context_destructor();
	test_release();
	test_skipped_status();
	test_finish(0, "in order");
	test_finish(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "out of order");
	test_running();
	test_running_by_priority();
	return tap_done();
}
