/* SPDX-License-Identifier: MIT */
/* What one chip takes for each thing that a kernel counts. */
#ifndef TIMING_PRICE_H
#define TIMING_PRICE_H

#include "timing.h"

/**
 * struct price - What something takes of a core and of the memory, if no other core is in the way.
 * @compute_ns: The core computes for this long.
 * @latency_ns: It waits for memory for this long.
 * @bytes: The memory moves this much.
 */
struct price {
	double compute_ns;
	double latency_ns;
	double bytes;
};

static inline void price_add(struct price *sum, const struct price *price, double times)
{
	sum->compute_ns += price->compute_ns * times;
	sum->latency_ns += price->latency_ns * times;
	sum->bytes += price->bytes * times;
}

double price_of_cycles(const struct ferry_chip_timing *chip, double cycles);
struct price price_of_term(const struct ferry_chip_timing *chip, const struct ferry_term *term,
			   uint32_t items);
struct price price_of_line_counter(const struct ferry_chip_timing *chip,
				   enum ferry_line_counter counter);

/* The price of one count of each counter, to be freed; or NULL. */
struct price *price_counters(const struct ferry_chip_timing *chip, const struct timing_table *table,
			     uint32_t items);

/* A rate of MB/s in bytes a nanosecond. A rate of 0 stands for no limit. */
double price_rate(uint32_t mbps);

#endif /* TIMING_PRICE_H */
