// SPDX-License-Identifier: MIT
/* cl_khr_command_buffer, through Debian 12's prototypes and through those of version 0.9.5. */
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "extension.h"
#include "ferry_drm.h"

#define SIDE 8UL
#define INTS (SIDE * SIDE)
#define ROW (SIDE * sizeof(cl_int))
#define BYTES (INTS * sizeof(cl_int))
/* More than a queue of the device holds at a time. */
#define MANY 1100
#define AT(x, y) ((const size_t[]){ x, y, 0 })
#define SIZE(x, y) ((const size_t[]){ x, y, 1 })

/* The system's headers may have either form, so the calls go through no prototype. */
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
typedef cl_int (*unprototyped)();
#define FUNCTION(name) \
	((unprototyped)clGetExtensionFunctionAddressForPlatform(ocl.platform, #name "KHR"))

/* What follows an early call's arguments on the stack must not matter. */
#define JUNK ((void *)&ocl)
#define RECORD(name, buffer, ...)                                  \
	(early ? FUNCTION(name)(buffer, NULL, __VA_ARGS__, JUNK) : \
		 FUNCTION(name)(buffer, NULL, NULL, __VA_ARGS__))
#define PLAINLY 0, NULL, NULL, NULL

static const char source[] =
#include "command_buffers.cl.h"
	;

static struct ocl ocl;
static cl_command_queue queues[2];
static cl_program program;
static cl_kernel affine;
static bool early;
static atomic_int submits;

/* libdrm finds this one first. */
int ioctl(int fd, unsigned long request, ...)
{
	void *argument;
	va_list args;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	submits += request == DRM_IOCTL_FERRY_SUBMIT;
	return (int)syscall(SYS_ioctl, fd, request, argument);
}

static cl_command_buffer_khr create(cl_command_queue queue, cl_command_buffer_flags_khr flags)
{
	const cl_command_buffer_properties_khr properties[] = { CL_COMMAND_BUFFER_FLAGS_KHR, flags,
								0 };
	cl_int error;
	cl_command_buffer_khr buffer = KHR(clCreateCommandBuffer)(1, &queue, properties, &error);

	OCL_CHECK(error);
	return buffer;
}

static void record_launch(cl_command_buffer_khr buffer, cl_kernel kernel, size_t items)
{
	OCL_CHECK(KHR(clCommandNDRangeKernel)(buffer, NULL, NULL, kernel, 1, NULL, &items,
					      &(size_t){ 1 }, PLAINLY));
}

static void record_affine(cl_command_buffer_khr buffer, cl_mem mem, cl_int factor, cl_int term)
{
	OCL_ARG(affine, 0, mem);
	OCL_ARG(affine, 1, factor);
	OCL_ARG(affine, 2, term);
	record_launch(buffer, affine, INTS);
}

static cl_event replay(cl_command_buffer_khr buffer, cl_event after)
{
	cl_event event;

	OCL_CHECK(KHR(clEnqueueCommandBuffer)(0, NULL, buffer, !!after, after ? &after : NULL,
					      &event));
	return event;
}

/* Finalise it, run it once and release it. */
static cl_event run(cl_command_buffer_khr buffer)
{
	cl_event event;

	OCL_CHECK(KHR(clFinalizeCommandBuffer)(buffer));
	event = replay(buffer, NULL);
	OCL_CHECK(KHR(clReleaseCommandBuffer)(buffer));
	clWaitForEvents(1, &event);
	return event;
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr buffer)
{
	cl_command_buffer_state_khr state;

	OCL_CHECK(KHR(clGetCommandBufferInfo)(buffer, CL_COMMAND_BUFFER_STATE_KHR, sizeof(state),
					      &state, NULL));
	return state;
}

static cl_mem make_image(cl_mem storage)
{
	const cl_image_format format = { CL_R, CL_SIGNED_INT32 };
	const cl_image_desc square = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				       .image_width = SIDE,
				       .image_height = SIDE };
	const cl_image_desc line = { .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
				     .image_width = INTS,
				     .buffer = storage };

	return fixture_image(&ocl, 0, &format, storage ? &line : &square, NULL);
}

/* Each command takes what the one before it has left. */
static void test_commands(void)
{
	cl_mem a = fixture_filled(&ocl, INTS, 0), b = fixture_filled(&ocl, INTS, 0);
	cl_mem first = make_image(NULL), second = make_image(NULL);
	cl_command_buffer_khr buffer = create(ocl.queue, 0);
	cl_int pattern = 5, got[SIDE][SIDE], want[SIDE][SIDE] = { { 0 } };
	cl_sync_point_khr points[3] = { 0 };
	const cl_int4 colour = { { -3 } };

	OCL_CHECK(RECORD(clCommandBarrierWithWaitList, buffer, PLAINLY));
	OCL_CHECK(RECORD(clCommandBarrierWithWaitList, buffer, 0, NULL, &points[0], NULL));
	OCL_CHECK(RECORD(clCommandFillBuffer, buffer, a, &pattern, sizeof(pattern), ROW, ROW, 1,
			 points, &points[1], NULL));
	pattern = 0;
	record_affine(buffer, a, 2, 1);
	OCL_CHECK(RECORD(clCommandBarrierWithWaitList, buffer, 2, points, &points[2], NULL));
	OCL_CHECK(RECORD(clCommandCopyBuffer, buffer, a, b, ROW, 2 * ROW, 2 * ROW, PLAINLY));
	OCL_CHECK(RECORD(clCommandCopyBufferToImage, buffer, b, first, 0UL, AT(0, 0),
			 SIZE(SIDE, SIDE), PLAINLY));
	OCL_CHECK(
		RECORD(clCommandFillImage, buffer, first, &colour, AT(1, 2), SIZE(2, 1), PLAINLY));
	OCL_CHECK(RECORD(clCommandCopyImage, buffer, first, second, AT(0, 2), AT(1, 0), SIZE(4, 2),
			 PLAINLY));
	OCL_CHECK(RECORD(clCommandCopyImageToBuffer, buffer, second, a, AT(1, 0), SIZE(4, 2), ROW,
			 PLAINLY));
	OCL_CHECK(RECORD(clCommandCopyBufferRect, buffer, a, b, AT(0, 2), AT(sizeof(cl_int), 5),
			 SIZE(ROW / 2, 2), ROW / 2, 0UL, ROW, 0UL, 1, &points[2], NULL, NULL));
	OCL_CHECK(RECORD(clCommandBarrierWithWaitList, buffer, PLAINLY));
	tap_ok(fixture_holds(ocl.queue, a, 0) && points[0] && points[1] > points[0] &&
		       points[2] > points[1],
	       "%s form: recording runs nothing, and gives sync points",
	       early ? "early" : "current");

	for (size_t x = 0; x < SIDE; x++) {
		want[2][x] = 11;
		want[3][x] = 1;
	}
	memcpy(&want[5][1], (cl_int[]){ 11, -3, -3, 11 }, ROW / 2);
	memcpy(&want[6][1], (cl_int[]){ 1, 1, 1, 1 }, ROW / 2);
	tap_eq(event_type(run(buffer)), CL_COMMAND_COMMAND_BUFFER_KHR, "a replay has an event");
	ocl_read(&ocl, b, sizeof(got), got);
	tap_ok(!memcmp(got, want, sizeof(got)), "and runs each kind of command, in order");
}

static void test_refusals(void)
{
	cl_command_buffer_khr buffer = create(ocl.queue, 0);
	cl_mem a = fixture_filled(&ocl, INTS, 1), b = fixture_filled(&ocl, INTS, 2);
	const cl_sync_point_khr unknown = 1;
	cl_mutable_command_khr handle;

	tap_eq(RECORD(clCommandCopyBuffer, buffer, NULL, b, ROW, ROW, ROW, PLAINLY),
	       CL_INVALID_MEM_OBJECT, "a copy needs a source");
	tap_eq(RECORD(clCommandCopyBuffer, buffer, a, NULL, ROW, ROW, ROW, PLAINLY),
	       CL_INVALID_MEM_OBJECT, "and a destination");
	tap_eq(RECORD(clCommandFillBuffer, buffer, NULL, &handle, 4UL, 0UL, ROW, PLAINLY),
	       CL_INVALID_MEM_OBJECT, "so does a fill");
	tap_eq(RECORD(clCommandCopyBuffer, buffer, a, b, 0UL, ROW, BYTES, PLAINLY),
	       CL_INVALID_VALUE, "a copy stays in its buffer");
	tap_eq(RECORD(clCommandCopyBuffer, buffer, a, b, 0UL, 0UL, ROW, 0, NULL, NULL, &handle),
	       CL_INVALID_VALUE, "it is not mutable");
	tap_eq(RECORD(clCommandBarrierWithWaitList, buffer, 1, &unknown, NULL, NULL),
	       CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "what was refused has no sync point");
	tap_eq(RECORD(clCommandBarrierWithWaitList, buffer, 0, &unknown, NULL, NULL),
	       CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "a list has a length");
	OCL_ARG(affine, 0, b);
	tap_eq(KHR(clCommandNDRangeKernel)(buffer, NULL, NULL, affine, 1, NULL, &(size_t){ 7 },
					   &(size_t){ 4 }, PLAINLY),
	       CL_INVALID_WORK_GROUP_SIZE, "the groups of OpenCL C 1.2 are uniform");
	tap_ok(fixture_status(run(buffer)) == CL_COMPLETE && fixture_holds(ocl.queue, b, 2),
	       "and none of it runs");
}

static cl_int creation_error(cl_command_buffer_flags_khr flags)
{
	const cl_command_buffer_properties_khr properties[] = { CL_COMMAND_BUFFER_FLAGS_KHR, flags,
								0 };
	cl_int error;

	return KHR(clCreateCommandBuffer)(1, &ocl.queue, properties, &error) ? 0 : error;
}

static void CL_CALLBACK count_destruction(cl_mem mem, void *count)
{
	++*(atomic_int *)count;
}

static void test_lifetimes(void)
{
	cl_mem source = fixture_filled(&ocl, INTS, 6), view = make_image(source);
	cl_mem image = make_image(NULL), result = fixture_filled(&ocl, INTS, 0);
	cl_sampler sampler = clCreateSamplerWithProperties(
		ocl.context, (cl_sampler_properties[]){ CL_SAMPLER_NORMALIZED_COORDS, 0, 0 }, NULL);
	cl_command_buffer_khr buffer = create(ocl.queue, 0);
	cl_kernel kernel = ocl_kernel(program, "sample");
	cl_event gate = fixture_user_event(&ocl);
	static atomic_int destroyed;

	OCL_CHECK(RECORD(clCommandCopyImage, buffer, view, image, AT(0, 0), AT(0, 0), SIZE(1, 1),
			 PLAINLY));
	OCL_ARG(kernel, 0, image);
	OCL_ARG(kernel, 1, sampler);
	OCL_ARG(kernel, 2, result);
	record_launch(buffer, kernel, INTS);
	OCL_CHECK(KHR(clFinalizeCommandBuffer)(buffer));
	OCL_CHECK(clEnqueueFillBuffer(ocl.queue, source, &(cl_int){ 9 }, sizeof(cl_int), 0, BYTES,
				      0, NULL, NULL));

	OCL_CHECK(clSetMemObjectDestructorCallback(source, count_destruction, &destroyed));
	OCL_CHECK(clSetMemObjectDestructorCallback(image, count_destruction, &destroyed));
	OCL_CHECK(clReleaseMemObject(view) | clReleaseMemObject(source) |
		  clReleaseMemObject(image) | clReleaseSampler(sampler) | clReleaseKernel(kernel));
	replay(buffer, gate);
	tap_eq(state_of(buffer), CL_COMMAND_BUFFER_STATE_PENDING_KHR, "a held replay is pending");
	tap_eq(KHR(clEnqueueCommandBuffer)(0, NULL, buffer, 0, NULL, NULL), CL_INVALID_OPERATION,
	       "so there is no second");
	OCL_CHECK(KHR(clReleaseCommandBuffer)(buffer));
	tap_eq(destroyed, 0, "it keeps its objects, even once it is released");
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clFinish(ocl.queue));
	tap_eq(destroyed, 2, "until it ends");
	tap_ok(fixture_holds(ocl.queue, result, 9), "it reads what they hold when it runs");
}

