// SPDX-License-Identifier: MIT
/* dma-bufs, with their implicit fences. Only the driver has them. */
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixture.h"

#define BYTES (256 * KIB)

static struct rig rig;

static bool bus_bounces(void)
{
	char arguments[4096] = "";
	FILE *file = fopen("/proc/cmdline", "r");

	tap_require(file && fgets(arguments, sizeof(arguments), file) && !fclose(file));
	return strstr(arguments, "swiotlb=force");
}

/* Return: A udmabuf of @memfd, a new file that holds @data. */
static int make_udmabuf(const char *data, int *memfd)
{
	struct udmabuf_create create = { .memfd = memfd_create("test", MFD_ALLOW_SEALING),
					 .size = BYTES };
	int maker = open("/dev/udmabuf", O_RDWR);

	*memfd = (int)create.memfd;
	tap_require(maker >= 0 && write(*memfd, data, BYTES) == BYTES &&
		    !fcntl(*memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	return ioctl(maker, UDMABUF_CREATE, &create);
}

static void test_udmabuf_is_refused(void)
{
	static const char data[BYTES];
	struct accel_buffer *imported;
	int memfd;

	refused(accel_buffer_import(rig.context, make_udmabuf(data, &memfd), &imported),
		-EOPNOTSUPP, "bounce buffers", "a udmabuf is refused where it would lose data");
}

static void test_udmabuf(void)
{
	char *in = random_bytes(BYTES, 1), *out = zeroes(BYTES);
	struct accel_buffer *imported, *again;
	int memfd, fd = make_udmabuf(in, &memfd);

	must(accel_buffer_import(rig.context, fd, &imported));
	must(accel_buffer_import(rig.context, fd, &again));
	close(fd);
	accel_buffer_destroy(again);
	tap_eq(accel_buffer_size(imported), BYTES, "a udmabuf is imported");

	rig_read(&rig, imported, out, BYTES);
	tap_ok(!memcmp(in, out, BYTES), "it outlives its descriptor and a second import");
	must(accel_async_fill(rig.queue, accel_at(imported, 0), "x", 1, BYTES, NULL));
	must(accel_queue_finish(rig.queue));
	tap_ok(pread(memfd, out, BYTES, 0) == BYTES && all_equal(out, BYTES, 'x'),
	       "the device writes its pages");
	accel_buffer_destroy(imported);
	tap_eq(accel_buffer_import(rig.context, memfd, &imported), -EINVAL,
	       "a plain file is refused");
	tap_eq(accel_buffer_import(rig.context, -1, &imported), -EBADF, "so is no file");
	free(in);
	free(out);
}

static void test_export(unsigned int device)
{
	struct accel_buffer *exported = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST), *imported, *own;
	struct pollfd written = { .fd = must(accel_buffer_export(exported)), .events = POLLIN };
	char *out = zeroes(BYTES);
	accel_event event = NULL;
	struct gate gate;
	struct rig peer;
	void *mapped;

	must(accel_buffer_import(rig.context, written.fd, &own));
	accel_buffer_destroy(own);
	rig_open(&peer, device);
	must(accel_buffer_import(peer.context, written.fd, &imported));

	gate_close(&gate, &rig);
	must(accel_async_fill(rig.queue, accel_at(exported, 0), "y", 1, BYTES, NULL));
	must(accel_async_copy(peer.queue, accel_host(out), accel_at(imported, 0), BYTES, &event));
	tap_eq(poll(&written, 1, 0), 0, "a pending write is the dma-buf's fence");
	tap_eq(accel_wait_all(1, &event, 50 * MS), -ETIME, "a reader on device %u waits for it",
	       device);
	gate_open(&gate);
	must(accel_wait_group_events(1, &event));
	tap_ok(all_equal(out, BYTES, 'y'), "and then sees the data");

	accel_buffer_destroy(exported);
	close(written.fd);
	must(accel_buffer_map(imported, &mapped));
	tap_ok(all_equal(mapped, BYTES, 'y'), "the import can be mapped, and outlives the export");
	accel_buffer_destroy(imported);
	rig_close(&peer);
	free(out);
}

static bool is_ready(int dmabuf, short access, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = dmabuf, .events = access }, 1, timeout_ms) == 1;
}

static void test_export_after_submit(void)
{
	struct accel_buffer *written = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST);
	struct accel_buffer *read = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST);
	struct accel_buffer *batched = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST);
	struct accel_buffer *unused = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST);
	struct accel_buffer *buffers[] = { written, read, batched, unused };
	int fds[ARRAY_SIZE(buffers)];
	struct gate gate;
	void *mapped;

	must(accel_buffer_map(read, &mapped));
	memset(mapped, 'z', BYTES);
	gate_close(&gate, &rig);
	must(accel_async_copy(rig.queue, accel_at(written, 0), accel_at(read, 0), BYTES, NULL));
	accel_batch_begin(rig.queue);
	must(accel_async_fill(rig.queue, accel_at(batched, 0), "z", 1, BYTES, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		fds[i] = must(accel_buffer_export(buffers[i]));

	tap_ok(!is_ready(fds[0], POLLIN, 0), "a write from before the export is a fence");
	tap_ok(is_ready(fds[1], POLLIN, 0) && !is_ready(fds[1], POLLOUT, 0),
	       "a read holds back only writers");
	tap_ok(!is_ready(fds[2], POLLIN, 0), "a job in an open batch counts too");
	tap_ok(is_ready(fds[3], POLLOUT, 0), "jobs on other buffers do not");
	must(accel_batch_end(rig.queue));
	gate_open(&gate);
	must(accel_buffer_map(written, &mapped));
	tap_ok(is_ready(fds[0], POLLIN, PATIENCE_MS) && all_equal(mapped, BYTES, 'z'),
	       "the data is there when the fence signals");
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		close(fds[i]);
		accel_buffer_destroy(buffers[i]);
	}
}

static void test_embedded(void)
{
	struct accel_buffer *buffer = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST), *imported;

	tap_eq(accel_buffer_export(buffer), -EOPNOTSUPP, "the embedded device exports no dma-buf");
	tap_eq(accel_buffer_import(rig.context, 0, &imported), -EOPNOTSUPP, "and imports none");
	tap_ok(strstr(accel_last_error(), "--vm"), "the message names the way to get them");
	accel_buffer_destroy(buffer);
}

int main(void)
{
	rig_open(&rig, 0);
	if (rig.info.backend == ACCEL_BACKEND_EMBEDDED) {
		test_embedded();
	} else {
		if (bus_bounces())
			test_udmabuf_is_refused();
		else
			test_udmabuf();
		test_export(0);
		test_export(1);
		test_export_after_submit();
	}
	rig_close(&rig);
	return tap_done();
}
