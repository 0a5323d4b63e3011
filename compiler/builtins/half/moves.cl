// SPDX-License-Identifier: MIT
/* For width.cl: loads, stores, shuffles and copies of halves. None of them changes a bit. */

/* A vector of three has padding, which is not in the array. */
#undef GET
#undef PUT
#if LANES == 3
#define GET(space, p) (half3)(p[0], p[1], p[2])
#define PUT(space, p, v) p[0] = v.x, p[1] = v.y, p[2] = v.z
#else
typedef halfN __attribute__((aligned(sizeof(half)))) PASTE(unaligned, N);
#define GET(space, p) *(const space PASTE(unaligned, N) *)p
#define PUT(space, p, v) *(space PASTE(unaligned, N) *)p = v
#endif

#if LANES > 1
#define LOAD(space)                                                               \
	halfN BUILTIN PASTE(_cl_vload, N)(size_t offset, const space half *array) \
	{                                                                         \
		array += offset * LANES;                                          \
		return GET(space, array);                                         \
	}
#define STORE(space)                                                                      \
	void BUILTIN PASTE(_cl_vstore, N)(halfN value, size_t offset, space half * array) \
	{                                                                                 \
		array += offset * LANES;                                                  \
		PUT(space, array, value);                                                 \
	}

LOAD(constant)
EACH_WRITABLE_SPACE(LOAD)
EACH_WRITABLE_SPACE(STORE)
#endif

#if LANES > 1 && LANES != 3
#define SHUFFLE(width)                                                                        \
	halfN BUILTIN _cl_shuffle(half##width x, ushortN mask)                                \
	{                                                                                     \
		return FROM_BITS(shuffle(AS(ushort##width, x), mask));                        \
	}                                                                                     \
	halfN BUILTIN _cl_shuffle2(half##width x, half##width y, ushortN mask)                \
	{                                                                                     \
		return FROM_BITS(shuffle2(AS(ushort##width, x), AS(ushort##width, y), mask)); \
	}

SHUFFLE(2)
SHUFFLE(4)
SHUFFLE(8)
SHUFFLE(16)
#endif

/* Those for ushorts are in ../copies.cl. */
#define COPY(to, from)                                                                             \
	event_t BUILTIN async_work_group_copy(to ushortN *, const from ushortN *, size_t,          \
					      event_t);                                            \
	event_t BUILTIN async_work_group_strided_copy(to ushortN *, const from ushortN *, size_t,  \
						      size_t, event_t);                            \
	event_t BUILTIN async_work_group_copy(to halfN *dst, const from halfN *src, size_t count,  \
					      event_t event)                                       \
	{                                                                                          \
		return async_work_group_copy((to ushortN *)dst, (const from ushortN *)src, count,  \
					     event);                                               \
	}                                                                                          \
	event_t BUILTIN async_work_group_strided_copy(to halfN *dst, const from halfN *src,        \
						      size_t count, size_t stride, event_t event)  \
	{                                                                                          \
		return async_work_group_strided_copy((to ushortN *)dst, (const from ushortN *)src, \
						     count, stride, event);                        \
	}

COPY(local, global)
COPY(global, local)

void BUILTIN prefetch(const global ushortN *first, size_t count);

void BUILTIN prefetch(const global halfN *first, size_t count)
{
	prefetch((const global ushortN *)first, count);
}
