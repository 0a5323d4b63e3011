// SPDX-License-Identifier: MIT
#include "share.h"

#include <math.h>
#include <sys/param.h>

void share_add(struct share *share, unsigned int owner, double bytes, double alone_ns)
{
	alone_ns = MAX(alone_ns, SAME_NS);
	share->flows[share->count++] = (struct flow){ alone_ns, bytes / alone_ns, 1, 1, owner };
	share->is_stale = true;
}

/* The rate that no flow gets more than. Each round gives the rest what the modest ones leave. */
static double fair_rate(const struct share *share)
{
	double fair = share->rate / share->count;

	for (unsigned int before = 0;;) {
		double left = share->rate;
		unsigned int modest = 0;

		for (const struct flow *flow = share->flows; flow < share->flows + share->count;
		     flow++) {
			if (flow->demand <= fair) {
				left -= flow->demand;
				modest++;
			}
		}
		if (modest == share->count)
			return INFINITY;
		if (modest <= before)
			return fair;
		before = modest;
		fair = MAX(fair, left / (share->count - modest));
	}
}

static void set_speeds(struct share *share)
{
	double fair = fair_rate(share), inverse = 1 / fair;

	for (struct flow *flow = share->flows; flow < share->flows + share->count; flow++) {
		flow->speed = flow->demand > fair ? fair / flow->demand : 1;
		flow->slowness = flow->demand > fair ? flow->demand * inverse : 1;
	}
	share->is_stale = false;
}

double share_next_ns(struct share *share)
{
	double next = INFINITY;

	if (share->is_stale && share->count)
		set_speeds(share);
	for (const struct flow *flow = share->flows; flow < share->flows + share->count; flow++)
		next = MIN(next, flow->left_ns * flow->slowness);
	return next;
}

unsigned int share_advance(struct share *share, double ns, unsigned int *ended)
{
	unsigned int kept = 0, count = 0;

	for (struct flow *flow = share->flows; flow < share->flows + share->count; flow++) {
		if (flow->left_ns * flow->slowness <= ns + SAME_NS) {
			ended[count++] = flow->owner;
			continue;
		}
		flow->left_ns -= ns * flow->speed;
		share->flows[kept++] = *flow;
	}
	share->count = kept;
	share->is_stale |= count;
	return count;
}
