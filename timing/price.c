// SPDX-License-Identifier: MIT
#include "price.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

double price_of_cycles(const struct ferry_chip_timing *chip, double cycles)
{
	return cycles * 1e9 / (double)chip->clock_hz;
}

double price_rate(uint32_t mbps)
{
	return mbps ? mbps / 1e3 : INFINITY;
}

/* How many turns of the core's lanes one work-item's operation takes. */
static double turns_of(const struct ferry_chip_timing *chip, const struct ferry_term *term,
		       uint32_t items)
{
	uint64_t sharing = term->flags & FERRY_TERM_WIDE ? items : 1;
	uint64_t turns = howmany(term->size * sharing, MAX(chip->lanes, 1));

	return (double)turns / (double)(term->flags & FERRY_TERM_ONCE ? items : sharing);
}

struct price price_of_term(const struct ferry_chip_timing *chip, const struct ferry_term *term,
			   uint32_t items)
{
	uint64_t bytes = roundup((uint64_t)term->size, MAX(chip->burst_bytes, 1));
	struct price price = { 0 };

	if (term->kind < FERRY_MAX_OP_CLASSES) {
		price.compute_ns = price_of_cycles(chip, turns_of(chip, term, items) * term->times *
								 chip->cycles[term->kind]);
	} else if (term->kind != FERRY_TERM_LOCAL_LOAD && !chip->cache_bytes) {
		price.latency_ns = (double)term->times * chip->memory_latency_ns;
		price.bytes = (double)term->times * (double)bytes;
	}
	return price;
}

struct price price_of_line_counter(const struct ferry_chip_timing *chip,
				   enum ferry_line_counter counter)
{
	if (counter == FERRY_LINE_WAITS)
		return (struct price){ .latency_ns = chip->memory_latency_ns };
	if (counter == FERRY_LINE_BURSTS_IN || counter == FERRY_LINE_BURSTS_OUT)
		return (struct price){ .bytes = MAX(chip->burst_bytes, 1) };
	return (struct price){ 0 };
}

struct price *price_counters(const struct ferry_chip_timing *chip, const struct timing_table *table,
			     uint32_t items)
{
	struct price *prices = calloc(table->head->counters, sizeof(*prices));

	for (uint32_t i = 0; prices && i < table->head->lines * FERRY_LINE_COUNTERS; i++)
		prices[i] = price_of_line_counter(chip, i % FERRY_LINE_COUNTERS);
	for (uint32_t i = 0; prices && i < table->head->terms; i++) {
		struct price price = price_of_term(chip, &table->terms[i], items);

		price_add(&prices[table->terms[i].counter], &price, 1);
	}
	return prices;
}
