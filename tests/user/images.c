// SPDX-License-Identifier: MIT
/* An image that the cores would not load is refused when it is created, with the reason. */
#include <sys/mman.h>

#include "damage.h"
#include "ferry_core.h"
#include "fixture.h"

static struct rig rig;

static int create(const void *data, size_t size)
{
	struct accel_image *image = NULL;
	int error = accel_image_create(rig.context, data, size, &image);

	tap_require(!error != !image);
	accel_image_destroy(image);
	return error;
}

static void test_damage(void)
{
	for (int which = 0;; which++) {
		void *copy = memcpy(zeroes(sizeof(test_image)), test_image, sizeof(test_image));
		__u64 size = sizeof(test_image);
		struct damage damage = damage_image(which, copy, &size);

		if (damage.name)
			refused(create(copy, size), -EINVAL, damage.reason, "an image with %s",
				damage.name);
		free(copy);
		if (!damage.name)
			return;
	}
}

static void test_sizes(void)
{
	const size_t most = FERRY_MAX_IMAGE_BYTES;
	const char source[] = "kernel void k(void) {}";
	void *large = mmap(NULL, most + 1, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	tap_require(large != MAP_FAILED);
	memcpy(large, test_image, sizeof(test_image));
	refused(create(large, most + 1), -EINVAL, "over the size limit",
		"a file that is too large");
	tap_eq(create(memmove((char *)large + 1, large, sizeof(test_image)), sizeof(test_image)), 0,
	       "an image at an odd address is accepted");
	munmap(large, most + 1);

	refused(create(test_image, 0), -EINVAL, "empty", "an empty file");
	refused(create(test_image, 20), -EINVAL, "cut short", "half a header");
	refused(create(source, sizeof(source)), -EINVAL, "ferry compile", "source text");
	refused(create(NULL, sizeof(test_image)), -EFAULT, "mapped", "a null pointer");
}

int main(void)
{
	struct accel_kernel *kernel;

	rig_open(&rig, 0);
	test_damage();
	test_sizes();
	tap_ok(!accel_image_kernel_name(rig.image, 0), "an image with no table lists no kernel");
	refused(accel_kernel_create(rig.image, "add", &kernel), -ENOENT, "no kernel table",
		"and says so when asked for one");
	tap_ok(rig_works(&rig), "the context still works");
	rig_close(&rig);
	return tap_done();
}
