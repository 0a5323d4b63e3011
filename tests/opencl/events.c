// SPDX-License-Identifier: MIT
/* Queues and events: order, overlap, callbacks, failures and profiling. */

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "fixture.h"

#define INTS 64
#define USER_ERROR (-1234)
#define GRAPH_BUFFERS 6
#define GRAPH_STEPS 500
#define THREADS 16
#define THREAD_STEPS 50

/* Long enough for a command that is wrongly free to run. */
#define GRACE_US 50000

struct outcome {
	sem_t called;
	cl_int status;
};

static struct ocl ocl;
static cl_command_queue device_queues[2];
static unsigned int devices;
static cl_kernel affine;

static void CL_CALLBACK record(cl_event event, cl_int status, void *data)
{
	struct outcome *outcome = data;

	outcome->status = status;
	sem_post(&outcome->called);
}

static void watch(cl_event event, struct outcome *outcome)
{
	sem_init(&outcome->called, 0, 0);
	OCL_CHECK(clSetEventCallback(event, CL_COMPLETE, record, outcome));
}

static cl_int heard(struct outcome *outcome)
{
	sem_wait(&outcome->called);
	return outcome->status;
}

static cl_ulong time_of(cl_event event, cl_profiling_info which)
{
	cl_ulong ns;

	OCL_CHECK(clGetEventProfilingInfo(event, which, sizeof(ns), &ns, NULL));
	return ns;
}

static void test_user_event(void)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 1);
	cl_event gate = fixture_user_event(&ocl);
	cl_event first = fixture_affine(ocl.queue, affine, buffer, 2, 0, gate);
	cl_event second = fixture_affine(ocl.queue, affine, buffer, 1, 5, NULL);
	struct outcome outcome;

	watch(second, &outcome);
	usleep(GRACE_US);
	tap_ok(fixture_status(first) > CL_RUNNING && fixture_status(second) > CL_RUNNING,
	       "a user event holds a command and those behind it");
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	tap_eq(heard(&outcome), CL_COMPLETE, "a callback fires with nobody waiting");
	tap_eq(fixture_status(first), CL_COMPLETE, "events end in order");
	tap_ok(fixture_holds(ocl.queue, buffer, 7), "and the commands ran in order");
}

static void test_polling(void)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 1);
	cl_event event = fixture_affine(ocl.queue, affine, buffer, 1, 1, NULL);

	while (fixture_status(event) > CL_COMPLETE)
		usleep(100);
	tap_eq(fixture_status(event), CL_COMPLETE, "an event that is only polled completes");
}