static void test_devices(void)
{
	cl_command_buffer_khr doubling = create(queues[0], CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
	cl_command_buffer_khr adding = create(queues[1], CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
	cl_mem a = fixture_filled(&ocl, INTS, 1), b = fixture_filled(&ocl, INTS, 0);
	cl_event gate = fixture_user_event(&ocl), event = gate;

	record_affine(doubling, a, 2, 0);
	OCL_CHECK(RECORD(clCommandCopyBuffer, adding, a, b, 0UL, 0UL, BYTES, PLAINLY));
	record_affine(adding, b, 1, 1);
	OCL_CHECK(RECORD(clCommandCopyBuffer, adding, b, a, 0UL, 0UL, BYTES, PLAINLY));
	OCL_CHECK(KHR(clFinalizeCommandBuffer)(doubling) | KHR(clFinalizeCommandBuffer)(adding));
	for (int i = 0; i < 5; i++)
		event = replay(adding, replay(doubling, event));
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clWaitForEvents(1, &event));
	tap_ok(fixture_holds(queues[0], a, 63) && fixture_holds(queues[0], b, 63),
	       "replays on two devices see what the other has written");
	tap_eq(KHR(clEnqueueCommandBuffer)(1, &queues[1], doubling, 0, NULL, NULL),
	       CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, "each stays on its own device");

	gate = fixture_user_event(&ocl);
	event = replay(doubling, gate);
	OCL_CHECK(clSetUserEventStatus(gate, -1));
	tap_ok(clWaitForEvents(1, &event) && fixture_holds(queues[0], a, 63) &&
		       state_of(doubling) == CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
	       "one behind a failed event does not run, and is not pending any more");
}

static void test_length(int launches)
{
	cl_command_buffer_khr buffer = create(ocl.queue, 0);
	cl_mem mem = fixture_filled(&ocl, INTS, 0);
	cl_uint want = 0;
	int submitted;

	for (int i = 0; i < launches; i++) {
		record_affine(buffer, mem, 3, i);
		want = want * 3 + i;
	}
	tap_require(fixture_holds(ocl.queue, mem, 0));
	submits = 0;
	run(buffer);
	submitted = submits;
	tap_ok(fixture_holds(ocl.queue, mem, want), "%d launches each have their own arguments",
	       launches);
	if (launches < MANY && strstr(ocl.name, "/dev/accel"))
		tap_eq(submitted, 1, "and are one submit");
}

/* The launches differ in their last groups, and the first use of the variable is a recorded one. */
static void test_non_uniform(void)
{
	static const size_t sizes[][2] = { { 7, 5 }, { 8, 3 }, { 3, 1 } }, local[] = { 4, 2 };
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, source, "-cl-std=CL3.0"), "measure");
	cl_command_buffer_khr buffer = create(ocl.queue, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
	cl_mem out[ARRAY_SIZE(sizes)];
	bool right = true;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		out[i] = fixture_filled(&ocl, INTS, 0);
		OCL_ARG(kernel, 0, out[i]);
		OCL_CHECK(KHR(clCommandNDRangeKernel)(buffer, NULL, NULL, kernel, 2, AT(0, i),
						      sizes[i], local, PLAINLY));
	}
	OCL_CHECK(KHR(clFinalizeCommandBuffer)(buffer));
	replay(buffer, NULL);
	replay(buffer, NULL);
	OCL_CHECK(KHR(clReleaseCommandBuffer)(buffer));

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		cl_int got[SIDE][SIDE], want[SIDE][SIDE] = { { 0 } };

		for (size_t y = 0; y < sizes[i][1]; y++) {
			for (size_t x = 0; x < sizes[i][0]; x++)
				want[i + y][x] = 2 * MIN(local[0], sizes[i][0] - x + x % local[0]) *
						 MIN(local[1], sizes[i][1] - y + y % local[1]);
		}
		/* It has run once in each replay. */
		want[i][0] += 100 * (2 * i + ARRAY_SIZE(sizes));
		ocl_read(&ocl, out[i], sizeof(got), got);
		right &= !memcmp(got, want, sizeof(got));
	}
	tap_ok(right, "launches may have smaller last groups, and share a program's variable");
}

