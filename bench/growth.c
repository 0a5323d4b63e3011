// SPDX-License-Identifier: MIT
/*
 * How the OpenCL runtime's time grows with its work. Each measurement is taken at a small size and
 * at ten times that, in turn, and prints both as wall time and as the process's CPU time.
 */

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ocl.h"

#define SAMPLES 5
#define GROWTH 10
#define THREAD_LAUNCHES 4000

struct measurement {
	const char *name;
	void (*run)(int size);
	int size;
};

static struct ocl ocl;
static cl_program program;
static cl_kernel counter;
static cl_mem count;
static cl_int launched;
static cl_command_queue unordered;
static double wall_seconds, cpu_seconds;

static double cpu_now(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

static void start_clocks(void)
{
	wall_seconds = ocl_now();
	cpu_seconds = cpu_now();
}

static void stop_clocks(void)
{
	wall_seconds = ocl_now() - wall_seconds;
	cpu_seconds = cpu_now() - cpu_seconds;
}

static void *array_of(int size, size_t element_bytes)
{
	void *array = calloc(size, element_bytes);

	if (!array)
		err(EXIT_FAILURE, "cannot make an array");
	return array;
}

static cl_event user_event(void)
{
	cl_int error;
	cl_event event = clCreateUserEvent(ocl.context, &error);

	OCL_CHECK(error);
	return event;
}

static void complete(cl_event gate)
{
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clReleaseEvent(gate));
}

static void launch(cl_command_queue queue, cl_uint waits, const cl_event *wait_list)
{
	const size_t one = 1;

	OCL_CHECK(clEnqueueNDRangeKernel(queue, counter, 1, NULL, &one, &one, waits, wait_list,
					 NULL));
	__atomic_fetch_add(&launched, 1, __ATOMIC_RELAXED);
}

static void run_barriers(int size)
{
	start_clocks();
	for (int i = 0; i < size; i++) {
		launch(unordered, 0, NULL);
		OCL_CHECK(clEnqueueBarrierWithWaitList(unordered, 0, NULL, NULL));
	}
	OCL_CHECK(clFinish(unordered));
	stop_clocks();
}

static void run_markers(int size)
{
	cl_event gate = user_event();

	start_clocks();
	launch(unordered, 1, &gate);
	for (int i = 0; i < size; i++)
		OCL_CHECK(clEnqueueMarkerWithWaitList(unordered, 0, NULL, NULL));
	complete(gate);
	OCL_CHECK(clFinish(unordered));
	stop_clocks();
}

static void run_kernels(int size)
{
	cl_kernel *kernels = array_of(size, sizeof(cl_kernel));

	for (int i = 0; i < size; i++)
		kernels[i] = ocl_kernel(program, "count");
	start_clocks();
	for (int i = 0; i < size; i++)
		OCL_CHECK(clReleaseKernel(kernels[i]));
	stop_clocks();
	free(kernels);
}

/* End a measurement of maps. The last one mapped is the first to be unmapped. */
static void unmap_all(cl_mem mem, void **mapped, int size)
{
	for (int i = size - 1; i >= 0; i--)
		OCL_CHECK(clEnqueueUnmapMemObject(ocl.queue, mem, mapped[i], 0, NULL, NULL));
	OCL_CHECK(clFinish(ocl.queue));
	stop_clocks();
	OCL_CHECK(clReleaseMemObject(mem));
	free(mapped);
}

static void run_maps(int size)
{
	cl_mem buffer = clCreateBuffer(ocl.context, 0, size, NULL, NULL);
	void **mapped = array_of(size, sizeof(void *));
	cl_int error;

	start_clocks();
	for (int i = 0; i < size; i++) {
		mapped[i] = clEnqueueMapBuffer(ocl.queue, buffer, CL_FALSE, CL_MAP_WRITE, i, 1, 0,
					       NULL, NULL, &error);
		OCL_CHECK(error);
	}
	unmap_all(buffer, mapped, size);
}

/* Each map is one pixel, and they fill the image's rows. */
static void run_image_maps(int size)
{
	const size_t width = 100, pixel[3] = { 1, 1, 1 };
	const cl_image_format format = { CL_R, CL_UNSIGNED_INT8 };
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = width,
				     .image_height = size / width };
	cl_mem image = clCreateImage(ocl.context, 0, &format, &desc, NULL, NULL);
	void **mapped = array_of(size, sizeof(void *));
	size_t pitch;
	cl_int error;

	start_clocks();
	for (int i = 0; i < size; i++) {
		const size_t origin[3] = { i % width, i / width };

		mapped[i] = clEnqueueMapImage(ocl.queue, image, CL_FALSE, CL_MAP_WRITE, origin,
					      pixel, &pitch, NULL, 0, NULL, NULL, &error);
		OCL_CHECK(error);
	}
	unmap_all(image, mapped, size);
}