static void test_failure(void)
{
	cl_command_queue other = device_queues[devices - 1];
	cl_mem buffer = fixture_filled(&ocl, INTS, 1);
	cl_event gate = fixture_user_event(&ocl);
	cl_event first = fixture_affine(ocl.queue, affine, buffer, 0, 8, gate);
	cl_event second = fixture_affine(other, affine, buffer, 0, 9, first);
	struct outcome early, late;
	cl_int value;
	cl_event third;

	watch(second, &early);
	OCL_CHECK(clSetUserEventStatus(gate, USER_ERROR));
	tap_eq(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
	       "a failure reaches a dependant's dependant");
	tap_ok(heard(&early) < 0, "its callback gets the error");
	watch(second, &late);
	tap_ok(heard(&late) < 0, "so does one that is set afterwards");

	third = fixture_affine(ocl.queue, affine, buffer, 0, 10, first);
	tap_ok(clWaitForEvents(1, &third) && fixture_status(third) < 0,
	       "a command fails if its dependency had already failed");
	tap_eq(clEnqueueReadBuffer(ocl.queue, buffer, CL_TRUE, 0, sizeof(value), &value, 1, &gate,
				   NULL),
	       CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a blocking read says so");
	tap_ok(!clEnqueueMapBuffer(ocl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(value), 1,
				   &gate, NULL, &value) &&
		       value == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
	       "and a blocking map");
	tap_ok(fixture_holds(ocl.queue, buffer, 1) && fixture_holds(other, buffer, 1),
	       "none of them ran, and the queues go on working");
}

static void test_out_of_order(void)
{
	cl_command_queue queue = ocl_queue(&ocl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem held = fixture_filled(&ocl, INTS, 1);
	cl_mem free_running = fixture_filled(&ocl, INTS, 1);
	cl_event gate = fixture_user_event(&ocl);
	cl_event event, marker, last;

	fixture_affine(queue, affine, held, 2, 0, gate);
	event = fixture_affine(queue, affine, free_running, 3, 0, NULL);
	OCL_CHECK(clEnqueueMarkerWithWaitList(queue, 1, &event, &marker));
	OCL_CHECK(clWaitForEvents(1, &marker));
	tap_ok(fixture_holds(queue, free_running, 3),
	       "out of order, a kernel, a marker and a blocking read pass a held command");

	OCL_CHECK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
	OCL_CHECK(clEnqueueWaitForEvents(queue, 1, &marker));
	last = fixture_affine(queue, affine, held, 1, 5, NULL);
	usleep(GRACE_US);
	tap_ok(fixture_status(last) > CL_RUNNING, "nothing passes a barrier, even after a second");
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clFinish(queue));
	tap_ok(fixture_holds(queue, held, 7), "the barrier ordered both kernels");
}

/* The kernels end only if the write runs beside them. */
static void test_overlap(void)
{
	cl_command_queue queue = ocl_queue(&ocl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_kernel await = fixture_kernel(&ocl, "await");
	cl_mem flag = fixture_filled(&ocl, 1, 0);
	const cl_int one = 1;

	OCL_ARG(await, 0, flag);
	for (int i = 0; i < 20; i++)
		fixture_launch(queue, await, 1, NULL);
	usleep(GRACE_US);
	OCL_CHECK(clEnqueueWriteBuffer(queue, flag, CL_TRUE, 0, sizeof(one), &one, 0, NULL, NULL));
	tap_eq(clFinish(queue), CL_SUCCESS, "a transfer overlaps a backlog of kernels");
}

/* The markers stand for all that came before them, though each looks back only to the last. */
static void test_marker_chain(void)
{
	cl_command_queue queue = ocl_queue(&ocl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_event gates[] = { fixture_user_event(&ocl), fixture_user_event(&ocl) };
	cl_event twice[] = { gates[1], gates[1] };
	cl_event marker;

	OCL_CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gates[0], NULL));
	OCL_CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
	OCL_CHECK(clEnqueueBarrierWithWaitList(queue, ARRAY_SIZE(twice), twice, NULL));
	OCL_CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
	OCL_CHECK(clSetUserEventStatus(gates[1], CL_COMPLETE));
	usleep(GRACE_US);
	tap_eq(fixture_status(marker), CL_SUBMITTED, "a marker waits for what an earlier one does");
	OCL_CHECK(clSetUserEventStatus(gates[0], USER_ERROR));
	tap_ok(clWaitForEvents(1, &marker), "and fails with it");
}

/* A kernel that prints retires only once stdout is free, and holds up the events behind it. */
static void test_submitted_ahead(void)
{
	cl_command_queue other = ocl_queue(&ocl, 0);
	cl_kernel say = fixture_kernel(&ocl, "say");
	cl_mem buffer = fixture_filled(&ocl, 1, 1);
	cl_event first, second;
	static cl_int result;

	OCL_ARG(say, 0, result);
	flockfile(stdout);
	fixture_launch(ocl.queue, say, 1, NULL);
	first = fixture_affine(ocl.queue, affine, buffer, 2, 0, NULL);
	second = fixture_affine(other, affine, buffer, 3, 0, first);
	OCL_CHECK(clEnqueueReadBuffer(ocl.queue, buffer, CL_FALSE, 0, sizeof(result), &result, 1,
				      &second, NULL));
	while (!__atomic_load_n(&result, __ATOMIC_RELAXED))
		usleep(100);
	tap_ok(result == 6 && fixture_status(second) > CL_COMPLETE,
	       "a chain across queues runs on its fences, before its events have ended");
	funlockfile(stdout);
	OCL_CHECK(clFinish(ocl.queue));
}

static void test_profiling(void)
{
	cl_command_queue queue = ocl_queue(&ocl, CL_QUEUE_PROFILING_ENABLE);
	cl_mem buffer = fixture_filled(&ocl, 1 << 16, 1);
	cl_ulong now, host, last;
	bool ordered;
	cl_event events[3];

	OCL_CHECK(clGetDeviceAndHostTimer(ocl.device, &last, &host));
	events[0] = fixture_affine(queue, affine, buffer, 1, 1, NULL);
	OCL_CHECK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4096, 4096, 0, NULL, &events[1]));
	OCL_CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[2]));
	OCL_CHECK(clFinish(queue));
	OCL_CHECK(clGetDeviceAndHostTimer(ocl.device, &now, &host));

	ordered = last <= time_of(events[0], CL_PROFILING_COMMAND_QUEUED);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		cl_ulong submit = time_of(events[i], CL_PROFILING_COMMAND_SUBMIT);
		cl_ulong start = time_of(events[i], CL_PROFILING_COMMAND_START);
		cl_ulong end = time_of(events[i], CL_PROFILING_COMMAND_END);

		ordered &= time_of(events[i], CL_PROFILING_COMMAND_QUEUED) <= submit &&
			   submit <= start && last <= start && start <= end && end <= now;
		last = end;
	}
	tap_ok(ordered, "profiling times are in order, on the device's clock");
	tap_ok(time_of(events[0], CL_PROFILING_COMMAND_END) >
		       time_of(events[0], CL_PROFILING_COMMAND_START),
	       "a kernel takes time");
}