/* Run a command buffer, and return what it prints. */
static const char *printed_by(cl_command_buffer_khr buffer, cl_int *status)
{
	int file = memfd_create("stdout", 0), real = dup(STDOUT_FILENO);
	static char text[4096];
	ssize_t length;

	tap_require(file >= 0 && real >= 0 && dup2(file, STDOUT_FILENO) >= 0);
	*status = fixture_status(run(buffer));
	length = pread(file, text, sizeof(text) - 1, 0);
	tap_require(dup2(real, STDOUT_FILENO) >= 0 && length >= 0);
	close(real);
	close(file);
	text[length] = '\0';
	return text;
}

/* With a @fault this loses the context. */
static void test_printing(bool fault)
{
	cl_kernel kernels[] = { ocl_kernel(program, "say"), ocl_kernel(program, "shout") };
	cl_command_buffer_khr buffer = create(ocl.queue, 0);
	cl_int status;

	for (cl_int i = 0; i < 7; i++) {
		cl_int number = fault && i == 3 ? -i : i;

		OCL_ARG(kernels[i % 2], 0, number);
		record_launch(buffer, kernels[i % 2], 1);
	}
	if (fault)
		tap_ok(!strcmp(printed_by(buffer, &status), "0,1.0!2,-3.0!") &&
			       status == CL_OUT_OF_RESOURCES,
		       "a fault ends a replay, and what was printed until then comes out");
	else
		tap_ok(!strcmp(printed_by(buffer, &status), "0,1.0!2,3.0!4,5.0!6,") && !status,
		       "kernels print in their order, each with its own formats");
}

