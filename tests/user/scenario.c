// SPDX-License-Identifier: MIT
#include "scenario.h"

#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_SLOW_GROUPS 64
#define ENDLESS_GROUPS (1ULL << 40)
#define TURNS_IN_A_GROUP 1000000
#define POLL_US 1000

/* A context, with a second queue and a byte of host memory for each role to mark. */
struct party {
	struct rig rig;
	struct accel_queue *second;
	struct accel_buffer *marks;
};

struct stage {
	struct party own, neighbour;
	/* More queues of the subject's context: the rival's, and one for the later calls. */
	struct accel_queue *third, *idle;
	/* The subject counts its groups in the first word. The second stays 0. */
	struct accel_buffer *counter;
	accel_event events[ROLES];
	/* Who has the job that the subject depends on. */
	struct rig faulting;
	pid_t victim;
};

/* A message of one byte that carries a descriptor. */
struct parcel {
	struct msghdr header;
	struct iovec data;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static int *parcel_init(struct parcel *parcel)
{
	struct cmsghdr *control = (struct cmsghdr *)parcel->control;

	*parcel = (struct parcel){ .header = { .msg_iov = &parcel->data,
					       .msg_iovlen = 1,
					       .msg_control = control,
					       .msg_controllen = sizeof(parcel->control) },
				   .data = { &parcel->byte, 1 } };
	control->cmsg_len = CMSG_LEN(sizeof(int));
	control->cmsg_level = SOL_SOCKET;
	control->cmsg_type = SCM_RIGHTS;
	return (int *)CMSG_DATA(control);
}

/* Start a job that makes progress without end, and send its event through standard input. */
int scenario_victim(void)
{
	struct test_args args = { .n = TURNS_IN_A_GROUP };
	accel_event event = NULL;
	struct parcel parcel;
	int *fd = parcel_init(&parcel);
	struct rig rig;

	rig_open(&rig, 0);
	args.out = accel_buffer_address(rig_buffer(&rig, sizeof(uint32_t), 0));
	must(rig_launch(&rig, TEST_ENTRY_DELAY, ENDLESS_GROUPS, args, &event));
	*fd = must(accel_event_export(event));
	tap_require(sendmsg(STDIN_FILENO, &parcel.header, 0) == 1);
	return pause();
}

static accel_event start_victim(pid_t *victim)
{
	char *const argv[] = { "/proc/self/exe", "victim", NULL };
	posix_spawn_file_actions_t actions;
	accel_event event = NULL;
	struct parcel parcel;
	int *fd = parcel_init(&parcel), ends[2];

	tap_require(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
	tap_require(!posix_spawn(victim, argv[0], &actions, NULL, argv, environ));
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	tap_require(recvmsg(ends[0], &parcel.header, 0) == 1);
	must(accel_event_import(*fd, &event));
	close(*fd);
	close(ends[0]);
	return event;
}

static void party_open(struct party *party)
{
	rig_open(&party->rig, 0);
	party->second = rig_queue(&party->rig);
	party->marks = rig_buffer(&party->rig, ROLES, ACCEL_BUFFER_HOST);
}

static void party_close(struct party *party)
{
	accel_queue_destroy(party->second);
	accel_buffer_destroy(party->marks);
	rig_close(&party->rig);
}

static struct party *party_of(struct stage *stage, enum role role)
{
	return role < NEIGHBOUR ? &stage->own : &stage->neighbour;
}

/* Give @role its job, which marks its byte once @after has ended. */
static int mark(struct stage *stage, enum role role, struct accel_queue *queue, accel_event after)
{
	return accel_queue_depend(queue, 1, &after) ?:
		       accel_async_fill(queue, accel_at(party_of(stage, role)->marks, role), "\1",
					1, 1, &stage->events[role]);
}

static void start_subject(struct stage *stage, const struct scenario *scenario, uint64_t groups)
{
	struct rig *rig = &stage->own.rig;
	struct test_args args = scenario->args;
	struct accel_launch launch = rig_kernel(rig, scenario->entry, groups, &args);

	if (scenario->entry == TEST_ENTRY_AWAIT || scenario->entry == TEST_ENTRY_DELAY) {
		args.out = accel_buffer_address(stage->counter);
		args.a = args.out + sizeof(uint32_t);
		args.n = TURNS_IN_A_GROUP;
	}
	if (scenario->items) {
		launch.flags = ACCEL_LAUNCH_SPMD;
		launch.local_size[0] = scenario->items;
	}
	launch.stack_bytes = scenario->stack_bytes;
	must(accel_async_launch(rig->queue, &launch, sizeof(launch), &stage->events[SUBJECT]));
}

/* A gate holds the subject back, so that the others are in their queues when it runs. */
static void start_jobs(struct stage *stage, const struct scenario *scenario, uint64_t groups)
{
	struct party *own = &stage->own, *neighbour = &stage->neighbour;
	accel_event needed = NULL, *events = stage->events;
	struct gate gate;

	if (scenario->needs == NEEDS_KILLED_PROCESS)
		needed = start_victim(&stage->victim);
	if (scenario->needs == NEEDS_FAULTING_JOB)
		rig_open(&stage->faulting, 0);

	gate_close(&gate, &own->rig);
	if (scenario->needs == NEEDS_FAULTING_JOB) {
		must(accel_queue_depend(stage->faulting.queue, 1, &gate.event));
		must(rig_launch(&stage->faulting, TEST_ENTRY_TRAP, 1, (struct test_args){},
				&needed));
	}
	must(accel_queue_depend(own->rig.queue, 1, &needed));
	start_subject(stage, scenario, groups);
	must(mark(stage, SUCCESSOR, own->rig.queue, NULL));
	must(mark(stage, DEPENDANT, own->second, events[SUBJECT]));
	must(mark(stage, NEIGHBOUR, neighbour->rig.queue, events[SUBJECT]));
	must(mark(stage, NEIGHBOUR_SUCCESSOR, neighbour->rig.queue, NULL));
	must(mark(stage, NEIGHBOUR_DEPENDANT, neighbour->second, events[NEIGHBOUR]));
	gate_open(&gate);

	if (stage->victim)
		tap_require(!kill(stage->victim, SIGKILL) && waitpid(stage->victim, NULL, 0) > 0);
	accel_event_release(needed);
}

/* Return: The error with which the rival was refused, or 0. */
static int start_rival(struct stage *stage)
{
	struct accel_launch launch;
	struct test_args none = {};
	uint32_t count = 0;

	/* A copy that fails here leaves the count at 0, and then the subject is about to end. */
	while (!count && accel_event_status(stage->events[SUBJECT]) == ACCEL_PENDING) {
		if (!accel_async_copy(stage->third, accel_host(&count), accel_at(stage->counter, 0),
				      sizeof(count), NULL))
			accel_queue_finish(stage->third);
		usleep(POLL_US);
	}
	launch = rig_kernel(&stage->own.rig, TEST_ENTRY_EMPTY, 1, &none);
	return accel_async_launch(stage->third, &launch, sizeof(launch), &stage->events[RIVAL]) ?:
		       mark(stage, RIVAL, stage->third, NULL);
}

static void release_in_flight(struct stage *stage)
{
	struct accel_queue **queues[] = { &stage->third, &stage->own.second,
					  &stage->own.rig.queue };

	accel_image_destroy(stage->own.rig.image);
	stage->own.rig.image = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		accel_queue_destroy(*queues[i]);
		*queues[i] = NULL;
	}
}

static void await_jobs(struct stage *stage, struct outcome *outcome)
{
	uint64_t start, end;

	/* This one first: its message must name the guilty kernel before anyone has asked that. */
	if (accel_wait_all(1, &stage->events[DEPENDANT], PATIENCE_MS * MS))
		snprintf(outcome->message, sizeof(outcome->message), "%s", accel_last_error());

	for (int role = 0; role < ROLES; role++) {
		void *marks;

		outcome->errors[role] = outcome->errors[role] ?:
						accel_wait_all(1, &stage->events[role],
							       PATIENCE_MS * MS);
		must(accel_buffer_map(party_of(stage, role)->marks, &marks));
		outcome->ran[role] = ((char *)marks)[role];
	}
	if (!accel_event_get_times(stage->events[SUBJECT], &start, &end))
		outcome->run_ns = end - start;
	for (int role = 0; role < ROLES; role++)
		accel_event_release(stage->events[role]);
}

static void try_later_calls(struct stage *stage, int *errors)
{
	struct accel_context *context = stage->own.rig.context;
	struct accel_buffer *buffer = NULL;
	struct accel_image *image = NULL;
	struct accel_queue *queue = NULL;

	errors[LATER_MARKER] = accel_async_marker(stage->idle, NULL);
	errors[LATER_FILL] = accel_async_fill(stage->idle, accel_at(stage->counter, 0), "", 1, 1,
					      NULL);
	errors[LATER_BUFFER] = accel_buffer_create(context, 1, 0, &buffer);
	errors[LATER_QUEUE] = accel_queue_create(context, &queue);
	errors[LATER_IMAGE] = accel_image_create(context, test_image, sizeof(test_image), &image);
	accel_queue_destroy(queue);
	accel_image_destroy(image);
	accel_buffer_destroy(buffer);
}

static struct outcome play_once(const struct scenario *scenario, uint64_t groups,
				uint64_t *timeout_ns)
{
	struct outcome outcome = {};
	struct stage stage = {};

	party_open(&stage.own);
	party_open(&stage.neighbour);
	stage.third = rig_queue(&stage.own.rig);
	stage.idle = rig_queue(&stage.own.rig);
	stage.counter = rig_buffer(&stage.own.rig, 2 * sizeof(uint32_t), 0);
	*timeout_ns = stage.own.rig.info.timeout_ms * MS;
	tap_require(*timeout_ns);

	start_jobs(&stage, scenario, groups);
	outcome.errors[RIVAL] = start_rival(&stage);
	if (scenario->released)
		release_in_flight(&stage);
	await_jobs(&stage, &outcome);
	must(accel_context_get_fault(stage.own.rig.context, &outcome.fault, sizeof(outcome.fault)));
	must(accel_context_get_fault(stage.neighbour.rig.context, &outcome.neighbour_fault,
				     sizeof(outcome.neighbour_fault)));
	try_later_calls(&stage, outcome.later);

	accel_queue_destroy(stage.third);
	accel_queue_destroy(stage.idle);
	accel_buffer_destroy(stage.counter);
	rig_close(&stage.faulting);
	party_close(&stage.own);
	party_close(&stage.neighbour);
	return outcome;
}

struct outcome scenario_play(const struct scenario *scenario)
{
	uint64_t groups = scenario->slow ? FIRST_SLOW_GROUPS : 1, timeout_ns;

	/* A slow one aims at twice the timeout, and is played until it has come close. */
	for (;;) {
		struct outcome outcome = play_once(scenario, groups, &timeout_ns);

		if (!scenario->slow || outcome.errors[SUBJECT] ||
		    outcome.run_ns > timeout_ns * 3 / 2)
			return outcome;
		tap_require(outcome.run_ns);
		groups = 1 + groups * 2 * timeout_ns / outcome.run_ns;
	}
}
