// SPDX-License-Identifier: MIT
/* Buffers of each kind: their contents, their lifetimes, and who can reach them. */
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "fixture.h"
#include "nobody.h"

#define RACE_ROUNDS 300
#define CGROUPS "/run/ferry-cgroups"
#define CGROUP CGROUPS "/client"

static void *anonymous(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED);
	return memory;
}

static long pinned_bytes(void)
{
	return number_after(read_text("/proc/self/status"), "VmPin:") * 1024;
}

static int try_pin(struct client *c, const void *pointer, size_t size, struct buffer *buffer)
{
	return try_buffer(c, DRM_FERRY_BUFFER_USER, pointer, size, 0, buffer);
}

FERRY_TEST(new_memory_is_zero)
{
	struct buffer host = host_buffer(c, MIB);

	EXPECT_TRUE(all_words_are(host.words, MIB, 0));
	for (int round = 0; round < 3; round++) {
		struct buffer device = device_buffer(c, MIB);

		host.words[0] = 1;
		ASSERT_EQ(0, run(c, copy_job(c, host.address, device.address, MIB)));
		EXPECT_TRUE(all_words_are(host.words, MIB, 0));
		ASSERT_EQ(0, run(c, fill_job(c, device.address, UINT32_MAX, MIB)));
		buffer_close(c, device);
	}
}

FERRY_TEST(device_memory_is_shared_out)
{
	uint64_t room = query_limits(c).memory_bytes - query_usage(c).memory_bytes;
	struct buffer all = device_buffer(c, room), more;
	struct client other;

	client_open(&other, 0);
	EXPECT_EQ(-ENOSPC, try_buffer(&other, DRM_FERRY_BUFFER_DEVICE, NULL, 1, 0, &more));
	buffer_close(c, all);
	EXPECT_TRUE(computes(&other));
}

FERRY_TEST(context_past_its_limit)
{
	struct buffer most = device_buffer(c, 3 * MIB), more;
	long old = set_parameter("context_memory_mib", 4);
	struct client other;

	EXPECT_EQ(4, query_limits(c).context_memory_mib);
	EXPECT_EQ(-ENOMEM, try_buffer(c, DRM_FERRY_BUFFER_DEVICE, NULL, MIB + 1, 0, &more));
	EXPECT_EQ(0, try_buffer(c, DRM_FERRY_BUFFER_DEVICE, NULL, MIB, 0, &more));
	EXPECT_EQ(-ENOMEM, try_buffer(c, DRM_FERRY_BUFFER_DEVICE, NULL, 1, 0, &more));
	EXPECT_EQ(0, try_buffer(c, DRM_FERRY_BUFFER_HOST, NULL, 8 * MIB, 0, &more));
	client_open(&other, 0);
	EXPECT_TRUE(computes(&other));
	buffer_close(c, most);
	EXPECT_TRUE(computes(c));
	set_parameter("context_memory_mib", old);
}

FERRY_TEST(contexts_see_only_their_own)
{
	struct buffer mine[] = { device_buffer(c, PAGE), host_buffer(c, PAGE) };
	struct buffer result = host_buffer(c, PAGE);

	for (size_t i = 0; i < ARRAY_SIZE(mine); i++) {
		struct client other;

		ASSERT_EQ(0, run(c, fill_job(c, mine[i].address, 7, PAGE)));
		client_open(&other, 0);
		EXPECT_EQ(-EIO, run(&other, fill_job(&other, mine[i].address, 9, PAGE)));
		EXPECT_EQ(FERRY_CAUSE_PAGE_FAULT, query_state(&other).cause);
		EXPECT_EQ(mine[i].address, query_state(&other).address);
		client_close(&other);

		ASSERT_EQ(0, run(c, copy_job(c, result.address, mine[i].address, PAGE)));
		EXPECT_TRUE(all_words_are(result.words, PAGE, 7));
	}
}

FERRY_TEST(private_buffers_stay_private)
{
	struct buffer buffers[2] = { device_buffer(c, PAGE) };
	struct client other;

	client_open(&other, 0);
	ASSERT_EQ(0, try_pin(c, anonymous(PAGE), PAGE, &buffers[1]));
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		struct drm_prime_handle prime = { .handle = buffers[i].handle };
		struct drm_gem_flink flink = { .handle = buffers[i].handle };
		struct drm_gem_open by_name = {};

		EXPECT_EQ(-EOPNOTSUPP, try_ioctl(c->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
		ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_GEM_FLINK, &flink));
		by_name.name = flink.name;
		EXPECT_EQ(-EACCES, try_ioctl(other.fd, DRM_IOCTL_GEM_OPEN, &by_name));
	}
}