static cl_ulong duration(cl_event event)
{
	cl_ulong submit, start, end;

	OCL_CHECK(clWaitForEvents(1, &event));
	OCL_CHECK(
		clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_SUBMIT, sizeof(submit), &submit,
					NULL) |
		clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start,
					NULL) |
		clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL));
	tap_require(submit <= start && start < end);
	return end - start;
}

static void test_chip_time(void)
{
	cl_command_queue queue = ocl_queue(&ocl, CL_QUEUE_PROFILING_ENABLE);
	cl_command_buffer_khr buffer = create(queue, 0);
	cl_mem mem = fixture_filled(&ocl, INTS, 0);

	for (int i = 0; i < 3; i++)
		record_affine(buffer, mem, 1, 1);
	tap_eq(duration(run(buffer)), 3 * duration(fixture_launch(queue, affine, INTS, NULL)),
	       "a replay takes the chip time of its launches");
	tap_ok(fixture_holds(queue, mem, 4), "which all run");
}

/* The checker is to report the second launch only, which reads what nothing has written. */
static void misuse(void)
{
	cl_mem set = ocl_buffer(&ocl, BYTES, NULL), unset = ocl_buffer(&ocl, BYTES, NULL);
	cl_kernel careful = ocl_kernel(program, "careful"),
		  careless = ocl_kernel(program, "careless");
	cl_command_buffer_khr buffer = create(ocl.queue, 0);

	OCL_CHECK(
		RECORD(clCommandFillBuffer, buffer, set, &(cl_int){ 1 }, 4UL, 0UL, BYTES, PLAINLY));
	OCL_ARG(careful, 0, set);
	record_launch(buffer, careful, INTS);
	OCL_ARG(careless, 0, unset);
	record_launch(buffer, careless, INTS);
	tap_eq(fixture_status(run(buffer)), CL_COMPLETE, "it runs");
}

