// SPDX-License-Identifier: MIT
/*
 * OpenCL C's work-group functions: reductions, scans, broadcasts, any and all.
 *
 * Each work-item puts its value in the core's &struct ferry_exchange, and has its result after two
 * barriers. Values and results lie apart, so the next call may begin while some work-items have yet
 * to fetch this one's result.
 */
#define BUILTIN __attribute__((overloadable))

/* These are in workitem.c. This file is OpenCL C, whose long has 64 bits on any cores. */
private
void *__ferry_exchange_values(void);
private
void *__ferry_exchange_results(void);
void __ferry_exchange_barrier(void);
size_t __ferry_exchange_index(size_t id);
bool __ferry_lowered_spmd(void);

#define VALUES(type) ((private type *)__ferry_exchange_values())
#define RESULTS(type) ((private type *)__ferry_exchange_results())

static size_t group_size(void)
{
	return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

/* Signed sums wrap, as they do in a kernel's own code on any real device. */
#define ADD_INTEGERS(a, b) ((__typeof__(a))((ulong)(a) + (b)))
#define ADD_REALS(a, b) ((a) + (b))
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

/*
 * In loops mode nothing between the barriers differs among the work-items, so the group does it
 * once. In SPMD mode the first work-item does it for all.
 */
#define REDUCE(name, type, combine, start)                              \
	static type BUILTIN fold_##name(const private type *values)     \
	{                                                               \
		_Pragma("clang fp reassociate(on)");                    \
		type total = (start);                                   \
                                                                        \
		for (size_t i = 0, n = group_size(); i < n; i++)        \
			total = combine(total, values[i]);              \
		return total;                                           \
	}                                                               \
	type BUILTIN work_group_reduce_##name(type value)               \
	{                                                               \
		VALUES(type)[get_local_linear_id()] = value;            \
		__ferry_exchange_barrier();                             \
		if (!__ferry_lowered_spmd())                            \
			value = fold_##name(VALUES(type));              \
		else if (!get_local_linear_id())                        \
			*RESULTS(type) = fold_##name(VALUES(type));     \
		__ferry_exchange_barrier();                             \
		return __ferry_lowered_spmd() ? *RESULTS(type) : value; \
	}

#define SCAN(name, type, combine, identity)                                \
	static const private type *BUILTIN scan_##name(type value)         \
	{                                                                  \
		VALUES(type)[get_local_linear_id()] = value;               \
		__ferry_exchange_barrier();                                \
		if (!get_local_linear_id()) {                              \
			const private type *values = VALUES(type);         \
		      private                                              \
			type *results = RESULTS(type);                     \
                                                                           \
			results[0] = value;                                \
			for (size_t i = 1, n = group_size(); i < n; i++) { \
				value = combine(value, values[i]);         \
				results[i] = value;                        \
			}                                                  \
		}                                                          \
		__ferry_exchange_barrier();                                \
		return RESULTS(type);                                      \
	}                                                                  \
	type BUILTIN work_group_scan_inclusive_##name(type value)          \
	{                                                                  \
		return scan_##name(value)[get_local_linear_id()];          \
	}                                                                  \
	type BUILTIN work_group_scan_exclusive_##name(type value)          \
	{                                                                  \
		const private type *results = scan_##name(value);          \
		size_t id = get_local_linear_id();                         \
                                                                           \
		return id ? results[id - 1] : (identity);                  \
	}

#define BROADCAST(type)                                                             \
	type BUILTIN work_group_broadcast(type value, size_t id)                    \
	{                                                                           \
		VALUES(type)[get_local_linear_id()] = value;                        \
		__ferry_exchange_barrier();                                         \
		value = VALUES(type)[__ferry_exchange_index(id)];                   \
		__ferry_exchange_barrier();                                         \
		return value;                                                       \
	}                                                                           \
	type BUILTIN work_group_broadcast(type value, size_t x, size_t y)           \
	{                                                                           \
		return work_group_broadcast(value, y * get_local_size(0) + x);      \
	}                                                                           \
	type BUILTIN work_group_broadcast(type value, size_t x, size_t y, size_t z) \
	{                                                                           \
		return work_group_broadcast(value, x, z * get_local_size(1) + y);   \
	}

#define TYPE(type, sum, lowest, highest)  \
	REDUCE(add, type, sum, -(type)0)  \
	REDUCE(min, type, MIN, values[0]) \
	REDUCE(max, type, MAX, values[0]) \
	SCAN(add, type, sum, 0)           \
	SCAN(min, type, MIN, highest)     \
	SCAN(max, type, MAX, lowest)      \
	BROADCAST(type)

TYPE(int, ADD_INTEGERS, INT_MIN, INT_MAX)
TYPE(uint, ADD_INTEGERS, 0, UINT_MAX)
TYPE(long, ADD_INTEGERS, LONG_MIN, LONG_MAX)
TYPE(ulong, ADD_INTEGERS, 0, ULONG_MAX)
TYPE(float, ADD_REALS, -INFINITY, INFINITY)
TYPE(double, ADD_REALS, -INFINITY, INFINITY)

int BUILTIN work_group_any(int predicate)
{
	return work_group_reduce_max(!!predicate);
}

int BUILTIN work_group_all(int predicate)
{
	return work_group_reduce_min(!!predicate);
}