static void run_wait_list(int size)
{
	cl_event *events = array_of(size, sizeof(cl_event));

	for (int i = 0; i < size; i++)
		events[i] = user_event();
	start_clocks();
	launch(ocl.queue, size, events);
	for (int i = 0; i < size; i++)
		complete(events[i]);
	OCL_CHECK(clFinish(ocl.queue));
	stop_clocks();
	free(events);
}

/* The list names commands that start one after another, and the last of them first. */
static void run_command_list(int size)
{
	cl_event *events = array_of(size, sizeof(cl_event)), gate = user_event();

	start_clocks();
	for (int i = size; i--;)
		OCL_CHECK(clEnqueueMarkerWithWaitList(ocl.queue, 1, &gate, &events[i]));
	launch(unordered, size, events);
	complete(gate);
	OCL_CHECK(clFinish(unordered));
	stop_clocks();
	for (int i = 0; i < size; i++)
		OCL_CHECK(clReleaseEvent(events[i]));
	free(events);
}

struct worker {
	pthread_t thread;
	cl_command_queue queue;
	int launches;
};

static void *launch_and_wait(void *data)
{
	const struct worker *worker = data;

	for (int i = 0; i < worker->launches; i++) {
		launch(worker->queue, 0, NULL);
		OCL_CHECK(clFinish(worker->queue));
	}
	return NULL;
}

/* The same launches, however many threads share them. */
static void run_workers(int size, cl_command_queue shared)
{
	struct worker *workers = array_of(size, sizeof(*workers));

	start_clocks();
	for (struct worker *worker = workers; worker < workers + size; worker++) {
		worker->queue = shared ?: ocl_queue(&ocl, 0);
		worker->launches = THREAD_LAUNCHES / size;
		if (pthread_create(&worker->thread, NULL, launch_and_wait, worker))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (struct worker *worker = workers; worker < workers + size; worker++) {
		pthread_join(worker->thread, NULL);
		if (!shared)
			OCL_CHECK(clReleaseCommandQueue(worker->queue));
	}
	stop_clocks();
	free(workers);
}

static void run_threads(int size)
{
	run_workers(size, NULL);
}

static void run_sharing_threads(int size)
{
	run_workers(size, ocl.queue);
}

static void sample(const struct measurement *measurement, int factor, const char *key)
{
	measurement->run(measurement->size * factor);
	printf("%s %.4f\n%s-cpu %.4f\n", key, wall_seconds * 1e3, key, cpu_seconds * 1e3);
}

static void measure(const struct measurement *measurement)
{
	cl_int counted = 0;

	ocl_open(&ocl);
	unordered = ocl_queue(&ocl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	program = ocl_build(&ocl, "kernel void count(global int *n) { atomic_inc(n); }", NULL);
	counter = ocl_kernel(program, "count");
	count = ocl_buffer(&ocl, sizeof(counted), &counted);
	OCL_ARG(counter, 0, count);

	measurement->run(measurement->size);
	for (int i = 0; i < SAMPLES; i++) {
		sample(measurement, 1, "small");
		sample(measurement, GROWTH, "large");
	}
	ocl_read(&ocl, count, sizeof(counted), &counted);
	if (counted != launched)
		errx(EXIT_FAILURE, "%d of %d kernels ran", counted, launched);
}

int main(int argc, char **argv)
{
	static const struct measurement measurements[] = {
		{ "barriers", run_barriers, 200 },
		{ "markers", run_markers, 200 },
		{ "kernels", run_kernels, 2000 },
		{ "maps", run_maps, 2000 },
		{ "wait-list", run_wait_list, 2000 },
		{ "command-list", run_command_list, 2000 },
		{ "threads", run_threads, 4 },
		{ "sharing-threads", run_sharing_threads, 4 },
		{ "image-maps", run_image_maps, 2000 },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(measurements) / sizeof(*measurements); i++) {
		if (!strcmp(argv[1], measurements[i].name)) {
			measure(&measurements[i]);
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE,
	     "usage: growth barriers|markers|kernels|maps|image-maps|wait-list|command-list|threads|sharing-threads");
}