static void test_everything(void)
{
	tap_eq(extension_version(ocl.device, "cl_khr_command_buffer"), CL_MAKE_VERSION(0, 9, 5),
	       "the version is 0.9.5");
	tap_eq(creation_error(CL_COMMAND_BUFFER_MUTABLE_KHR), CL_INVALID_PROPERTY,
	       "another extension's flag is refused");
	tap_eq(creation_error(~0UL), CL_INVALID_VALUE, "so is an unknown one");
	/* Only later headers have this, but some of those still have the early form. */
	tap_ok(FUNCTION(clCommandSVMMemcpy), "the functions of version 0.9.4 are there");
	for (int form = 0; form < 2; form++) {
		early = !form;
		test_commands();
		test_refusals();
	}
	test_lifetimes();
	test_devices();
	test_length(100);
	test_length(MANY);
	test_non_uniform();
	test_printing(false);
	test_printing(true);
}

int main(int argc, char **argv)
{
	const char *part = argc > 1 ? argv[1] : "";
	unsigned int devices = fixture_open_all(&ocl, queues, ARRAY_SIZE(queues));

	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_NAME, sizeof(ocl.name), ocl.name, NULL));
	program = ocl_build(&ocl, source, NULL);
	affine = ocl_kernel(program, "affine");
	if (!strcmp(part, "timed")) {
		test_chip_time();
		test_printing(false);
	} else if (!strcmp(part, "correct")) {
		test_length(100);
		test_non_uniform();
		test_printing(false);
	} else if (!strcmp(part, "misuse")) {
		misuse();
	} else {
		tap_require(devices == ARRAY_SIZE(queues));
		test_everything();
	}
	return tap_done();
}