FERRY_TEST(overrun_faults)
{
	struct buffer first = host_buffer(c, PAGE), second = host_buffer(c, PAGE);

	EXPECT_EQ(-EIO, run(c, fill_job(c, first.address, 1, HOST_PAGE + 4)));
	EXPECT_EQ(first.address + HOST_PAGE, query_state(c).address);
	EXPECT_TRUE(all_words_are(second.words, PAGE, 0));
}

FERRY_TEST(user_pointers_of_any_alignment)
{
	const size_t offsets[] = { 0, 1, HOST_PAGE - 1 }, sizes[] = { 1, PAGE + 1, 3 * MIB - 7 };
	unsigned char *from = anonymous(4 * MIB), *to = anonymous(4 * MIB);
	struct buffer device = device_buffer(c, 4 * MIB);

	for (size_t i = 0; i < 4 * MIB; i++)
		from[i] = i % 251 + 1;
	for (size_t i = 0; i < ARRAY_SIZE(offsets) * ARRAY_SIZE(sizes); i++) {
		size_t offset = offsets[i % 3], size = sizes[i / 3];
		struct buffer src, dst;

		memset(to, 0, size + PAGE);
		ASSERT_EQ(0, try_pin(c, from + offset, size, &src));
		ASSERT_EQ(0, try_pin(c, to + 3, size, &dst));
		submit(c, c->queue, copy_job(c, device.address, src.address, size));
		ASSERT_EQ(0, run(c, copy_job(c, dst.address, device.address, size)));
		EXPECT_EQ(0, memcmp(to + 3, from + offset, size));
		EXPECT_EQ(0, to[2] | to[3 + size]);
		buffer_close(c, src);
		buffer_close(c, dst);
	}
	EXPECT_EQ(0, pinned_bytes());
}

FERRY_TEST(pin_across_a_hole)
{
	char *memory = anonymous(32 * MIB);
	struct buffer buffer;

	ASSERT_EQ(0, munmap(memory + 20 * MIB, PAGE));
	EXPECT_EQ(-EFAULT, try_pin(c, memory, 32 * MIB, &buffer));
	EXPECT_EQ(0, pinned_bytes());
}

FERRY_TEST(pin_past_the_limit)
{
	char *memory = anonymous(2 * MIB);
	struct buffer first, second;

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ MIB, MIB }));
	ASSERT_EQ(0, try_pin(c, memory, 2 * MIB, &first));
	buffer_close(c, first);

	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(-ENOMEM, try_pin(c, memory + 1, MIB, &first));
	EXPECT_EQ(0, pinned_bytes());
	ASSERT_EQ(0, try_pin(c, memory, MIB, &first));
	EXPECT_EQ(-ENOMEM, try_pin(c, memory + MIB, 1, &second));
	EXPECT_EQ(MIB, pinned_bytes());
	buffer_close(c, first);
	EXPECT_EQ(0, pinned_bytes());
}

/* A child's pin stays with the file that it shares with its parent. */
FERRY_TEST(pins_of_a_dead_process_still_count)
{
	char *memory = anonymous(MIB);
	struct buffer buffer;
	pid_t child;

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ MIB, MIB }));
	ASSERT_EQ(0, setuid(NOBODY));
	child = fork();
	if (!child)
		_exit(try_pin(c, memory, MIB, &buffer) ? 0 : (int)buffer.handle);
	child = exit_status(child);
	ASSERT_GT(child, 0);

	EXPECT_EQ(-ENOMEM, try_pin(c, memory, PAGE, &buffer));
	ASSERT_EQ(0, try_close_handle(c, child));
	EXPECT_EQ(0, try_pin(c, memory, MIB, &buffer));
}

static void enter_cgroup(void)
{
	if (!mkdir(CGROUPS, 0755))
		must(!mount("none", CGROUPS, "cgroup2", 0, NULL));
	must(!try_write_text(CGROUPS "/cgroup.subtree_control", "+memory"));
	must(!mkdir(CGROUP, 0755) || errno == EEXIST);
	write_number(CGROUP "/cgroup.procs", getpid());
}

