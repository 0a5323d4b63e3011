// SPDX-License-Identifier: MIT
/* Checking reads and writes of OpenCL images. The built-in functions themselves never stray. */
#include "report.h"
#include "shadow.h"

/* The values of OpenCL C's CLK_* constants. */
#define SAMPLER_NORMALIZED 0x1
#define SAMPLER_ADDRESS_MODE 0xe
#define SAMPLER_LINEAR 0x20
#define ORDER_A 0x10b1
#define ORDER_RA 0x10b3

#define ALPHA (1U << 3)

/* An image's slot, as the built-in library lays it out. */
struct picture {
	const void *pixels;
	__s32 size[3];
	__s32 layers;
	__s32 pitches[2];
	__s32 unused[2];
	__s32 order;
	__s32 data_type;
	__s32 channels;
	__s32 channel_bytes;
};

/* A bit for each component of a colour that the image stores. */
static unsigned int stored_components(const struct picture *picture)
{
	if (picture->order == ORDER_A)
		return ALPHA;
	return picture->order == ORDER_RA ? ALPHA | 1 : (1U << MIN(picture->channels, 4)) - 1;
}

static bool is_inside(const void *coordinates, unsigned int axis, __s32 size, __u64 sampler,
		      __u32 flags)
{
	float at;

	if (!(flags & FERRY_PIXEL_FLOAT))
		return ((const __u32 *)coordinates)[axis] < (__u32)size;
	at = ((const float *)coordinates)[axis] * (float)(sampler & SAMPLER_NORMALIZED ? size : 1);
	return at >= 0 && (sampler & SAMPLER_LINEAR ? at <= (float)size : at < (float)size);
}

static void report_outside(const void *coordinates, unsigned int axis, __s32 size, __u32 flags,
			   const struct ferry_site *site)
{
	bool layer = axis == (flags & FERRY_PIXEL_DIMENSIONS);
	const struct report stray = {
		FERRY_FINDING_OUT_OF_BOUNDS, current_item(this_core), site,
		.mend = flags & FERRY_PIXEL_SAMPLED ?
				"Keep the coordinates within the image, or give the sampler an addressing mode." :
				"Keep the coordinates within the image, for the last work-items too."
	};

	report(this_core->checker, &stray, "%s %s an image at %s %.9g, and it has %d %s",
	       name_item(stray.item).text, name_access(site->flags & FERRY_ACCESS_WRITE),
	       layer ? "layer" : (const char *[]){ "x =", "y =", "z =" }[axis],
	       flags & FERRY_PIXEL_FLOAT ? (double)((const float *)coordinates)[axis] :
					   ((const __s32 *)coordinates)[axis],
	       size, layer ? "layers" : "pixels that way");
}

void ferry_check_pixel(const void *slot, const void *coordinates, __u64 sampler, __u32 flags,
		       __u64 source, const struct ferry_site *site)
{
	const struct picture *picture = slot;
	unsigned int dimensions = flags & FERRY_PIXEL_DIMENSIONS;
	/* A sampler clamps the layer, whatever its addressing mode. */
	bool layered = (flags & FERRY_PIXEL_LAYERED) && !(flags & FERRY_PIXEL_SAMPLED);

	if (flags >> FERRY_PIXEL_UNSET_SHIFT & stored_components(picture))
		shadow_report(this_core->checker, site, source_site(source), "writes a pixel with");
	if (sampler & SAMPLER_ADDRESS_MODE)
		return;
	for (unsigned int axis = 0; axis < dimensions + layered; axis++) {
		__s32 size = axis < dimensions ? picture->size[axis] : picture->layers;

		if (!is_inside(coordinates, axis, size, sampler, flags)) {
			report_outside(coordinates, axis, size, flags, site);
			return;
		}
	}
}
