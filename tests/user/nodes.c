// SPDX-License-Identifier: MIT
/* Two devices, of which a container sees the nodes of only some. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

#define DIRECTORY "/dev/accel"
#define SECOND DIRECTORY "/accel1"

int main(void)
{
	struct accel_device *device;
	struct stat node;
	struct rig rig;

	tap_require(accel_device_count() == 2 && !stat(SECOND, &node));
	tap_require(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) &&
		    !mount("none", DIRECTORY, "tmpfs", 0, NULL));
	refused(accel_device_count(), -ENODEV, "no Ferry device",
		"with no node there is no device");

	tap_require(!mknod(SECOND, node.st_mode, node.st_rdev));
	tap_eq(accel_device_count(), 1, "a device without a node is not counted");
	rig_open(&rig, 0);
	tap_ok(!strcmp(rig.info.path, SECOND) && rig_works(&rig),
	       "device 0 is the first that has one");
	tap_eq(accel_device_open(1, &device), -ENODEV, "and there is no other");
	rig_close(&rig);
	return tap_done();
}