static long charged_bytes(void)
{
	return number_after(read_text(CGROUP "/memory.stat"), "\nkernel ");
}

/* Each page takes a pointer and a word of the page table, and here it is only the zero page. */
FERRY_TEST(cgroup_pays_for_page_tables_and_rings)
{
	const size_t size = 8 * MIB, ring_bytes = 8 * PAGE, queues = 60;
	struct drm_ferry_queue_create create = { .slots = 1 };
	char *memory = anonymous(size);
	struct buffer pins[256];
	long before, words;
	size_t count = 0;
	int ret = 0;

	ASSERT_EQ(0, madvise(memory, size, MADV_POPULATE_READ));
	enter_cgroup();
	before = charged_bytes();
	while (!ret && count < ARRAY_SIZE(pins)) {
		ret = try_buffer(c, DRM_FERRY_BUFFER_USER, memory, size, DRM_FERRY_BUFFER_READ_ONLY,
				 &pins[count]);
		count += !ret;
	}
	/* Bounce buffers run out sooner. */
	ASSERT_TRUE(!ret || (ret == -ENOMEM && count && is_synchronised(c)));
	words = (long)(count * size / PAGE * sizeof(uint64_t));

	/* The kernel counts in batches, so each bound leaves room. */
	EXPECT_TRUE(eventually(charged_bytes() - before > words * 3 / 2));
	while (count)
		buffer_close(c, pins[--count]);
	EXPECT_TRUE(eventually(charged_bytes() - before < words / 2));

	before = charged_bytes();
	for (size_t i = 0; i < queues; i++)
		ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &create));
	EXPECT_TRUE(eventually(charged_bytes() - before > (long)(queues * ring_bytes)));
	EXPECT_TRUE(computes(c));
}

/* Returns the new buffer's address, or the error. */
static int64_t page_from(struct client *c, uint32_t kind, uint64_t least)
{
	struct drm_ferry_buffer_create args = {
		.size = PAGE, .kind = kind, .flags = DRM_FERRY_BUFFER_FROM_ADDRESS, .address = least
	};

	return try_ioctl(c->fd, DRM_IOCTL_FERRY_BUFFER_CREATE, &args) ?: (int64_t)args.address;
}

FERRY_TEST(buffer_from_an_address)
{
	const int64_t far = (int64_t)device_buffer(c, PAGE).address + 1024L * PAGE;

	EXPECT_EQ(far, page_from(c, DRM_FERRY_BUFFER_DEVICE, far));
	EXPECT_EQ(far + PAGE, page_from(c, DRM_FERRY_BUFFER_DEVICE, far));
	EXPECT_EQ(far - PAGE, page_from(c, DRM_FERRY_BUFFER_DEVICE, far - PAGE - 1));
	EXPECT_EQ(-ENOSPC, page_from(c, DRM_FERRY_BUFFER_DEVICE, FERRY_HOST_WINDOW));
	EXPECT_EQ(-ENOSPC, page_from(c, DRM_FERRY_BUFFER_DEVICE, UINT64_MAX));
	EXPECT_EQ(-EINVAL, page_from(c, DRM_FERRY_BUFFER_HOST, far));
	EXPECT_EQ(0, run(c, fill_job(c, far, 9, PAGE)));
}

FERRY_TEST(read_only_pin)
{
	struct buffer pinned, host = host_buffer(c, PAGE);
	uint32_t *memory = anonymous(PAGE);

	memory[0] = 7;
	ASSERT_EQ(0, mprotect(memory, PAGE, PROT_READ));
	EXPECT_EQ(-EFAULT, try_pin(c, memory, PAGE, &pinned));
	ASSERT_EQ(0, try_buffer(c, DRM_FERRY_BUFFER_USER, memory, PAGE, DRM_FERRY_BUFFER_READ_ONLY,
				&pinned));
	EXPECT_EQ(0, run(c, copy_job(c, host.address, pinned.address, PAGE)));
	EXPECT_EQ(7, host.words[0]);
	EXPECT_EQ(-EIO, run(c, fill_job(c, pinned.address, 9, PAGE)));
	EXPECT_EQ(7, memory[0]);
}

