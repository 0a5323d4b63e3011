// SPDX-License-Identifier: MIT
/* One round: start the workers, cause faults, and check what they leave behind. */
#include <signal.h>
#include <sys/wait.h>

#include "faults.h"
#include "machine.h"
#include "post.h"
#include "round.h"

/* Short, so that a round sees its hangs end. */
#define JOB_TIMEOUT_MS 300
#define FENCE_TIMEOUT_MS 400
#define MOST_FAULTS 4
#define MOST_FAULT_GAP_US 500000
/* A worker hangs if it ends no step for this long. That outlasts its own wait for a fence. */
#define HANG_NS (2 * MS * PATIENCE_MS)
#define FAULT_STREAM UINT64_MAX

/*
 * A report is a WARNING, a BUG or a message of LOG_CRIT. Mere errors are expected: a probe may meet
 * an injected fault, and Linux logs one if a process is killed while it makes a workqueue.
 */
static const char kernel_report[] = "the kernel logged a report";

static long module_references(void)
{
	return number_after(read_text("/sys/module/ferry/refcnt"), "");
}

static const char *await_worker(pid_t worker, unsigned int process, const struct round *round,
				int log)
{
	int64_t deadline = now_ns() + HANG_NS;
	unsigned int seen = worker_progress(process);
	int status;

	while (!waitpid(worker, &status, WNOHANG)) {
		/* After a BUG the other threads may wait for its locks for ever. */
		if (kernel_log_faults(log, LOG_CRIT))
			return kernel_report;
		if (worker_progress(process) != seen) {
			seen = worker_progress(process);
			deadline = now_ns() + HANG_NS;
		} else if (now_ns() > deadline) {
			return "a worker hangs";
		}
		usleep(20 * POLL_US);
	}
	if (status && !(round->faults && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
		return "a worker failed";
	return NULL;
}

static const char *run_workers(const struct round *round, int log)
{
	pid_t workers[MOST_PROCESSES] = {};
	const char *problem = NULL;

	for (unsigned int i = 0; i < round->processes; i++)
		workers[i] = worker_start(round, i);
	dice_seed(round->seed, FAULT_STREAM);
	for (unsigned int left = round->faults ? roll(MOST_FAULTS + 1) : 0; left; left--) {
		usleep(roll(MOST_FAULT_GAP_US));
		fault_cause(workers[roll(round->processes)]);
	}
	for (unsigned int i = 0; i < round->processes; i++) {
		if (problem)
			kill(workers[i], SIGKILL);
		else
			problem = await_worker(workers[i], i, round, log);
	}
	return problem;
}

/* Close what is left in the post. No context is open then, so every fence must signal. */
static bool fences_signal(void)
{
	int fences[MOST_PROCESSES * SLOTS * 8], fd;
	struct letter letter;
	bool signalled = true;
	size_t count = 0;

	while ((fd = post_receive(&letter)) >= 0) {
		if (letter.kind == FD_SYNC_FILE && count < COUNT_OF(fences))
			fences[count++] = fd;
		else
			close(fd);
	}
	while (count--) {
		signalled = signalled && is_readable(fences[count], PATIENCE_MS);
		close(fences[count]);
	}
	return signalled;
}

/* Whether the chip runs an admin command. One that has given up is bound again, as documented. */
static bool answers(unsigned int device)
{
	struct drm_ferry_queue_create args = { .slots = 1 };
	int fd = try_open_device(device), ret;

	if (fd == -ENODEV)
		rebind(device);
	if (fd < 0)
		return false;
	ret = try_ioctl(fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &args);
	close(fd);
	return !ret;
}

/* A new client has one queue and no device memory. */
static bool is_alone(struct client *client)
{
	struct drm_ferry_usage usage = query_usage(client);

	return usage.contexts == 1 && usage.queues == 1 && !usage.memory_bytes;
}

static const char *check_device(unsigned int device)
{
	const char *problem = NULL;
	struct client client;

	client_open(&client, device);
	if (!eventually(is_alone(&client)))
		problem = "a context, a queue or device memory has leaked";
	else if (!computes(&client))
		problem = "a new client gets wrong results";
	client_close(&client);
	return problem;
}

static const char *check_aftermath(void)
{
	const char *problem = NULL;

	if (!fences_signal())
		return "a fence never signals";
	if (!eventually(!module_references()))
		return "a file, a dma-buf or a fence still holds the module";
	for (unsigned int device = 0; device < DEVICES; device++) {
		if (!eventually(answers(device)))
			return "a device does not recover";
	}

	/* From here on, a busy host must not cause a timeout. */
	set_parameter("timeout_ms", 0);
	set_parameter("admin_timeout_ms", PATIENCE_MS);
	for (unsigned int device = 0; !problem && device < DEVICES; device++)
		problem = check_device(device);
	return problem;
}

const char *round_run(const struct round *round)
{
	long timeout = set_parameter("timeout_ms", JOB_TIMEOUT_MS);
	long fence_timeout = set_parameter("fence_timeout_ms", FENCE_TIMEOUT_MS);
	long admin_timeout = set_parameter("admin_timeout_ms", PATIENCE_MS);
	int log = kernel_log_open();
	const char *problem = run_workers(round, log);

	if (round->faults)
		faults_withdraw();
	if (!problem)
		problem = check_aftermath();
	if (kernel_log_faults(log, LOG_CRIT))
		problem = kernel_report;
	close(log);
	set_parameter("timeout_ms", timeout);
	set_parameter("fence_timeout_ms", fence_timeout);
	set_parameter("admin_timeout_ms", admin_timeout);
	return problem;
}