/* Each buffer's commands are chained by events alone, over any queue, device and user event. */
static void test_graph(void)
{
	cl_command_queue queues[] = { device_queues[0], device_queues[devices - 1],
				      ocl_queue(&ocl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) };
	cl_event last[GRAPH_BUFFERS], gate = fixture_user_event(&ocl);
	cl_uint expected[GRAPH_BUFFERS] = { 0 };
	cl_mem buffers[GRAPH_BUFFERS];
	bool ok = true;

	for (int i = 0; i < GRAPH_BUFFERS; i++) {
		buffers[i] = fixture_filled(&ocl, INTS, 0);
		last[i] = fixture_affine(queues[2], affine, buffers[i], 1, 0, gate);
	}
	for (int step = 0; step < GRAPH_STEPS; step++) {
		cl_command_queue queue = queues[fixture_random(ARRAY_SIZE(queues))];
		size_t i = fixture_random(GRAPH_BUFFERS);
		cl_event before = last[i];

		if (!fixture_random(50)) {
			OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
			gate = fixture_user_event(&ocl);
			OCL_CHECK(clEnqueueMarkerWithWaitList(queues[0], 1, &gate, NULL));
		}
		last[i] = fixture_affine(queue, affine, buffers[i], 3, step, before);
		expected[i] = expected[i] * 3 + step;
		OCL_CHECK(clReleaseEvent(before));
	}
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clWaitForEvents(GRAPH_BUFFERS, last));
	for (int i = 0; i < GRAPH_BUFFERS; i++)
		ok &= fixture_holds(ocl.queue, buffers[i], (cl_int)expected[i]);
	tap_ok(ok, "a random graph of %d kernels on %u device(s) keeps its order", GRAPH_STEPS,
	       devices);
}

static void *count_up(void *result)
{
	cl_kernel kernel = fixture_kernel(&ocl, "affine");
	cl_mem buffer = fixture_filled(&ocl, INTS, 0);

	for (int i = 0; i < THREAD_STEPS; i++) {
		cl_event event = fixture_affine(ocl.queue, kernel, buffer, 1, 1, NULL);

		if (i % 3)
			OCL_CHECK(i % 3 == 1 ? clWaitForEvents(1, &event) : clFinish(ocl.queue));
		OCL_CHECK(clReleaseEvent(event));
	}
	*(bool *)result = fixture_holds(ocl.queue, buffer, THREAD_STEPS);
	return NULL;
}

static void test_threads(void)
{
	pthread_t threads[THREADS];
	bool results[THREADS];
	bool ok = true;

	for (int i = 0; i < THREADS; i++)
		tap_require(!pthread_create(&threads[i], NULL, count_up, &results[i]));
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		ok &= results[i];
	}
	tap_ok(ok, "%d threads share a queue", THREADS);
}

/* There are more of them than a context has logs for. */
static void test_printing_backlog(void)
{
	cl_kernel say = fixture_kernel(&ocl, "say");
	int real_stdout = dup(STDOUT_FILENO);
	FILE *printed = tmpfile();
	char line[16], want[16];
	cl_int count = 0;

	tap_require(printed && real_stdout >= 0 && dup2(fileno(printed), STDOUT_FILENO) >= 0);
	for (cl_int i = 0; i < 50; i++) {
		OCL_ARG(say, 0, i);
		fixture_launch(ocl.queue, say, 1, NULL);
	}
	OCL_CHECK(clFinish(ocl.queue));
	tap_require(dup2(real_stdout, STDOUT_FILENO) >= 0);

	rewind(printed);
	while (fgets(line, sizeof(line), printed) &&
	       snprintf(want, sizeof(want), "# %d\n", count) && !strcmp(line, want))
		count++;
	tap_eq(count, 50, "queued kernels have printed in order when clFinish returns");
	fclose(printed);
}

int main(void)
{
	devices = fixture_open_all(&ocl, device_queues, ARRAY_SIZE(device_queues));
	affine = fixture_kernel(&ocl, "affine");

	test_user_event();
	test_polling();
	test_failure();
	test_out_of_order();
	test_marker_chain();
	test_overlap();
	test_submitted_ahead();
	test_profiling();
	test_graph();
	test_threads();
	test_printing_backlog();
	return tap_done();
}