FERRY_TEST(closed_buffer_is_out_of_reach)
{
	uint32_t *memory = anonymous(PAGE);
	struct buffer pinned;

	ASSERT_EQ(0, try_pin(c, memory, PAGE, &pinned));
	ASSERT_EQ(0, run(c, fill_job(c, pinned.address, 7, PAGE)));
	buffer_close(c, pinned);
	EXPECT_EQ(-EIO, run(c, fill_job(c, pinned.address, 9, PAGE)));
	EXPECT_TRUE(all_words_are(memory, PAGE, 7));
}

FERRY_TEST(listed_buffer_outlives_its_handle)
{
	uint32_t *memory = anonymous(PAGE);
	struct drm_ferry_use uses[2] = {};
	struct drm_ferry_job job;
	struct buffer pinned;
	struct gate gate;

	gate_create(&gate, 0);
	ASSERT_EQ(0, try_pin(c, memory, PAGE, &pinned));
	uses[0].handle = pinned.handle;
	uses[1] = (struct drm_ferry_use){ pinned.handle, DRM_FERRY_USE_WRITE };
	job = fill_job(c, pinned.address, 7, PAGE);
	job.buffers = array_of(uses, 2);
	submit_after(c, c->queue, job, import_fence(c, gate_fence(&gate)));
	buffer_close(c, pinned);
	EXPECT_EQ(HOST_PAGE, pinned_bytes());

	gate_open(&gate);
	EXPECT_EQ(0, finish(c, c->queue, 1).error);
	EXPECT_TRUE(all_words_are(memory, PAGE, 7));
	EXPECT_TRUE(eventually(!pinned_bytes()));
}

FERRY_TEST(udmabuf_import)
{
	int memfd = memfd_create("pages", MFD_ALLOW_SEALING), dmabuf;
	struct udmabuf_create create = { .memfd = memfd, .size = MIB };
	struct buffer imported;
	uint32_t *words;

	ASSERT_EQ(0, ftruncate(memfd, MIB) || fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	dmabuf = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &create);
	words = mmap(NULL, MIB, PROT_READ, MAP_SHARED, memfd, 0);
	ASSERT_TRUE(dmabuf >= 0 && words != MAP_FAILED);

	if (bus_bounces()) {
		EXPECT_EQ(-EOPNOTSUPP, try_ioctl(c->fd, DRM_IOCTL_PRIME_FD_TO_HANDLE,
						 &(struct drm_prime_handle){ .fd = dmabuf }));
		return;
	}
	imported = import_buffer(c, dmabuf);
	EXPECT_EQ(MIB, imported.size);
	EXPECT_EQ(imported.handle, import_buffer(c, export_buffer(c, imported)).handle);
	close(dmabuf);
	EXPECT_EQ(0, run(c, fill_job(c, imported.address, 7, MIB)));
	EXPECT_TRUE(all_words_are(words, MIB, 7));
}

FERRY_TEST(buffer_outlives_its_file)
{
	struct buffer buffer = host_buffer(c, MIB);
	int dmabuf = export_buffer(c, buffer);
	uint32_t *words;

	ASSERT_EQ(0, run(c, fill_job(c, buffer.address, 7, MIB)));
	client_close(c);
	words = mmap(NULL, MIB, PROT_READ, MAP_SHARED, dmabuf, 0);
	ASSERT_NE(MAP_FAILED, words);
	EXPECT_TRUE(all_words_are(words, MIB, 7));

	for (unsigned int device = 0; device < 2; device++) {
		client_open(c, device);
		EXPECT_EQ(0, run(c, fill_job(c, import_buffer(c, dmabuf).address, device, MIB)));
		EXPECT_TRUE(all_words_are(words, MIB, device));
		client_close(c);
	}
}

/* Whether @count pages hold their numbers in the buffer, of which the first is @first. */
static bool shows_pages(const char *memory, uint32_t first, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (!all_words_are((const uint32_t *)(memory + i * HOST_PAGE), HOST_PAGE,
				   first + i))
			return false;
	}
	return true;
}

/* No page is touched before its mapping has been split, so each one takes a fault. */
FERRY_TEST(split_mappings_keep_their_pages)
{
	struct buffer buffer = host_buffer(c, 8 * HOST_PAGE);
	int dmabuf = export_buffer(c, buffer);
	char *memory = (char *)buffer.words;

	for (uint32_t page = 0; page < 8; page++)
		ASSERT_EQ(0,
			  run(c, fill_job(c, buffer.address + page * HOST_PAGE, page, HOST_PAGE)));
	ASSERT_EQ(0, mprotect(memory + 2 * HOST_PAGE, HOST_PAGE, PROT_READ));
	EXPECT_TRUE(shows_pages(memory, 0, 8));

	memory = mmap(NULL, 8 * HOST_PAGE, PROT_READ, MAP_SHARED, dmabuf, 0);
	ASSERT_EQ(0, munmap(memory, 3 * HOST_PAGE));
	EXPECT_TRUE(shows_pages(memory + 3 * HOST_PAGE, 3, 2));
	memory = mremap(memory + 6 * HOST_PAGE, 2 * HOST_PAGE, 2 * HOST_PAGE,
			MREMAP_MAYMOVE | MREMAP_FIXED, anonymous(2 * HOST_PAGE));
	ASSERT_NE(MAP_FAILED, memory);
	EXPECT_TRUE(shows_pages(memory, 6, 2));

	memory = mmap(NULL, 3 * HOST_PAGE, PROT_READ, MAP_SHARED, dmabuf, 5 * HOST_PAGE);
	ASSERT_NE(MAP_FAILED, memory);
	EXPECT_TRUE(shows_pages(memory, 5, 3));
}

struct race {
	struct client *client;
	uint32_t handle;
	bool stop;
	long closed;
};

/* Handles are the lowest free number, so the next one is known before it is made. */
static void *close_next_handle(void *data)
{
	struct race *race = data;
	struct drm_ferry_use use = { race->handle, DRM_FERRY_USE_WRITE };
	struct drm_ferry_job job = { .buffers = array_of(&use, 1) };

	while (!__atomic_load_n(&race->stop, __ATOMIC_RELAXED)) {
		try_submit(race->client, race->client->queue, &job, 1, NULL);
		race->closed += !try_close_handle(race->client, race->handle);
	}
	return NULL;
}

FERRY_TEST(create_races_with_close)
{
	struct race race = { .client = c, .handle = c->packets.handle + 1 };
	uint64_t baseline = query_usage(c).memory_bytes;
	void *memory = anonymous(PAGE);
	long closed = 0;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, close_next_handle, &race));
	for (int round = 0; round < RACE_ROUNDS; round++) {
		struct drm_ferry_buffer_create args = { .size = PAGE, .kind = round % 3 };

		if (args.kind == DRM_FERRY_BUFFER_USER)
			args.pointer = address_of(memory);
		ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_BUFFER_CREATE, &args));
		closed += !try_close_handle(c, args.handle);
	}
	__atomic_store_n(&race.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);

	EXPECT_EQ(RACE_ROUNDS, closed + race.closed);
	EXPECT_TRUE(eventually(!pinned_bytes() && query_usage(c).memory_bytes == baseline));
}

FERRY_TEST(rewritten_packets_stay_contained)
{
	struct buffer secret = host_buffer(c, 16 * PAGE);
	unsigned int seed = 1;

	ASSERT_EQ(0, run(c, fill_job(c, secret.address, 7, secret.size)));
	for (int round = 0; round < 20; round++) {
		struct drm_ferry_job jobs[64];
		struct client other;
		struct buffer own;
		uint64_t last = 0;
		int error;

		client_open(&other, 0);
		own = device_buffer(&other, MIB);
		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
			jobs[i] = fill_job(&other, own.address, 9, MIB);
		ASSERT_EQ(0, try_submit(&other, other.queue, jobs, ARRAY_SIZE(jobs), &last));
		while (!has_ended(other.queue, last)) {
			uint64_t *words = (uint64_t *)other.packets.words;
			uint64_t word = rand_r(&seed) % 2 ? secret.address :
							    (uint64_t)rand_r(&seed);

			words[rand_r(&seed) % (other.packets_used / sizeof(word))] = word;
			usleep(100);
		}
		error = finish(&other, other.queue, last).error;
		EXPECT_TRUE(!error || query_state(&other).state == DRM_FERRY_STATE_FAULT);
		client_close(&other);
	}
	EXPECT_TRUE(all_words_are(secret.words, secret.size, 7));
	EXPECT_TRUE(computes(c));
}

TEST_HARNESS_MAIN
